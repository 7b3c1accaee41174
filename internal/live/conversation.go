package live

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/savings"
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
	// cuts holds the cuts that the conversation relies on, true for those that the store has been told of.
	cuts map[archive.CutRef]bool
	// failures counts the times in a row that the request at the position failing got a server's error.
	failing  transcript.Position
	failures int
}

func (e *Editor) newConversation(name archive.Conversation) *Conversation {
	c := &Conversation{editor: e, name: name, cuts: map[archive.CutRef]bool{}}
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
	at        time.Time
	purpose   transcript.Purpose
	model     string
	cacheEdit bool
	// lostThinking is set if the request is the first to go without some of its thinking.
	lostThinking bool
	// cacheLife is how long the provider keeps the request in its cache, or 0 if its model is not known.
	cacheLife   time.Duration
	fingerprint fingerprint
	planner     plan.Receipt
	position    transcript.Position
	// unanswered are the positions that an answer to the request passes.
	unanswered []transcript.Position
	// untried is [Edited.Untried], and afterRefusal is set if the request goes on from the one in the state's Refusal.
	untried, afterRefusal bool
	// cuts are those that the request was sent with.
	cuts []*knownCut
	// takeBack is set for the try without untried edits.
	takeBack *takeBack
	// shadow is the request as shadow mode would have sent it, or nil.
	shadow *shadowReceipt
}

// Accept notes that the provider has begun to answer a request, and so has accepted its edits, or their absence.
// It may be called more than once.
func (c *Conversation) Accept(r Receipt) {
	c.editor.index.pass(r.unanswered)
	for _, cut := range r.cuts {
		cut.acceptedBy.Store(r.model, struct{}{})
	}
	if r.takeBack != nil {
		r.takeBack.once.Do(func() { c.takeBack(r.takeBack) })
	}
}

// Record takes in the answer to a request that the provider accepted. A request that was refused is not recorded.
func (c *Conversation) Record(r Receipt, answer transcript.Answer) {
	if r.purpose == transcript.TokenCount {
		return
	}
	if !answer.Failed {
		c.Accept(r)
	}
	c.change(func(s *state, counts *Counts) {
		s.touch(r.at)
		if r.purpose == transcript.SideRequest {
			counts.SideRequests++
			s.Planner.Renew(r.planner)
			return
		}
		s.recordRefusal(r, answer)
		if answer.Failed && (answer.Input == 0 || !answer.Began) {
			s.Planner.Renew(r.planner)
			return
		}
		s.recordTurn(r, answer.Usage)
		counts.add(turnCounts(r, answer.Usage))
	})
	if r.shadow != nil {
		c.shadow.Record(r.shadow.Receipt, r.shadow.answer(answer))
	}
}

// recordRefusal keeps a rejection that came too late for another try, if an edit of the next request can answer it.
func (s *state) recordRefusal(r Receipt, answer transcript.Answer) {
	rejected := answer.Rejected
	switch {
	case rejected == transcript.Unexplained && (!r.untried || answer.Began), rejected == transcript.NotRejected:
		if r.afterRefusal {
			s.Refusal = refusal{}
		}
	default:
		s.Refusal = refusal{Position: r.position, Rejected: rejected}
	}
}

func (s *state) recordTurn(r Receipt, usage transcript.Usage) {
	s.Planner.Record(r.planner, usage)
	s.Model = r.model
	s.Last = r.fingerprint
	s.noteAnswered(r.cuts)
	s.Cleared = r.cacheEdit
	if usage.Input > 0 {
		s.Context = usage.Input
	}
	keepsCache := usage.Cached > 0 || !s.CachedUntil.IsZero() // until a hit, the provider may keep none
	s.CachedUntil = time.Time{}
	if keepsCache && r.cacheLife > 0 {
		s.CachedUntil = r.at.Add(r.cacheLife)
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

// recordCut counts a new cut. afterRefusal says that it answers the state's Refusal.
func (c *Conversation) recordCut(cut LastCut, afterRefusal bool) {
	c.editor.ledger.Add(c.name, cut.At, savings.Account{Counts: savings.Counts{Cuts: 1}})
	c.change(func(s *state, counts *Counts) {
		s.LastCut = &cut
		s.touch(cut.At)
		if afterRefusal {
			s.Refusal = refusal{}
		}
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
func (c *Conversation) relyOn(cuts map[*knownCut]bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for cut := range cuts {
		if !cut.lost.Load() && !c.cuts[cut.Ref()] {
			c.cuts[cut.Ref()] = false
		}
	}
}

// current returns the state, after a look at what another proxy may have stored.
func (c *Conversation) current(ctx context.Context) state {
	notSaving := c.syncing.TryLock() // a save takes that look itself
	if notSaving {
		defer c.syncing.Unlock()
		c.load(ctx)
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

func (c *Conversation) load(ctx context.Context) {
	// Without the state the planner counts by estimate. A failing store is reported where its cuts are read.
	data, _ := c.editor.store.State(ctx, c.name)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.state.catchUp(data)
}

// save writes the state to the store, if it has changed, and adds the unsaved counts to the stored ones.
func (c *Conversation) save(ctx context.Context) error {
	c.mu.Lock()
	dirty := c.dirty
	c.mu.Unlock()
	if !dirty {
		return nil
	}
	c.syncing.Lock()
	defer c.syncing.Unlock()
	s, added, cuts := c.beginSave()

	ids := make([]int64, len(cuts))
	for i, cut := range cuts {
		ids[i] = cut.ID
	}
	var written []byte
	err := c.editor.store.ChangeState(ctx, c.name, s.Updated, func(stored []byte) (_ []byte, err error) {
		next := s
		next.catchUp(stored)
		next.add(added)
		written, err = json.Marshal(next)
		return written, err
	}, ids...)

	c.mu.Lock()
	defer c.mu.Unlock()
	c.saving = Counts{}
	if err != nil {
		c.unsaved.add(added)
		c.dirty = true
		return err
	}
	c.state.catchUp(written)
	for _, cut := range cuts {
		c.cuts[cut] = true
	}
	return nil
}

// beginSave returns what there is to save: the state, the counts to add, and the cuts that the store has not been told of.
func (c *Conversation) beginSave() (s state, added Counts, cuts []archive.CutRef) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.saving = c.unsaved
	c.unsaved = Counts{}
	c.dirty = false
	for cut, told := range c.cuts {
		if !told {
			cuts = append(cuts, cut)
		}
	}
	return c.state, c.saving, cuts
}
