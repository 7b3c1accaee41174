// Package planfile reads a plan that a script or a person wrote as JSON. Such a file easily holds a typo, so
// what can't be read is an error with its position, and what is left unread is a warning. Whether the edits
// are allowed is for package admit to say.
package planfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// File is a plan as it was read.
type File struct {
	Edits []transcript.Edit
	// Strategy is the one that made the plan, if the file says. It decides which marker the plan counted on.
	Strategy plan.Strategy
	// Warnings name the parts of the file that have no effect.
	Warnings []string
}

// reportFields are what `plan --json` and `apply --json` print beside a plan. They describe it, and change nothing.
var reportFields = []string{
	"status", "reason", "source", "client", "tokens_before", "live_tokens", "tokens_after", "tokens_reported", "elided", "notices",
	"loses_warm_cache", "cache_expires", "copy", "session_id", "snapshot", "resume", "then", "dir",
}

// maxWarnings keeps a file that is something else entirely from flooding the terminal.
const maxWarnings = 10

// Parse reads an object that has "edits", such as `plan --json` prints, or that list alone.
func Parse(data []byte) (File, error) {
	if !utf8.Valid(data) {
		return File{}, errors.New("a plan must be UTF-8")
	}
	cursor := jsonspan.New(data, 0)
	root := cursor.Value()
	if err := cursor.Explain(); err != nil {
		return File{}, err
	}
	var f File
	edits := root
	if root.Raw[0] == '{' {
		f.checkFields(root)
		f.readStrategy(root.Get("strategy"))
		edits = root.Get("edits")
	}
	if !bytes.HasPrefix(edits.Raw, []byte("[")) {
		return File{}, errors.New(`a plan is {"edits":[...]}, as ` + "`gobstopper plan --json` prints it")
	}
	cursor = edits.Cursor()
	for i := range cursor.Elements() {
		value := cursor.Value()
		if err := f.readEdit(value); err != nil {
			return File{}, fmt.Errorf(`%s: edit %d must be an object with a string "op", and at most a list of strings "calls" and a string "text"`,
				jsonspan.Position(data, value.Off), i+1)
		}
	}
	return f, nil
}

func (f *File) warnf(format string, args ...any) {
	if len(f.Warnings) < maxWarnings {
		f.Warnings = append(f.Warnings, fmt.Sprintf(format, args...))
	}
}

func (f *File) checkFields(root jsonspan.Value) {
	seen := map[string]bool{}
	for key := range root.Cursor().Members() {
		name := string(key)
		switch {
		case slices.Contains(reportFields, name):
		case name != "edits" && name != "strategy":
			f.warnf(`the field %.60q is ignored; only "edits" and "strategy" are read`, name)
		case seen[name]:
			f.warnf("%q is given more than once, and only the last counts", name)
		default:
			seen[name] = true
		}
	}
}

func (f *File) readStrategy(value jsonspan.Value) {
	if len(value.Raw) == 0 || string(value.Raw) == "null" {
		return
	}
	switch strategy := plan.Strategy(value.String()); strategy {
	case plan.Auto, plan.Elide, plan.Server, plan.Native:
		f.Strategy = strategy
	default:
		f.warnf("the strategy %.60s is ignored; the strategies are auto, elide, server and native", value.Raw)
	}
}

func (f *File) readEdit(value jsonspan.Value) error {
	decoder := json.NewDecoder(bytes.NewReader(value.Raw))
	decoder.DisallowUnknownFields()
	var edit transcript.Edit
	if err := decoder.Decode(&edit); err != nil {
		return err
	}
	f.Edits = append(f.Edits, edit)
	seen := map[string]bool{}
	for key := range value.Cursor().Members() {
		name := strings.ToLower(string(key)) // as the decoder matches names
		if seen[name] {
			f.warnf("edit %d gives %q more than once, and only the last counts", len(f.Edits), name)
		}
		seen[name] = true
	}
	return nil
}
