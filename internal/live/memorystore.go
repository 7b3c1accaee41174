package live

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// MemoryStore is the [Store] for cuts that are only worked out and never sent. It keeps their markers, and not their
// originals, which nobody can ask for. The zero value is ready to use.
type MemoryStore struct {
	mu sync.Mutex
	// cuts has the cut with the ID n at position n-1.
	cuts   []archive.Cut
	states map[archive.Conversation][]byte
}

// AddCut implements [Store].
func (m *MemoryStore) AddCut(_ context.Context, cut archive.Cut, _ transcript.Doc, originals []transcript.Original) (archive.Cut, error) {
	cut.Results = make([]archive.CutResult, len(originals))
	for i, o := range originals {
		cut.Results[i] = archive.CutResult{Call: o.Item.ID, Tool: o.Item.Tool, Hash: o.Hash, Marker: o.Marker}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	cut.ID = int64(len(m.cuts) + 1)
	m.cuts = append(m.cuts, cut)
	return cut, nil
}

// CutsAfter implements [Store].
func (m *MemoryStore) CutsAfter(_ context.Context, id int64) ([]archive.Cut, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.cuts[id:]), nil
}

// OutputByHash implements [Store].
func (*MemoryStore) OutputByHash(context.Context, [32]byte) (archive.Output, error) {
	return archive.Output{}, archive.ErrNotFound
}

// State implements [Store].
func (m *MemoryStore) State(_ context.Context, c archive.Conversation) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.states[c], nil
}

// ChangeState implements [Store].
func (m *MemoryStore) ChangeState(_ context.Context, c archive.Conversation, _ time.Time, change func([]byte) ([]byte, error), _ ...int64) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	state, err := change(m.states[c])
	if err != nil {
		return err
	}
	if m.states == nil {
		m.states = map[archive.Conversation][]byte{}
	}
	m.states[c] = state
	return nil
}
