package archive

import (
	"slices"
	"testing"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

func TestAStampFindsItsSnapshotAndRenewingMakesItTheLast(t *testing.T) {
	a, ctx := openAt(t, t.TempDir()), t.Context()
	in := newSample("stamped", 1000).added()
	in.Stamp = transcript.Stamp{1}
	id := sure(a.Keep(ctx, in))
	other := sure(a.Keep(ctx, newSample("unstamped", 1000).added()))
	stamped := sure(a.Stamped(ctx))
	found := stamped[in.Stamp]
	if len(stamped) != 1 || found.ID != id {
		t.Fatalf("the stamped snapshots are %v", stamped)
	}

	stages := sure(a.planSweep(ctx, everythingOld().choose)).stages()
	noError(t, a.Renew(ctx, []*Snapshot{&found}))
	if order := ids(sure(a.Snapshots(ctx))); !slices.Equal(order, []string{id, other}) {
		t.Errorf("the order is %v", order)
	}
	for _, stage := range stages {
		noError(t, stage(ctx))
	}
	if left := ids(sure(a.Snapshots(ctx))); !slices.Equal(left, []string{id}) {
		t.Errorf("a prune that began before leaves %v", left)
	}

	sure(a.Forget(ctx, Session{ID: "stamped"}))
	if left := sure(allStamps.collect(ctx, a)); len(left) > 0 {
		t.Errorf("%d stamps outlive their snapshots", len(left))
	}
}
