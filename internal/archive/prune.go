package archive

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// ConversationLife is how long after its last use a conversation whose session file is gone keeps its cuts.
const ConversationLife = 90 * 24 * time.Hour

// Retention says what Prune may remove.
type Retention struct {
	Now time.Time
	// Before lets every snapshot go that was last archived before it. If it is
	// zero, a snapshot goes only when a later state holds all of its bytes.
	Before time.Time
	// Exists reports whether the session with this id is still on disk. path is where it was written, if that is known.
	Exists func(id, path string) bool
}

// Prunable is what Prune would remove. It changes nothing.
func (a *Archive) Prunable(ctx context.Context, keep Retention) (*Removal, error) {
	v, err := a.inventory(ctx)
	if err != nil {
		return nil, err
	}
	return keep.choose(v), nil
}

// Prune removes old snapshots, the cuts of conversations that ended, and what interrupted writes left.
// It keeps every snapshot that a surviving copy's markers point into.
func (a *Archive) Prune(ctx context.Context, keep Retention) (*Removal, error) {
	var r *Removal
	choose := func(v *inventory) *Removal {
		chosen := keep.choose(v)
		r = cmp.Or(r, chosen) // a second sweep only finishes the first
		return chosen
	}
	err := a.remove(ctx, choose)
	if isOutOfRoom(err) {
		err = a.usingReserve().remove(ctx, choose)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (keep Retention) choose(v *inventory) *Removal {
	r := newRemoval()
	r.exists = keep.Exists
	for _, c := range v.conversations {
		if keep.Now.Sub(c.used) > ConversationLife && !keep.Exists(c.Session, "") {
			r.conversations[c.key()] = c.used
		}
	}
	staying := map[string]bool{}
	// newer holds, for each session, its snapshots that stay so far. The newest come first.
	newer := map[string][]*Snapshot{}
	for i := range v.snapshots {
		s := &v.snapshots[i]
		later := newer[s.Lineage()]
		successor := slices.IndexFunc(later, func(l *Snapshot) bool { return v.supersedes(l, &s.Snapshot) })
		switch {
		case s.damage != nil:
			staying[s.ID] = true
		case successor >= 0:
			r.successors[s.Doc.Hash] = later[successor].Doc.Hash
		case !s.Added.Before(keep.Before):
			staying[s.ID] = true
			newer[s.Lineage()] = append(later, &s.Snapshot)
		}
	}
	keep.pin(v, staying)
	for _, s := range v.snapshots {
		if !staying[s.ID] {
			r.Snapshots = append(r.Snapshots, s.Snapshot)
		}
	}
	r.complete(v)
	return r
}

// pin adds to staying the snapshot of each copy that is on disk or is itself in a snapshot
// that stays. A copy of a copy still holds the first one's markers, so this repeats.
func (keep Retention) pin(v *inventory, staying map[string]bool) {
	for _, c := range v.copies {
		if keep.Exists(c.ID, c.Path) {
			staying[c.Snapshot] = true
		}
	}
	for grew := true; grew; {
		grew = false
		archived := map[string]bool{}
		for _, s := range v.snapshots {
			archived[s.Session] = archived[s.Session] || staying[s.ID]
		}
		for _, c := range v.copies {
			if archived[c.ID] && !staying[c.Snapshot] {
				staying[c.Snapshot] = true
				grew = true
			}
		}
	}
}
