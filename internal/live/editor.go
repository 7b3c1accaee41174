// Package live edits a conversation while it is going on, one request after another.
//
// A client keeps its own history whole and sends all of it with every request. So the edits must be made again each
// time, and to the byte, or the provider's cache is lost. For each request the editor
//
//  1. finds the cuts that were made on its history's way, and puts their edits back (position.go, cutindex.go, recall.go),
//  2. asks the planner whether now is the time for a new cut (decide.go),
//  3. leaves out the thinking that the edits make invalid (thinking.go),
//  4. stores what is new before the request leaves (edit.go),
//
// and afterwards takes the provider's usage into the conversation's state and account (conversation.go, account.go),
// or takes back an edit that the provider refused (takeback.go).
//
// The package knows no HTTP. The proxy calls [Conversation.Edit] with the archive as the store. Its shadow mode and
// replay go through the same steps with a [MemoryStore], and write no request: see [DryRun].
package live

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/savings"
)

// Options say how an editor behaves.
type Options struct {
	// Store holds the cuts. While it can't be written, no new cut is made.
	Store Store
	// Shadow measures the cuts that would be made, and makes none.
	Shadow bool
	// Log is told what was done, and Notice what could not be. Neither gets any content, and either may be nil.
	Log, Notice func(text string)
}

// Totals count what one editor has done.
type Totals struct {
	// Cuts counts the new cuts, and Elided the outputs that were sent as markers, of new and earlier cuts alike.
	Cuts, Elided int
	// WouldElide counts the outputs that shadow mode would have elided.
	WouldElide int
}

// Editor edits any number of conversations. It is safe for concurrent use.
type Editor struct {
	options       Options
	store         Store
	index         *cutIndex
	conversations *conversationCache
	ledger        savings.Ledger
	// shadow makes, in memory, the cuts that shadow mode measures. It is nil in any other mode.
	shadow *Editor

	// editing has a lock for each first byte of a position. It is held while a request there is edited, so that two do not make the same cut.
	editing [256]sync.Mutex

	cuts, elided, wouldElide atomic.Int64
}

// NewEditor returns an editor. Run [Editor.KeepSaved] beside it to have the conversations' accounts stored.
func NewEditor(options Options) *Editor {
	e := &Editor{options: options, store: options.Store, index: newCutIndex(options.Store), conversations: newConversationCache()}
	if options.Shadow {
		e.shadow = NewEditor(Options{Store: new(MemoryStore), Notice: options.Notice})
		e.shadow.index.base = e.index
	}
	return e
}

// Open returns the conversation that a request belongs to. Close it once the request has been answered.
func (e *Editor) Open(from Caller, t *engine.Transcript) *Conversation {
	name := archive.Conversation{Client: from.Client, Session: from.sessionOf(t), Dir: t.Meta.Dir}
	return e.conversations.acquire(name, e.newConversation)
}

// KeepSaved stores the conversations' accounts as they change, off the path of any request.
// Once ctx is done it stores them a last time, and returns.
func (e *Editor) KeepSaved(ctx context.Context) {
	e.conversations.keepSaved(ctx, e.saveAll, func(err error) { e.notice("The conversations' counts could not be saved: %v", err) })
}

func (e *Editor) saveAll(ctx context.Context) (err error) {
	defer CatchFault(&err)
	err = e.ledger.Save(ctx, e.store)
	for _, c := range e.conversations.all() {
		err = cmp.Or(err, c.save(ctx))
	}
	return err
}

// Totals returns the counts so far.
func (e *Editor) Totals() Totals {
	return Totals{Cuts: int(e.cuts.Load()), Elided: int(e.elided.Load()), WouldElide: int(e.wouldElide.Load())}
}

func (e *Editor) notice(format string, args ...any) {
	if e.options.Notice != nil {
		e.options.Notice(fmt.Sprintf(format, args...))
	}
}
