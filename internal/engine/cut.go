package engine

import (
	"context"
	"fmt"
	"io"

	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/splice"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Request is what to admit for a whole history.
type Request struct {
	Edits []transcript.Edit
	// Policy gives the gate's rules, and says which marker is written.
	Policy plan.Policy
	admit.Prior
}

// Cut is a plan that has passed the gate, with its markers.
type Cut struct {
	*admit.Selection
	transcript *Transcript
}

// Admit takes a request through the gate. It writes nothing.
func (t *Transcript) Admit(r Request) (*Cut, error) {
	cutter, err := t.wholeCutter(r.Policy)
	if err != nil {
		return nil, err
	}
	cut, err := cutter.Admit(r.Edits, nil)
	if err != nil {
		return nil, err
	}
	return cut.With(r.Prior)
}

// Admit takes edits through the gate. cache holds the thresholds of a cache edit, if that is what they are.
func (c *Cutter) Admit(edits []transcript.Edit, cache *transcript.CacheEdit) (*Cut, error) {
	selection, err := c.gate.Select(admit.Request{Edits: edits, Markers: c.markers, Cache: cache})
	if err != nil {
		return nil, err
	}
	return &Cut{Selection: selection, transcript: c.t}, nil
}

// With returns the cut together with the edits that its history got before.
func (c *Cut) With(prior admit.Prior) (*Cut, error) {
	selection, err := c.Selection.With(prior)
	if err != nil {
		return nil, err
	}
	return &Cut{Selection: selection, transcript: c.transcript}, nil
}

// Destination is where the pipeline ends. Until Publish, nobody else can see what was written to it.
type Destination interface {
	io.Writer
	// Written returns what was written, to be verified.
	Written() (transcript.Doc, error)
	// Archive makes the originals of the newly elided outputs durable.
	Archive(ctx context.Context, originals []transcript.Original) error
	// Publish hands the output over.
	Publish(ctx context.Context) error
}

// Commit takes the cut through the rest of the pipeline: splice, verify, archive, publish. as is nil for a request.
// If it fails, nothing was published.
func (c *Cut) Commit(ctx context.Context, as *transcript.Copy, to Destination) error {
	admitted, err := c.Encode(as)
	if err != nil {
		return err
	}
	if err := splice.Write(ctx, to, admitted); err != nil {
		return err
	}
	written, err := to.Written()
	if err != nil {
		return err
	}
	if err := c.transcript.verify(written, admitted); err != nil {
		return fmt.Errorf("the output failed verification and was discarded: %w", err)
	}
	originals, err := c.Originals()
	if err != nil {
		return err
	}
	if err := to.Archive(ctx, originals); err != nil {
		return err
	}
	return to.Publish(ctx)
}

// Originals describes the outputs that the cut elides, for the archive.
func (c *Cut) Originals() ([]transcript.Original, error) {
	t := c.transcript
	elided := c.Elided()
	originals := make([]transcript.Original, len(elided))
	var reader content.Reader
	for n, r := range elided {
		item := &t.Items[r.Item]
		hash, err := t.outputHashes.of(r.Item, func() ([32]byte, error) {
			output, err := reader.Read(t.Doc, item)
			return output.Hash(), err
		})
		if err != nil {
			return nil, err
		}
		originals[n] = transcript.Original{Hash: hash, Item: item, Marker: r.Text}
	}
	return originals, nil
}
