package content

import (
	"bytes"
	"slices"

	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
)

// A Codex script often prints a command's whole result, which is an object with the output in one JSON string, and older
// versions of Codex wrap every output so. It is then a single line full of escapes. This file gets the text back.

// Run is a result as a person would read it.
type Run struct {
	wording.Outcome
	// Text is the output, without what the client put around it.
	Text []byte
	// Wrapped is set if that was JSON.
	Wrapped bool
}

// ReadRun reads a result's decoded text.
func ReadRun(text []byte) Run {
	var run Run
	run.Outcome, run.Text = wording.ReadOutcome(text)
	header, _ := wording.CutRunHeader(text)
	switch {
	case wording.IsScriptHeader(header):
		run.unwrapScript()
	case header == nil && bytes.HasPrefix(text, []byte("{")):
		if value := valueAt(text); isAllOf(value, text) && isCommandResult(value) {
			run.unwrapAll(value)
		}
	}
	return run
}

// Readable is the text in an output that was wrapped in JSON, and any other output as it is.
func Readable(text []byte) (readable []byte, wrapped bool) {
	if run := ReadRun(text); run.Wrapped {
		return run.Text, true
	}
	return text, false
}

// valueAt is the JSON value that text starts with, or nothing.
func valueAt(text []byte) jsonspan.Value { return jsonspan.New(text, 0).Value() }

func isAllOf(value jsonspan.Value, text []byte) bool {
	return len(value.Raw) > 0 && len(value.Raw) == len(bytes.TrimSpace(text))
}

// bookkeeping names the members that Codex puts beside a command's output.
var bookkeeping = []string{"chunk_id", "wall_time_seconds", "exit_code", "session_id", "original_token_count", "duration_seconds"}

func isCommandResult(value jsonspan.Value) bool {
	hasExitCode := value.Get("exit_code").Raw != nil || value.Get("metadata").Get("exit_code").Raw != nil
	return value.Get("output").IsString() && (hasExitCode || value.Get("wall_time_seconds").Raw != nil)
}

const outputMember = `"output":`

// unwrapScript unwraps a script's output if it is all one line of JSON with lines of text in it. Otherwise it unwraps
// each value that has an output, and leaves what the script printed around them.
func (r *Run) unwrapScript() {
	const mostMalformed = 16 // each costs a scan of the rest
	rest := r.Text
	if value := valueAt(rest); isAllOf(value, rest) && !bytes.Contains(value.Raw, []byte("\n")) && bytes.Contains(value.Raw, []byte(`\n`)) {
		r.unwrapAll(value)
		return
	}
	last := bytes.LastIndex(rest, []byte(outputMember))
	unwrapped := Run{Outcome: r.Outcome}
	copied := 0
	for at, malformed := nextValue(rest, 0), 0; at < last && malformed < mostMalformed; {
		value := valueAt(rest[at:])
		switch {
		case value.Raw == nil:
			malformed++
		case holdsCommandResult(value.Raw):
			unwrapped.appendLines(rest[copied:at])
			unwrapped.unwrap("", value, 0)
			copied = at + len(value.Raw)
		}
		at = nextValue(rest, at+max(len(value.Raw), 1))
	}
	if copied > 0 {
		unwrapped.appendLines(bytes.TrimPrefix(rest[copied:], []byte("\n")))
		unwrapped.Wrapped = true
		*r = unwrapped
	}
}

// holdsCommandResult tells what a script has made of a command's result from a file of JSON that it has printed: by one of
// Codex's own members, or by an output of several lines.
func holdsCommandResult(value []byte) bool {
	_, output, found := bytes.Cut(value, []byte(outputMember))
	isCodexs := bytes.Contains(value, []byte(`"wall_time_seconds":`)) || bytes.Contains(value, []byte(`"chunk_id":`))
	return found && (isCodexs || bytes.Contains(valueAt(output).Raw, []byte(`\n`)))
}

// nextValue is the first position, from one on, at which an object or a list of objects seems to start, or else len(text).
func nextValue(text []byte, from int) int {
	for at := from; at < len(text); at++ {
		if text[at] != '{' && text[at] != '[' {
			continue
		}
		next := bytes.TrimLeft(text[at+1:], " \n")
		if text[at] == '{' && bytes.HasPrefix(next, []byte(`"`)) || text[at] == '[' && bytes.HasPrefix(next, []byte("{")) {
			return at
		}
	}
	return len(text)
}

func (r *Run) unwrapAll(value jsonspan.Value) {
	r.Text = nil
	r.Wrapped = true
	r.unwrap("", value, 0)
}

// unwrap appends a value that is the member key of its object: text as its lines, and anything else as "key: value".
func (r *Run) unwrap(key string, value jsonspan.Value, depth int) {
	const deepest = 8 // each level is scanned again
	switch c := value.Cursor(); {
	case key == "exit_code":
		r.Exit(value.Raw)
	case slices.Contains(bookkeeping, key) && depth > 0:
		r.Running = r.Running || key == "session_id" && !value.IsString() && value.Int() > 0
	case c.Peek() == '{' && depth < deepest:
		for member := range c.Members() {
			r.unwrap(string(member), c.Value(), depth+1)
		}
	case c.Peek() == '[' && depth < deepest:
		for range c.Elements() {
			r.unwrap(key, c.Value(), depth+1)
		}
	case !value.IsString():
		r.appendMember(key, value.Raw)
	default:
		r.appendMember(key, value.Text())
	}
}

func (r *Run) appendMember(key string, text []byte) {
	if key != "" && key != "output" && !bytes.Contains(text, []byte("\n")) {
		text = slices.Concat([]byte(key+": "), text)
	}
	r.appendLines(text)
}

// appendLines starts text on a line of its own.
func (r *Run) appendLines(text []byte) {
	if len(text) > 0 && len(r.Text) > 0 && r.Text[len(r.Text)-1] != '\n' {
		r.Text = append(r.Text, '\n')
	}
	r.Text = append(r.Text, text...)
}
