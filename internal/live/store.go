package live

import (
	"context"
	"errors"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/savings"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Store keeps cuts, and the state and the accounts of conversations. Its methods are those of [archive.Archive].
type Store interface {
	savings.Store
	AddCut(ctx context.Context, cut archive.Cut, doc transcript.Doc, originals []transcript.Original) (archive.Cut, error)
	Bars(ctx context.Context) (archive.Bars, error)
	CutsSince(ctx context.Context, last archive.News) (archive.News, error)
	FindCuts(ctx context.Context, query archive.CutQuery) ([]archive.Cut, error)
	LostCuts(ctx context.Context, cuts []*archive.Cut, thorough bool) ([]archive.CutRef, error)
	OutputByHash(ctx context.Context, hash [32]byte) (archive.Output, error)
	State(ctx context.Context, c archive.Conversation) ([]byte, error)
	ChangeState(ctx context.Context, c archive.Conversation, at time.Time, change func(stored []byte) ([]byte, error), cuts ...int64) error
}

const (
	// patience is how long one request waits, in all, for an archive that another program has locked.
	patience = 600 * time.Millisecond
	// patienceWhenRefused is the same for a request that fails unless it gets a new edit.
	patienceWhenRefused = 30 * time.Second
)

// patient returns the context for the calls to the store that a request makes from now on. A client's hanging up does
// not end them: what is being stored is then there for its next try.
func patient(ctx context.Context, wait time.Duration) context.Context {
	return archive.WaitUntil(context.WithoutCancel(ctx), time.Now().Add(wait))
}

// readCuts reads the earlier cuts of a history. Without them a long history may not fit the model's window, so one that
// may have cuts which this editor has never seen waits for a locked archive, for as long as its client does.
func (e *Editor) readCuts(ctx, storeCtx context.Context, h *history) (err error) {
	defer CatchFault(&err)
	err = e.index.read(storeCtx, h)
	if !errors.Is(err, archive.ErrBusy) || !e.index.isStranger(h) {
		return err
	}
	e.notice("A request waits for its earlier cuts: %v", err)
	return e.index.read(ctx, h)
}
