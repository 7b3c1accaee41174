// Package atif reads and edits sessions in the Agent Trajectory Interchange Format, which
// agents of any make can export.
//
// A trajectory is one JSON document that lists the steps of a session. It may be larger than
// memory, so it is read a step at a time.
package atif

import (
	"errors"
	"strings"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Format reads and edits ATIF trajectories.
type Format struct{}

// Name implements [transcript.Format].
func (Format) Name() string { return "atif" }

// Recognises reports whether doc is an object that names an ATIF version. It also claims one that
// breaks off in its steps before it has named any, so that Index can say what is wrong with it.
func (Format) Recognises(doc transcript.Doc) (bool, error) {
	in := newStream(doc)
	hasSteps := false
	for key := range in.members() {
		if key == "schema_version" {
			return strings.HasPrefix(in.value().String(), "ATIF"), nil
		}
		hasSteps = hasSteps || key == "steps"
	}
	return hasSteps && in.err != nil, nil
}

// Index implements [transcript.Format].
func (f Format) Index(doc transcript.Doc, options transcript.Options) (*transcript.Index, error) {
	index := new(transcript.Index)
	s := &scanner{index: index, options: options, in: newStream(doc), encoder: &encoder{index: index}}
	if options.Past {
		s.checkLive = func() error {
			_, err := f.Index(doc, transcript.Options{})
			return err
		}
	}
	s.scan()
	err := s.in.finish()
	switch {
	case err != nil:
		return nil, err
	case s.encoder.stepsEnd == 0:
		return nil, errors.New(`the trajectory has no list of "steps"`)
	}
	if index.Segment, err = s.history.Live(); err != nil {
		return nil, err
	}
	if len(index.Requests) == 0 {
		index.Fixed = s.fixed
		s.encoder.input = count{} // usage that can't be real is not corrected either
	}
	// Nothing resumes a trajectory, so only its last usage can be a copy's.
	for n := range len(index.Requests) - 1 {
		index.Requests[n].Rewritten = false
	}
	index.Encoder = s.encoder
	return index, nil
}
