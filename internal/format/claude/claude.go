// Package claude reads and edits the files in which Claude Code saves its sessions.
//
// Such a file is a log of JSON records, and holds more than the conversation: branches that
// the user rewound, history from before a compaction, and notes for the client itself. Only
// what the client would send to the model on a resume is worth cutting. Each record names its
// parent, so this package builds that tree and follows it as the client does: from the last
// leaf up to the root, adding the siblings that parallel tool calls leave beside that path.
package claude

import (
	"github.com/gobstopper/gobstopper/internal/format/blocks"
	"github.com/gobstopper/gobstopper/internal/format/jsonl"
	"github.com/gobstopper/gobstopper/internal/format/thinking"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Format reads and edits Claude Code sessions.
type Format struct{}

// Name implements [transcript.Format].
func (Format) Name() string { return "claude" }

// Signature implements [transcript.SignedThinking].
func (Format) Signature(block []byte) []byte { return blocks.Signature(block) }

// Recognises reports whether doc starts like a Claude Code session.
func (Format) Recognises(doc transcript.Doc) (bool, error) {
	return jsonl.Recognises(doc, func(c *jsonspan.Cursor) (recognised bool) {
		for key := range c.Members() {
			switch string(key) {
			case "parentUuid", "leafUuid", "isSnapshotUpdate":
				recognised = true
			case "type":
				kind := c.Value()
				if kind.Is("queue-operation") || kind.Is("permission-mode") {
					recognised = true
				}
			}
		}
		return recognised
	})
}

// Index implements [transcript.Format].
func (Format) Index(doc transcript.Doc, options transcript.Options) (*transcript.Index, error) {
	f, err := scan(doc)
	if err != nil {
		return nil, err
	}
	index := &transcript.Index{Meta: f.meta, Recaps: f.recaps, Findings: f.findings}
	t := newTree(f)
	live := t.liveHistory(index)
	if index.Segment, err = live.builder.Live(); err != nil {
		return nil, err
	}
	index.Meta.Thinking = thinking.SessionRule(thinking.ClaudeCodeRuleOf(index.Meta.Model), index.Requests)
	for _, call := range index.Unanswered() {
		index.Findings.Add(transcript.Warning, "call-without-result", call.Line, "a tool call has no result; the client drops it or reports it as interrupted")
	}
	if len(index.Items) == 0 {
		index.Findings.Add(transcript.Fatal, "no-conversation", 0, "the session holds no conversation to resume")
	}
	noUsage := len(index.Requests) == 0
	if options.Past || noUsage {
		earlier, abandoned := t.past(live.root)
		for i := 0; noUsage && index.Fixed == 0 && i < len(earlier); i++ {
			index.Fixed = earlier[i].FixedPrompt()
		}
		if options.Past {
			index.Earlier = earlier
			index.Abandoned = abandoned
		}
	}
	if index.Encoder, err = newEncoder(doc, f, index, live); err != nil {
		return nil, err
	}
	return index, nil
}
