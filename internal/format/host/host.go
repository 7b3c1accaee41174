// Package host reads and edits the history of a program that runs its own agent loop, and
// so has no session file. Such a program, the host, gives the library or `gobstopper project`
// a plain list of messages, and gets it back with stale tool output replaced.
package host

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Format reads and edits {"task":"...","messages":[{"role":"...","text":"...","tool":"..."}]}.
type Format struct{}

// Name implements [transcript.Format].
func (Format) Name() string { return "host" }

// Index implements [transcript.Format]. An error gives the line and column.
func (Format) Index(doc transcript.Doc, _ transcript.Options) (*transcript.Index, error) {
	data, err := doc.Bytes(doc.Whole())
	if err != nil {
		return nil, err
	}
	r := reader{data: data, c: jsonspan.New(data, 0)}
	r.history.builder.Grow(min(bytes.Count(data, []byte(`"role"`)), limits.MaxItems))
	r.read()
	if err := cmp.Or(r.c.Explain(), r.err); err != nil {
		return nil, err
	}
	index, err := r.history.Index(r.task.String())
	if err != nil {
		return nil, err
	}
	index.Encoder = encoder{items: index.Items, removeReport: r.reportPatches()}
	return index, nil
}

type reader struct {
	data    []byte
	c       *jsonspan.Cursor
	history History
	task    jsonspan.Value
	// hasReport is set if the input is an earlier output, and so has the fields that report what was elided.
	hasReport bool
	// err is the first thing that is well-formed JSON and yet wrong.
	err error
}

func (r *reader) fail(at int64, err error) {
	if r.err == nil {
		r.err = fmt.Errorf("%s: %w", jsonspan.Position(r.data, at), err)
	}
}

func (r *reader) read() {
	start := r.c.Pos()
	found := false
	for key := range r.c.Members() {
		at := r.c.Pos()
		switch string(key) {
		case "task":
			r.task = r.c.Value()
			if !optionalString(r.task) {
				r.fail(at, errors.New(`"task" must be a string`))
			}
		case "messages":
			if found || r.c.Peek() != '[' {
				r.fail(at, errors.New(`"messages" must be given once, as a list`))
			}
			found = true
			r.readMessages()
		case "elided", "notices":
			r.hasReport = true
		}
	}
	if !found {
		r.fail(start, errors.New(`a history is an object with a list of "messages"`))
	}
}

func (r *reader) readMessages() {
	for n := range r.c.Elements() {
		at := r.c.Pos()
		if !limits.PlanFits(0, n+1) {
			r.fail(at, transcript.ErrTooManyItems)
		}
		if r.err != nil {
			continue
		}
		if err := r.readMessage(); err != nil {
			r.fail(at, fmt.Errorf("messages[%d]: %w", n, err))
		}
	}
}

func (r *reader) readMessage() error {
	var role, tool jsonspan.Value
	var text content.Shape
	for key := range r.c.Members() {
		switch string(key) {
		case "role":
			role = r.c.Value()
		case "tool":
			tool = r.c.Value()
		case "text":
			text = content.Measure(r.c)
		}
	}
	if !role.IsString() {
		return errors.New(`a message is an object with a "role": user, assistant or tool`)
	}
	if err := r.history.addJSON(role.String(), tool.String(), &text); err != nil {
		return err
	}
	switch {
	case text.Raw == nil || !optionalString(text.Value):
		return errors.New(`"text" must be a string`)
	case !optionalString(tool):
		return errors.New(`"tool" must be a string`)
	}
	return nil
}

func optionalString(v jsonspan.Value) bool {
	return v.Raw == nil || v.IsString() || string(v.Raw) == "null"
}

// reportPatches remove the report of an earlier projection, so that the output does not have its fields twice.
func (r *reader) reportPatches() []transcript.Patch {
	if !r.hasReport {
		return nil
	}
	return jsonspan.New(r.data, 0).Value().Without("elided", "notices")
}

type encoder struct {
	items        []transcript.Item
	removeReport []transcript.Patch
}

func (e encoder) Encode(change transcript.Change) ([]transcript.Patch, error) {
	return append(content.Patches(e.items, change.Replace), e.removeReport...), nil
}
