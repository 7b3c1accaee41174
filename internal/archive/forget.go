package archive

import (
	"context"
	"fmt"
	"slices"
)

// Forgotten is what Forget removed, and what that leaves behind.
type Forgotten struct {
	*Removal
	// Copies were made from the session. Their markers no longer resolve.
	Copies []Copy
	// Related are snapshots that stay and are known to repeat some of the session: those of
	// its copies, of the session that it is a copy of, and any that share a chunk with it.
	Related []Snapshot
}

// Forget removes every snapshot and cut of a session, whatever points at them. What it deletes is
// overwritten, and the database is then rebuilt so that no page keeps a trace of it.
func (a *Archive) Forget(ctx context.Context, session Session) (Forgotten, error) {
	var f Forgotten
	_, err := a.remove(ctx, func(v *inventory) *Removal {
		f = forget(v, session)
		return f.Removal
	})
	if err != nil {
		return Forgotten{}, err
	}
	if err := a.exec(ctx, `VACUUM`); err != nil {
		return Forgotten{}, fmt.Errorf("the session was deleted, but the database could not be rebuilt, so traces such as its title may remain: %w", err)
	}
	return f, nil
}

func forget(v *inventory, session Session) Forgotten {
	f := Forgotten{Removal: newRemoval()}
	var others []Snapshot
	for _, s := range v.snapshots {
		if session.Is(s.Session, s.Path) {
			f.Snapshots = append(f.Snapshots, s.Snapshot)
		} else {
			others = append(others, s.Snapshot)
		}
	}
	for _, c := range v.conversations {
		if session.Is(c.Session, "") {
			f.conversations[c.key()] = true
		}
	}
	for _, cut := range v.cuts {
		if cut.damage == nil && session.Is(cut.Conversation.Session, "") {
			f.cuts[cut.ID] = true
		}
	}
	for _, c := range v.copies {
		if slices.ContainsFunc(f.Snapshots, func(s Snapshot) bool { return s.ID == c.Snapshot }) {
			f.Copies = append(f.Copies, c)
		}
	}
	f.complete(v)
	f.Related = v.related(others, session, &f)
	return f
}

// related returns the candidates that repeat some of what is forgotten.
func (v *inventory) related(candidates []Snapshot, session Session, f *Forgotten) []Snapshot {
	forgotten := map[chunk]bool{}
	for _, s := range f.Snapshots {
		for _, c := range v.chunksIn(&s) {
			forgotten[c] = true
		}
	}
	return slices.DeleteFunc(candidates, func(s Snapshot) bool {
		isCopy := slices.ContainsFunc(f.Copies, func(c Copy) bool { return c.ID == s.Session })
		isSource := slices.ContainsFunc(v.copies, func(c Copy) bool { return c.Snapshot == s.ID && session.Is(c.ID, c.Path) })
		sharesChunk := slices.ContainsFunc(v.chunksIn(&s), func(c chunk) bool { return forgotten[c] })
		return !isCopy && !isSource && !sharesChunk
	})
}

func (v *inventory) chunksIn(s *Snapshot) (all chunkList) {
	for _, file := range s.Files() {
		all = append(all, v.files[file.Hash].chunks...)
	}
	return all
}
