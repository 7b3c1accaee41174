package live

import (
	"context"
	"sync"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// MemoryStore is the [Store] for cuts that are only worked out and never sent. It serves one editor, which remembers its
// own cuts, so it only numbers them. Nobody can ask for their originals. The zero value is ready to use.
type MemoryStore struct {
	mu sync.Mutex
	// cuts is how many there have been.
	cuts   int64
	states map[archive.Conversation][]byte
}

// AddCut implements [Store].
func (m *MemoryStore) AddCut(_ context.Context, cut archive.Cut, _ transcript.Doc, originals []transcript.Original) (archive.Cut, error) {
	cut.Results = make([]archive.CutResult, len(originals))
	for i, o := range originals {
		cut.Results[i] = archive.ResultOf(o)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cuts++
	cut.ID = m.cuts
	return cut, nil
}

// Bars implements [Store].
func (*MemoryStore) Bars(context.Context) (archive.Bars, error) { return nil, nil }

// CutsSince implements [Store].
func (*MemoryStore) CutsSince(context.Context, archive.News) (archive.News, error) {
	return archive.News{}, nil
}

// FindCuts implements [Store].
func (*MemoryStore) FindCuts(context.Context, archive.CutQuery) ([]archive.Cut, error) {
	return nil, nil
}

// LostCuts implements [Store].
func (*MemoryStore) LostCuts(context.Context, []*archive.Cut, bool) ([]archive.CutRef, error) {
	return nil, nil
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

// ChangeAccounts implements [Store]. Requests that are never sent cost nothing, so it keeps no account.
func (*MemoryStore) ChangeAccounts(context.Context, []archive.AccountKey, func(archive.AccountKey, []byte) ([]byte, error)) error {
	return nil
}
