// Package engine is the pipeline that turns a conversation into a smaller one without losing anything.
// A saved session and a live request both go through it:
//
//	index -> plan -> admit -> splice -> verify -> archive -> publish
//
// The planner sees only sizes, so the engine reads the outputs for it, and writes the markers. It checks its own output
// by indexing it again, and publishes nothing until the originals are stored. It knows neither files nor sockets:
// a [Destination] supplies the last two steps.
package engine

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Transcript is an indexed document. It is not safe for concurrent use.
type Transcript struct {
	Format  transcript.Format
	Doc     transcript.Doc
	Options transcript.Options
	*transcript.Index

	// texts gives an item's content where there is no document.
	texts func(item int) string
	// gate is the last one that was made for the whole history, under gatePolicy.
	gate       *admit.Gate
	gatePolicy plan.Policy
	// These hold the hashes of results that have been worked out.
	outputHashes, bodyHashes, callKeys hashes
}

// Load indexes a document.
func Load(format transcript.Format, doc transcript.Doc, options transcript.Options) (*Transcript, error) {
	index, err := format.Index(doc, options)
	if err != nil {
		return nil, err
	}
	return &Transcript{Format: format, Doc: doc, Options: options, Index: index}, nil
}

// FromTexts is a history that a host holds as strings. It can be planned over and admitted; the host puts in the markers.
func FromTexts(index *transcript.Index, texts func(item int) string) *Transcript {
	return &Transcript{Index: index, texts: texts}
}

// Over is the same document with another of its histories, or the start of one, as the live history.
func (t *Transcript) Over(history transcript.Segment) *Transcript {
	index := &transcript.Index{Segment: history, Meta: t.Meta}
	return &Transcript{Format: t.Format, Doc: t.Doc, Options: t.Options, Index: index, texts: t.texts}
}

// rules are the gate's settings under a policy. dirs are where the client has worked, besides the directory in Meta.
func (t *Transcript) rules(policy plan.Policy, dirs []string) admit.Rules {
	if t.Meta.Dir != "" {
		dirs = append(slices.Clip(dirs), t.Meta.Dir)
	}
	return admit.Rules{KeepRecent: policy.KeepRecent, Protect: policy.Protect, Dirs: dirs}
}

// wholeGate returns the gate for the whole history. Planning and admitting share it, so that calls' inputs are read once.
func (t *Transcript) wholeGate(policy plan.Policy) (*admit.Gate, error) {
	if t.gate != nil && policy.KeepRecent == t.gatePolicy.KeepRecent && slices.Equal(policy.Protect, t.gatePolicy.Protect) {
		return t.gate, nil
	}
	gate, err := admit.Whole(t.Doc, t.Index, t.rules(policy, nil))
	if err != nil {
		return nil, err
	}
	t.gate = gate
	t.gatePolicy = policy
	return gate, nil
}

// Read decodes the content of the live item at position i.
func (t *Transcript) Read(i int) (content.Output, error) {
	if t.texts != nil {
		return content.Output{Text: []byte(t.texts(i))}, nil
	}
	return content.Read(t.Doc, &t.Items[i])
}
