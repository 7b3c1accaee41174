// Package planfile reads a plan that a script wrote. It checks the JSON alone: what the edits say is for the gate.
package planfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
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
}

// Parse reads an object that has "edits", such as `plan --json` prints, or that list alone.
func Parse(data []byte) (File, error) {
	if !utf8.Valid(data) {
		return File{}, errors.New("a plan must be UTF-8")
	}
	c := jsonspan.New(data, 0)
	edits := c.Value()
	if err := c.Explain(); err != nil {
		return File{}, err
	}
	var f File
	if edits.Raw[0] == '{' {
		f.Strategy, edits = plan.Strategy(edits.Get("strategy").String()), edits.Get("edits")
	}
	if !bytes.HasPrefix(edits.Raw, []byte("[")) {
		return File{}, errors.New(`a plan is {"edits":[...]}, as ` + "`gobstopper plan --json` prints it")
	}
	c = edits.Cursor()
	for n := range c.Elements() {
		value := c.Value()
		decoder := json.NewDecoder(bytes.NewReader(value.Raw))
		decoder.DisallowUnknownFields()
		var edit transcript.Edit
		if err := decoder.Decode(&edit); err != nil {
			return File{}, fmt.Errorf(`%s: edit %d must be an object with a string "op", and at most a list of strings "calls" and a string "text"`,
				jsonspan.Position(data, value.Off), n+1)
		}
		f.Edits = append(f.Edits, edit)
	}
	return f, nil
}
