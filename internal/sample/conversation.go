// Package sample makes up coding sessions, so that the demo, the tests and the benchmarks need
// nobody's real ones. A [Conversation] says what happened, in no particular format, and
// each Write function renders it as one client's session file or one API's request.
package sample

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"time"
)

// Conversation is a session in no particular format.
type Conversation struct {
	// ID is a UUID.
	ID, Dir string
	Start   time.Time
	Steps   []Step
}

// Step is one answer of the model, with what led to it and the results of its calls.
type Step struct {
	// Wait is the pause before the step.
	Wait time.Duration
	// Compact has the client replace all that came before by a summary, which is a prompt.
	Compact bool
	// Prompt is a person's message. Without one, the step answers the results before it.
	Prompt         string
	Thinking, Text string
	// Signature, unless it is "", takes the place of the one that all thinking otherwise has.
	Signature string
	// ThinkingTokens is what the thinking costs, as output and in every later prompt.
	ThinkingTokens int
	// InputTokens, unless it is 0, is the usage that is recorded for the step's prompt, as when a proxy had cut that.
	InputTokens int
	// Calls are made in parallel.
	Calls []Call
	// Dead marks a step that the user rewinds afterwards, so that the client no longer sends it. It needs a Prompt.
	Dead bool
}

// Call is a tool call and its result.
type Call struct {
	ID, Tool string
	Input    Input
	Output   string
	Failed   bool
}

// Input is a call's arguments.
type Input struct {
	Command string `json:"command,omitempty"`
	Path    string `json:"file_path,omitempty"`
	Pattern string `json:"pattern,omitempty"`
}

// CompactSummary is the text of the summary that a Compact step starts with.
const CompactSummary = "The conversation so far was summarised here."

// Results returns the calls whose results a client would send, oldest first.
func (c Conversation) Results() []Call {
	var calls []Call
	for _, step := range c.Steps {
		if step.Compact {
			calls = nil
		}
		if !step.Dead {
			calls = append(calls, step.Calls...)
		}
	}
	return calls
}

// recorder writes records, and keeps the clock and the size of the prompt as a provider would report it.
type recorder struct {
	out     *bufio.Writer
	encoder *json.Encoder
	err     error
	now     time.Time
	serial  int
	bytes   int
	cached  int
}

func newRecorder(w io.Writer, start time.Time) *recorder {
	rec := &recorder{out: bufio.NewWriter(w), now: start}
	rec.encoder = json.NewEncoder(rec.out)
	rec.encoder.SetEscapeHTML(false)
	return rec
}

func (rec *recorder) write(record any) {
	if rec.err == nil {
		rec.err = rec.encoder.Encode(record)
	}
}

func (rec *recorder) finish() error {
	if rec.err != nil {
		return rec.err
	}
	return rec.out.Flush()
}

func (rec *recorder) timestamp() string {
	rec.now = rec.now.Add(1500 * time.Millisecond)
	return rec.now.UTC().Format("2006-01-02T15:04:05.000Z")
}

func (rec *recorder) uuid() string {
	rec.serial++
	return fmt.Sprintf("00000000-0000-4000-8000-%012x", rec.serial)
}

// request returns the tokens of a step's prompt and how many of them were cached, and then counts what the step adds.
func (rec *recorder) request(step Step, cacheLife time.Duration) (input, cached int) {
	// The system prompt and the tools' definitions take this many tokens.
	const fixed = 14_000
	rec.now = rec.now.Add(step.Wait)
	if step.Compact {
		rec.bytes = len(CompactSummary)
		rec.cached = fixed
	}
	input = fixed + (rec.bytes+len(step.Prompt))*3/10
	cached = rec.cached
	if step.InputTokens > 0 {
		input = step.InputTokens
		cached = min(cached, input/2)
	}
	if step.Wait > cacheLife {
		cached = 0
	}
	if !step.Dead {
		rec.bytes += len(step.Prompt) + step.answerBytes()
		rec.cached = input
		for _, call := range step.Calls {
			rec.bytes += len(call.Output)
		}
	}
	return input, cached
}

// answerBytes is what a step's answer counts as.
func (s Step) answerBytes() int {
	bytes := len(s.Text) + s.ThinkingTokens*10/3
	for _, call := range s.Calls {
		bytes += len(call.Input.Command) + len(call.Input.Path) + len(call.Input.Pattern)
	}
	return bytes
}

func (s Step) outputTokens() int { return s.answerBytes() * 3 / 10 }
