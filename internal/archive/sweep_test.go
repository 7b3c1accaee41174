package archive

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// atEachStage runs a test once for each point between the stages of a sweep. setUp fills the archive and says what to remove.
// The stages before the point have run when test is called, and finish runs the rest.
func atEachStage(t *testing.T, setUp func(*testing.T, *Archive) func(*inventory) *Removal, test func(t *testing.T, a *Archive, finish func())) {
	t.Parallel()
	for point, last := 0, 0; point <= last; point++ {
		t.Run(fmt.Sprint("before stage ", point), func(t *testing.T) {
			a := openAt(t, t.TempDir())
			stages := sure(a.planSweep(t.Context(), setUp(t, a))).stages()
			last = len(stages) - 1
			run := func(stages []func(context.Context) error) {
				for _, stage := range stages {
					noError(t, stage(t.Context()))
				}
			}
			run(stages[:point])
			test(t, a, func() { run(stages[point:]) })
			wantWhole(t, a)
		})
	}
}

func addOldCut(t *testing.T, a *Archive, s *sample) {
	sure(a.AddCut(t.Context(), Cut{Conversation: Conversation{Session: s.id}, At: time.Unix(1, 0)}, s.doc(), s.originals))
}

func TestWhatIsStoredAgainDuringAPruneStays(t *testing.T) {
	saved, live := newSample("saved", 5_000), newSample("live", 5_000)
	store := func(t *testing.T, a *Archive) string {
		addOldCut(t, a, live)
		return sure(a.Keep(t.Context(), saved.snapshot()))
	}
	atEachStage(t, func(t *testing.T, a *Archive) func(*inventory) *Removal {
		store(t, a)
		return everythingOld().choose
	}, func(t *testing.T, a *Archive, finish func()) {
		id := store(t, a)
		finish()
		wantSource(t, a, id, saved.data)
		wantOutputs(t, a, saved)
		wantOutputs(t, a, live)
	})
}

func TestWhatComesToBeNeededDuringAPruneStays(t *testing.T) {
	saved, resumed, forked := newSample("saved", 5_000), newSample("resumed", 5_000), newSample("forked", 5_000)
	var id string
	atEachStage(t, func(t *testing.T, a *Archive) func(*inventory) *Removal {
		id = sure(a.Keep(t.Context(), saved.snapshot()))
		addOldCut(t, a, resumed)
		addOldCut(t, a, forked)
		return everythingOld("new copy").choose
	}, func(t *testing.T, a *Archive, finish func()) {
		ctx := t.Context()
		_, gone := a.Snapshot(ctx, id)
		if gone == nil {
			noError(t, a.AddCopy(ctx, Copy{ID: "new copy", Snapshot: id}))
		}
		cuts := sure(a.CutsAfter(ctx, 0))
		if len(cuts) > 0 {
			noError(t, a.ChangeState(ctx, cuts[0].Conversation, time.Now(), to("resumed")))
			noError(t, a.ChangeState(ctx, Conversation{Session: "fork"}, time.Now(), to(""), cuts[1].ID))
		}
		finish()
		if gone == nil {
			wantSource(t, a, id, saved.data)
			wantOutputs(t, a, saved)
		}
		if len(cuts) > 0 {
			wantOutputs(t, a, resumed)
			wantOutputs(t, a, forked)
		}
		if left := sure(a.CutsAfter(ctx, 0)); len(left) != len(cuts) {
			t.Errorf("%d of %d cuts are left", len(left), len(cuts))
		}
	})
}

func TestAnInterruptedPruneLosesNoMarker(t *testing.T) {
	early := newSample("grows", 5_000)
	atEachStage(t, func(t *testing.T, a *Archive) func(*inventory) *Removal {
		sure(a.Keep(t.Context(), early.added()))
		sure(a.Keep(t.Context(), newSample("grows", 50_000).added()))
		return nothingSurvives().choose
	}, func(t *testing.T, a *Archive, _ func()) {
		wantWhole(t, a)
		sure(a.Prune(t.Context(), nothingSurvives()))
		wantOutputs(t, a, early)
		if left := sure(a.Snapshots(t.Context())); len(left) != 1 {
			t.Errorf("%d snapshots are left", len(left))
		}
	})
}

func TestAnInterruptedForgetCanBeRunAgain(t *testing.T) {
	secret := newSample("secret-session", 5_000)
	session := Session{ID: secret.id}
	atEachStage(t, func(t *testing.T, a *Archive) func(*inventory) *Removal {
		sure(a.Keep(t.Context(), secret.added()))
		addOldCut(t, a, secret)
		return func(v *inventory) *Removal { return forget(v, session).Removal }
	}, func(t *testing.T, a *Archive, _ func()) {
		ctx := t.Context()
		wantWhole(t, a)
		if _, err := a.FindSession(ctx, secret.id); err == nil {
			sure(a.Forget(ctx, session))
		} else if !sure(a.FinishForget(ctx)) {
			t.Error("the forget was not known to be unfinished")
		}
		if _, err := a.OutputByHash(ctx, secret.originals[0].Hash); !errors.Is(err, ErrErased) {
			t.Errorf("an output gives %v", err)
		}
		if chunks := sure(allChunks.collect(ctx, a)); len(chunks) > 0 || sure(a.FinishForget(ctx)) {
			t.Errorf("%d chunks are left, or the forget is still unfinished", len(chunks))
		}
	})
}

func TestAWaitingPruneSaysSoAndLetsOthersHold(t *testing.T) {
	t.Parallel()
	a := openAt(t, t.TempDir())
	release := sure(a.Hold(t.Context()))
	ctx := WithWaitNotice(t.Context(), func(awaited string) {
		sure(a.Keep(t.Context(), newSample("meanwhile", 100).snapshot()))
		if !strings.Contains(awaited, lockName) {
			t.Errorf("prune waits for %s", awaited)
		}
		release()
	})
	sure(a.Prune(ctx, nothingSurvives()))
}

// Rows that come in no order move from page to page, and leave copies behind that deleting them does not reach.
func TestForgetLeavesNoCopyOfARowThatMoved(t *testing.T) {
	t.Parallel()
	a, ctx := openAt(t, t.TempDir()), t.Context()
	random := rand.New(rand.NewPCG(5, 6))
	noError(t, a.write(ctx, func(tx *sql.Tx) error {
		for n := range 6000 {
			c := Conversation{Client: fmt.Sprint(random.Int()), Session: "other", Dir: strings.Repeat("d", random.IntN(900))}
			if n%2 == 0 {
				c.Session = "secret-session"
			}
			noError(t, recordUse(tx, c, time.Now(), nil))
		}
		return insertBar(tx, SessionBar(Session{ID: "secret-session"}))
	}))
	traces := func() int { return bytes.Count(sure(os.ReadFile(a.Path())), []byte("secret-session")) }
	stages := sure(a.planSweep(ctx, func(v *inventory) *Removal { return forget(v, Session{ID: "secret-session"}).Removal })).stages()
	for _, stage := range stages[:len(stages)-1] {
		noError(t, stage(ctx))
	}
	if traces() == 0 {
		t.Fatal("deleting alone left no trace, so this tests nothing")
	}
	sure(a.FinishForget(ctx))
	if n := traces(); n > 0 {
		t.Errorf("%d traces are left", n)
	}
	if left := sure(allConversations.collect(ctx, a)); len(left) != 3000 {
		t.Errorf("%d other conversations are left", len(left))
	}
	wantWhole(t, a)
}

func TestAnErasedOutputSaysSoUntilAPersonStoresItAgain(t *testing.T) {
	a, ctx := openAt(t, t.TempDir()), t.Context()
	s := newSample("secret", 30_000)
	shared, own := s.originals[0], s.originals[1]
	sure(a.AddCut(ctx, Cut{Conversation: Conversation{Session: "other"}}, s.doc(), []transcript.Original{shared}))
	byHook, byApply := s.snapshot(), s.added()
	byHook.Originals = nil
	byApply.Originals = s.originals[2:]
	sure(a.Keep(ctx, s.added()))
	for _, byPerson := range []transcript.Snapshot{s.added(), byApply} {
		sure(a.Forget(ctx, Session{ID: s.id}))
		sure(a.OutputByHash(ctx, shared.Hash))
		sure(a.Keep(ctx, byHook))
		_, err := a.Output(ctx, Hash(own.Hash).String())
		if !errors.Is(err, ErrErased) || !errors.Is(err, ErrNotFound) || !strings.Contains(err.Error(), "was erased") {
			t.Errorf("an erased output gives %v", err)
		}
		sure(a.Keep(ctx, byPerson))
		sure(a.OutputByHash(ctx, own.Hash))
		if sure(a.anyErased(ctx)) {
			t.Error("an output that was stored again still counts as erased")
		}
	}
	if _, err := a.Output(ctx, "0000"); errors.Is(err, ErrErased) {
		t.Errorf("an unknown ref gives %v", err)
	}
}

func TestGrowthListsOnlyTheNewResults(t *testing.T) {
	a, ctx := openAt(t, t.TempDir()), t.Context()
	s := newSample("grows", 30_000)
	sure(a.Keep(ctx, s.added()))
	sure(a.Keep(ctx, s.grow(30_000).added()))
	wantOutputs(t, a, s)
	if listed := sure(allOutputs.collect(ctx, a)); len(listed) != len(s.originals) {
		t.Errorf("%d results are listed %d times", len(s.originals), len(listed))
	}
}

func TestAListingGoesOnWhereItsLastBatchEnded(t *testing.T) {
	a, ctx := openAt(t, t.TempDir()), t.Context()
	for _, session := range []string{"b", "a"} {
		noError(t, a.ChangeState(ctx, Conversation{Session: session}, time.Now(), to(""), 2, 1))
	}
	slow := allUses
	slow.scan = func(rows *sql.Rows, u *use) error {
		time.Sleep(readBatchTime)
		return allUses.scan(rows, u)
	}
	if batch, more, _ := slow.batchAfter(ctx, a, nil); len(batch) != 1 || !more {
		t.Errorf("a slow batch has %d rows", len(batch))
	}
	if got := fmt.Sprint(sure(slow.collect(ctx, a))); got != "[{{ a} 1} {{ a} 2} {{ b} 1} {{ b} 2}]" {
		t.Errorf("the rows are %s", got)
	}
}

func TestACutThatIsMadeOnceAForgetsBarIsLiftedOutlastsTheNextPrune(t *testing.T) {
	s := newSample("session", 5_000)
	atEachStage(t, func(t *testing.T, a *Archive) func(*inventory) *Removal {
		addOldCut(t, a, s)
		noError(t, a.write(t.Context(), func(tx *sql.Tx) error { return insertBar(tx, SessionBar(Session{ID: s.id})) }))
		return func(v *inventory) *Removal { return forget(v, Session{ID: s.id}).Removal }
	}, func(t *testing.T, a *Archive, finish func()) {
		sure(a.Keep(t.Context(), s.snapshot()))
		cut, err := a.AddCut(t.Context(), Cut{Conversation: Conversation{Session: s.id}}, s.doc(), s.originals)
		if errors.Is(err, ErrErased) { // its outputs are barred by now, so no marker is sent
			finish()
			return
		}
		noError(t, err)
		finish()
		today := everythingOld()
		today.Now = time.Now()
		sure(a.Prune(t.Context(), today))
		if len(sure(a.CutsByID(t.Context(), []int64{cut.ID}))) != 1 {
			t.Error("the cut is gone")
		}
	})
}
