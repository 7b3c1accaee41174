package live

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Conversation is a session with its subagents. Several proxies may serve it, so its counts are saved as additions.
type Conversation struct {
	editor *Editor
	name   archive.Conversation
	// shadow is the conversation as it would be with the cuts of shadow mode. It is nil in any other mode.
	shadow *Conversation
	// users counts the requests under way. The cache's lock guards it.
	users int
	// editing is held while a request is edited, so that two do not make the same cut.
	editing sync.Mutex
	// syncing is held while the stored state is read or written.
	syncing sync.Mutex

	mu sync.Mutex
	// state has the counts that are in the store.
	state state
	// saving has the counts that are on their way to the store.
	saving Counts
	// unsaved has the rest.
	unsaved Counts
	dirty   bool
	// cuts holds the IDs of the cuts that the conversation relies on, true for those that the store has been told of.
	cuts map[int64]bool
}

func (e *Editor) newConversation(name archive.Conversation) *Conversation {
	c := &Conversation{editor: e, name: name, cuts: map[int64]bool{}}
	if e.shadow != nil {
		c.shadow = e.shadow.newConversation(name)
	}
	return c
}

// Close undoes one [Editor.Open].
func (c *Conversation) Close() { c.editor.conversations.release(c) }

// Logf logs something that was done to this conversation.
func (c *Conversation) Logf(format string, args ...any) {
	if log := c.editor.options.Log; log != nil {
		log(fmt.Sprintf("%s %q: %s", c.name.Client, c.name.Session, fmt.Sprintf(format, args...)))
	}
}

// Receipt is what [Conversation.Record] needs to know of a request. It is small, and does not hold on to the request.
type Receipt struct {
	at          time.Time
	purpose     transcript.Purpose
	model       string
	longCache   bool
	cacheEdit   bool
	fingerprint fingerprint
	planner     plan.Receipt
	// shadow is the request as shadow mode would have sent it, or nil.
	shadow *shadowReceipt
}

// Record takes in the answer to a request that the provider accepted. A request that was refused is not recorded.
func (c *Conversation) Record(r Receipt, answer transcript.Answer) {
	if r.purpose == transcript.TokenCount {
		return
	}
	c.change(func(s *state, counts *Counts) {
		if r.at.After(s.Updated) {
			s.Updated = r.at
		}
		if r.purpose == transcript.SideRequest {
			counts.SideRequests++
			return
		}
		s.TooLong = answer.TooLong
		if answer.Failed && answer.Input == 0 {
			return
		}
		s.recordTurn(r, answer.Usage)
		counts.add(turnCounts(r, answer.Usage))
	})
	if r.shadow != nil {
		c.shadow.Record(r.shadow.Receipt, r.shadow.answer(answer))
	}
}

func (s *state) recordTurn(r Receipt, usage transcript.Usage) {
	usage.LongCache = usage.LongCache || r.longCache
	s.Planner.Record(r.planner, usage)
	s.Model = r.model
	s.Last = r.fingerprint
	s.Cleared = r.cacheEdit
	if usage.Input > 0 {
		s.Context = usage.Input
	}
}

func turnCounts(r Receipt, usage transcript.Usage) Counts {
	counts := Counts{Requests: 1, InputTokens: usage.Input, CachedTokens: usage.Cached, OutputTokens: usage.Output}
	if usage.Input == 0 {
		counts.Unreported = 1
	}
	if r.shadow != nil {
		counts.ShadowTokens = r.shadow.saves
	}
	return counts
}

func (c *Conversation) recordCut(cut LastCut) {
	c.change(func(s *state, counts *Counts) {
		s.LastCut = &cut
		s.Updated = cut.At
		s.TooLong = false
		counts.add(Counts{Cuts: 1, Elided: cut.Results})
	})
}

// change alters the state, adds to the counts, and has them saved soon.
func (c *Conversation) change(alter func(*state, *Counts)) {
	c.mu.Lock()
	alter(&c.state, &c.unsaved)
	c.dirty = true
	c.mu.Unlock()
	c.editor.conversations.saveSoon()
}

// relyOn notes cuts that a request got, so that the store keeps them for as long as this conversation lives.
func (c *Conversation) relyOn(cuts map[int64]bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id := range cuts {
		if id != unstored && !c.cuts[id] {
			c.cuts[id] = false
		}
	}
}

// current returns the state, after a look at what another proxy may have stored.
func (c *Conversation) current() state {
	notSaving := c.syncing.TryLock() // a save takes that look itself
	if notSaving {
		defer c.syncing.Unlock()
		c.load()
	}
	return c.snapshot()
}

func (c *Conversation) snapshot() state {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.state
	s.add(c.saving)
	s.add(c.unsaved)
	return s
}

func (c *Conversation) load() {
	// Without the state the planner counts by estimate. A failing store is reported where its cuts are read.
	data, _ := read(c.editor.store, func(ctx context.Context, store Store) ([]byte, error) { return store.State(ctx, c.name) })
	c.mu.Lock()
	defer c.mu.Unlock()
	c.state.catchUp(data)
}

// save writes the state to the store, if it has changed.
func (c *Conversation) save() error {
	c.mu.Lock()
	dirty := c.dirty
	c.mu.Unlock()
	if !dirty {
		return nil
	}
	_, err := write(c.editor.store, func(ctx context.Context, store Store) (struct{}, error) {
		return struct{}{}, c.addTo(ctx, store)
	})
	return err
}

// addTo adds the unsaved counts to the stored ones. It settles them itself, because it may end after save has given up on it.
func (c *Conversation) addTo(ctx context.Context, store Store) error {
	c.syncing.Lock()
	defer c.syncing.Unlock()
	s, added, cuts := c.beginSave()

	var written []byte
	err := store.ChangeState(ctx, c.name, s.Updated, func(stored []byte) (_ []byte, err error) {
		s.catchUp(stored)
		s.add(added)
		written, err = json.Marshal(s)
		return written, err
	}, cuts...)

	c.mu.Lock()
	defer c.mu.Unlock()
	c.saving = Counts{}
	if err != nil {
		c.unsaved.add(added)
		c.dirty = true
		return err
	}
	c.state.catchUp(written)
	for _, id := range cuts {
		c.cuts[id] = true
	}
	return nil
}

// beginSave returns what there is to save: the state, the counts to add, and the cuts that the store has not been told of.
func (c *Conversation) beginSave() (s state, added Counts, cuts []int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.saving = c.unsaved
	c.unsaved = Counts{}
	c.dirty = false
	for id, told := range c.cuts {
		if !told {
			cuts = append(cuts, id)
		}
	}
	return c.state, c.saving, cuts
}
