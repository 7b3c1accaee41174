// Package formattest lets one test run over every format, so that none keeps fewer of the
// product's promises than the others. It lists the formats, each with a writer for made-up
// conversations. The conformance suite, the fuzzers and the comparison with the Lean model range over that list.
package formattest

import (
	"bytes"
	"context"
	"io"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/anthropic"
	"github.com/gobstopper/gobstopper/internal/format/atif"
	"github.com/gobstopper/gobstopper/internal/format/chat"
	"github.com/gobstopper/gobstopper/internal/format/claude"
	"github.com/gobstopper/gobstopper/internal/format/codex"
	"github.com/gobstopper/gobstopper/internal/format/responses"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Format is a format with a writer for made-up conversations.
type Format struct {
	transcript.Format
	// Write writes a conversation. A format with no way to hold dead or compacted steps leaves them out.
	Write func(io.Writer, sample.Conversation) error
	// Saved marks a session, which is edited as a copy and takes a summary. The others are requests.
	Saved bool
	// Lines marks a file of one record a line.
	Lines bool
}

// All is the registry.
var All = []Format{
	{Format: claude.Format{}, Write: sample.WriteClaude, Saved: true, Lines: true},
	{Format: codex.Format{}, Write: sample.WriteCodex, Saved: true, Lines: true},
	{Format: atif.Format{}, Write: sample.WriteATIF, Saved: true},
	{Format: devinExport{}, Write: writeDevinExport, Saved: true},
	{Format: anthropic.Format{}, Write: sample.WriteAnthropic},
	{Format: responses.Format{}, Write: sample.WriteResponses},
	{Format: chat.Format{}, Write: sample.WriteChat},
}

// Bytes returns the conversation in this format.
func (f Format) Bytes(t testing.TB, c sample.Conversation) []byte {
	t.Helper()
	var data bytes.Buffer
	if err := f.Write(&data, c); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

// Load indexes data, with its past.
func Load(t testing.TB, format transcript.Format, data []byte) *engine.Transcript {
	t.Helper()
	loaded, err := engine.Load(format, transcript.FromBytes(data), transcript.Options{Past: true})
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

// CopyID is the id of the copies that Commit makes.
const CopyID = "c0b7c0b7-0000-4000-8000-000000000001"

// Commit writes an admitted cut to memory: as a copy if the format is a saved one.
func (f Format) Commit(cut *engine.Cut) (*Memory, error) {
	var target *transcript.Copy
	if f.Saved {
		target = &transcript.Copy{ID: CopyID, Title: "Copy", Now: time.Date(2026, 3, 3, 0, 0, 0, 0, time.UTC)}
	}
	to := new(Memory)
	return to, cut.Commit(context.Background(), target, to)
}

// Memory is a destination that keeps everything in memory.
type Memory struct {
	bytes.Buffer
	Originals []transcript.Original
	Published bool
}

// Written implements [engine.Destination].
func (m *Memory) Written() (transcript.Doc, error) { return transcript.FromBytes(m.Bytes()), nil }

// Archive implements [engine.Destination].
func (m *Memory) Archive(_ context.Context, originals []transcript.Original) error {
	m.Originals = originals
	return nil
}

// Publish implements [engine.Destination].
func (m *Memory) Publish(context.Context) error {
	m.Published = true
	return nil
}
