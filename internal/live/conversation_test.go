package live

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// served is one conversation as a new editor on the archive in dir holds it.
func served(t *testing.T, dir string) *Conversation {
	a := sure(archive.Open(dir))
	t.Cleanup(func() { _ = a.Close() })
	return NewEditor(Options{Store: a}).newConversation(archive.Conversation{Client: "claude", Session: "main"})
}

func answered(c *Conversation, model string, second int64) {
	c.Record(Receipt{at: time.Unix(second, 0), purpose: transcript.Turn, model: model}, transcript.Answer{})
}

func archiveOf(c *Conversation) *archive.Archive { return c.editor.options.Store.(*archive.Archive) }

func saved(c *Conversation) Summary {
	return sure(StoredSummaries(context.Background(), archiveOf(c), nil))[0]
}

func TestProxiesThatSaveAtOnceLoseNoCount(t *testing.T) {
	t.Parallel()
	const proxies, turns = 4, 15
	dir := t.TempDir()
	var group sync.WaitGroup
	for range proxies {
		c := served(t, dir)
		group.Go(func() {
			for i := range int64(turns) {
				answered(c, "model", i)
				equal(t, "the save's error", c.save(t.Context()), nil)
			}
		})
	}
	group.Wait()
	equal(t, "requests", saved(served(t, dir)).Requests, proxies*turns)
}

func TestAnOlderStateThatIsSavedLastAddsOnlyItsCounts(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	older, newer := served(t, dir), served(t, dir)
	answered(older, "older", 1)
	answered(newer, "newer", 2)
	equal(t, "the saves' errors", errors.Join(newer.save(t.Context()), older.save(t.Context())), nil)
	equal(t, "the saved model", saved(older).Model, "newer")
	equal(t, "the saved requests", saved(older).Requests, 2)
	equal(t, "the model in memory", older.snapshot().Model, "newer")
	equal(t, "the requests in memory", older.snapshot().Requests, 2)
}

func TestASaveThatFindsTheArchiveLockedCountsOnce(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c, other := served(t, dir), archiveOf(served(t, dir))
	answered(c, "model", 1)
	err := other.ChangeState(t.Context(), archive.Conversation{Session: "other"}, time.Unix(1, 0), func([]byte) ([]byte, error) {
		equal(t, "the save finds the archive locked", errors.Is(c.save(patient(t.Context(), 0)), archive.ErrBusy), true)
		return nil, nil
	})
	equal(t, "the other writer's error", err, nil)
	answered(c, "model", 2)
	equal(t, "the next save's error", c.save(t.Context()), nil)
	equal(t, "requests", saved(c).Requests, 2)
}
