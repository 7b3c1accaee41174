package engine

import (
	"cmp"

	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Cutter makes cuts in one history: it holds the gate and writes the markers. The history may grow between
// cuts, and what the cutter has read of it is not read again.
type Cutter struct {
	t        *Transcript
	policy   plan.Policy
	gate     *admit.Gate
	outliner outliner
	lasting  lastingResults
	bare     bool
	// items is how many of the transcript's items the history has so far.
	items int
}

// NewCutter starts before the first item of the live history. dirs are the working directories that the client names.
func (t *Transcript) NewCutter(policy plan.Policy, dirs []string) *Cutter {
	gate := admit.NewGate(t.Doc, t.Index, t.rules(policy, dirs))
	return &Cutter{t: t, policy: policy, gate: gate, outliner: outliner{t: t, gate: gate}}
}

// wholeCutter is a cutter for all of the live history.
func (t *Transcript) wholeCutter(policy plan.Policy) (*Cutter, error) {
	gate, err := t.wholeGate(policy)
	if err != nil {
		return nil, err
	}
	return &Cutter{t: t, policy: policy, gate: gate, outliner: outliner{t: t, gate: gate}, items: len(t.Items)}, nil
}

// Grow is [admit.Gate.Grow].
func (c *Cutter) Grow(items, messages int) (kept []int, err error) {
	c.items = items
	return c.gate.Grow(items, messages)
}

// Keep is [admit.Gate.Keep].
func (c *Cutter) Keep(i int) transcript.Keep { return c.gate.Keep(i) }

// PointsAt is [admit.Gate.PointsAt].
func (c *Cutter) PointsAt(stub int) (read int, points bool, err error) { return c.gate.PointsAt(stub) }

// NoteMarker says that a result is sent as a marker from now on.
func (c *Cutter) NoteMarker(r transcript.Replacement) {
	c.gate.NoteMarker(r.Item)
	c.outliner.replaced = append(c.outliner.replaced, r)
}

// NoteRestored says that a "file unchanged" result is sent as the text that it pointed at.
// Call it before the history grows to hold that result.
func (c *Cutter) NoteRestored(r transcript.Replacement) {
	c.gate.NoteRestored(r.Item)
	c.outliner.replaced = append(c.outliner.replaced, r)
}

// UseBareMarkers has later cuts give no way back, as for outputs that will not be stored.
func (c *Cutter) UseBareMarkers() { c.bare = true }

// Content returns what reads the history's outputs for the planner.
func (c *Cutter) Content() *Content { return &Content{cutter: c} }

// Content implements [plan.Content].
type Content struct {
	cutter *Cutter
	// Err is the first error in reading. The planner knows no errors, so its caller must look here.
	Err error
}

// Ranks implements [plan.Content].
func (c *Content) Ranks(items []transcript.Item) []plan.Rank {
	ranks, err := c.cutter.t.ranks(items)
	c.Err = cmp.Or(c.Err, err)
	return ranks
}

// MarkerSizes implements [plan.Content].
func (c *Content) MarkerSizes(results []int) []int64 {
	texts, err := c.cutter.markers(results)
	c.Err = cmp.Or(c.Err, err)
	sizes := make([]int64, len(results))
	for n, text := range texts {
		sizes[n] = int64(len(text))
	}
	return sizes
}
