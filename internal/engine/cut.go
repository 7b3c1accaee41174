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

// Request is what to admit. The fields after Policy are those of [admit.Request].
type Request struct {
	Edits []transcript.Edit
	// Policy decides which results are recent and which marker is written.
	Policy            plan.Policy
	Earlier, Restored []transcript.Replacement
	Withhold          []int
	Cache             *transcript.CacheEdit
}

// Cut is a plan that has passed the gate, with its markers.
type Cut struct {
	*admit.Selection
	transcript *Transcript
	hashes     map[int][32]byte
}

// Admit takes a request through the gate. It writes nothing.
func (t *Transcript) Admit(r Request) (*Cut, error) {
	if err := t.Protect(r.Policy.Protect); err != nil {
		return nil, err
	}
	c := &Cut{transcript: t, hashes: map[int][32]byte{}}
	var err error
	c.Selection, err = admit.Select(t.Index, admit.Request{
		Edits:      r.Edits,
		KeepRecent: r.Policy.KeepRecent,
		Markers:    func(items []int) ([]string, error) { return c.markers(r, items) },
		Earlier:    r.Earlier,
		Restored:   r.Restored,
		Withhold:   r.Withhold,
		Cache:      r.Cache,
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Destination is the end of the road. Until Publish, nobody else can see what was written to it.
type Destination interface {
	io.Writer
	// Written returns what was written, to be verified.
	Written() (transcript.Doc, error)
	// Archive makes the originals of the newly elided outputs durable.
	Archive(ctx context.Context, originals []transcript.Original) error
	// Publish hands the output over.
	Publish(ctx context.Context) error
}

// Commit takes the cut the rest of the way: splice, verify, archive, publish. as is nil for a request.
// If it fails, nothing was published.
func (c *Cut) Commit(ctx context.Context, as *transcript.Copy, to Destination) error {
	admitted, err := c.Encode(c.transcript.Doc, as)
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
	originals, err := c.originals()
	if err != nil {
		return err
	}
	if err := to.Archive(ctx, originals); err != nil {
		return err
	}
	return to.Publish(ctx)
}

func (c *Cut) originals() ([]transcript.Original, error) {
	elided := c.Elided()
	originals := make([]transcript.Original, len(elided))
	var hasher content.Hasher
	for n, r := range elided {
		hash, known := c.hashes[r.Item]
		if !known {
			var err error
			if hash, err = hasher.Hash(c.transcript.Doc, &c.transcript.Items[r.Item]); err != nil {
				return nil, err
			}
		}
		originals[n] = transcript.Original{Hash: hash, Item: &c.transcript.Items[r.Item], Marker: r.Text}
	}
	return originals, nil
}
