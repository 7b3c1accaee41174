// Package codex reads and edits the files, called rollouts, in which Codex saves its sessions.
//
// A rollout is a log that only grows: beside the conversation it holds events for the screen,
// and history that a compaction or a rollback has since replaced. Only what Codex would send to
// the model on a resume is worth cutting. This package finds that by applying the records in
// order, as Codex does.
package codex

import (
	"github.com/gobstopper/gobstopper/internal/format/jsonl"
	"github.com/gobstopper/gobstopper/internal/format/thinking"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Format reads and edits Codex sessions.
type Format struct{}

// Name implements [transcript.Format].
func (Format) Name() string { return "codex" }

// Recognises reports whether doc starts like a Codex session.
func (Format) Recognises(doc transcript.Doc) (bool, error) {
	return jsonl.Recognises(doc, func(c *jsonspan.Cursor) bool {
		var r record
		r.read(c)
		return r.payload.Raw != nil && knownTypes[string(r.kind().Text())] || r.flatState || r.flatHeader()
	})
}

// Index implements [transcript.Format].
func (f Format) Index(doc transcript.Doc, options transcript.Options) (*transcript.Index, error) {
	index := new(transcript.Index)
	s := &scanner{
		index:   index,
		options: options,
		lines:   jsonl.NewScanner(doc),
		history: newHistory(),
		encoder: newEncoder(index),
		checkLive: func() error {
			_, err := f.Index(doc, transcript.Options{Flattened: options.Flattened})
			return err
		},
	}
	if err := s.scan(); err != nil {
		return nil, err
	}
	if s.history.truncated {
		return nil, transcript.ErrTooManyItems
	}
	var err error
	if index.Segment, err = s.history.builder().Live(); err != nil {
		return nil, err
	}
	index.Meta.Thinking = thinking.SessionRule(thinking.RuleOf(index.Meta.Model), index.Requests)
	if len(index.Requests) == 0 {
		index.Fixed = s.fixed
	}
	if len(index.Requests) < len(s.history.requests) { // usage that can't be real is not corrected either
		s.encoder.usage = transcript.Span{}
	}
	for _, call := range index.Unanswered() {
		index.Findings.Add(transcript.Warning, "call-without-result", call.Line, `a tool call has no result; the client sends "aborted" for it`)
	}
	index.Encoder = s.encoder
	return index, nil
}

// Flatten returns a native fork with the history that it inherits put in: its own first
// record, what it inherits of its parent less the parent's first record, and the rest of its own.
// The result is indexed with Options.Flattened.
func Flatten(fork, parent transcript.Doc) (transcript.Doc, error) {
	forkHeader, forkRest, err := cutFirstRecord(fork)
	if err != nil {
		return transcript.Doc{}, err
	}
	_, inherited, err := cutFirstRecord(parent)
	if err != nil {
		return transcript.Doc{}, err
	}
	header, err := fork.Bytes(forkHeader)
	if err != nil {
		return transcript.Doc{}, err
	}
	if len(header) > 0 && header[len(header)-1] != '\n' {
		header = append(header, '\n')
	}
	return transcript.Join(transcript.FromBytes(header), inherited, forkRest), nil
}

// cutFirstRecord returns the span of doc up to the end of its first record, and what follows.
func cutFirstRecord(doc transcript.Doc) (first transcript.Span, rest transcript.Doc, err error) {
	lines := jsonl.NewScanner(doc)
	lines.Scan()
	if err := lines.Err(); err != nil {
		return transcript.Span{}, transcript.Doc{}, err
	}
	rest = doc.Slice(transcript.Span{Off: lines.Next, Len: doc.Size - lines.Next})
	return transcript.Span{Len: lines.Next}, rest, nil
}
