package archive

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/gobstopper/gobstopper/internal/protocol"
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

// Forget removes every snapshot and cut of a session, whatever points at them, and overwrites every trace of them in the file.
// The outputs that go with them are [ErrErased] from then on. The session is barred, and so are those outputs as the results
// of its calls. The calls of its cuts are known, and results gives those of its snapshots.
func (a *Archive) Forget(ctx context.Context, session Session, results ...CutResult) (Forgotten, error) {
	protocol.Step("archive.Forget")
	if err := a.writeUnheld(ctx, func(tx *sql.Tx) error { return insertBar(tx, SessionBar(session)) }); err != nil {
		return Forgotten{}, err
	}
	var f Forgotten
	err := a.remove(ctx, func(v *inventory) *Removal {
		f = forget(v, session)
		f.noteCalls(results)
		return f.Removal
	})
	if err != nil {
		return Forgotten{}, err
	}
	return f, nil
}

// FinishForget removes what an interrupted Forget left once the session's name was gone, and reports whether there was one.
func (a *Archive) FinishForget(ctx context.Context) (bool, error) {
	unfinished, err := a.isForgetting(ctx)
	if err != nil || !unfinished {
		return false, err
	}
	return true, a.remove(ctx, leftovers)
}

// leftovers chooses only what no record needs.
func leftovers(v *inventory) *Removal {
	r := newRemoval()
	r.complete(v)
	return r
}

func (r *Removal) noteCalls(results []CutResult) {
	for _, result := range results {
		if !slices.Contains(r.calls[result.Hash], result.Call) {
			r.calls[result.Hash] = append(r.calls[result.Hash], result.Call)
		}
	}
}

// The table forgetting has a row from the start of a forget until a sweep, that one or a later, has scrubbed the file.

func (a *Archive) isForgetting(ctx context.Context) (unfinished bool, err error) {
	err = a.queryRow(ctx, `SELECT EXISTS (SELECT 1 FROM forgetting)`, &unfinished)
	return unfinished, err
}

func (s *sweep) noteForgetting(ctx context.Context) error {
	if !s.forgets {
		return nil
	}
	return s.archive.write(ctx, func(tx *sql.Tx) error {
		for _, name := range s.names {
			if err := insertBar(tx, nameBar(name)); err != nil {
				return err
			}
		}
		return insertForgetting(tx)
	})
}

func insertForgetting(tx *sql.Tx) error {
	_, err := tx.Exec(`INSERT INTO forgetting (began) VALUES (?)`, time.Now().UnixMilli())
	return err
}

func (s *sweep) finishForgetting(ctx context.Context) error {
	unfinished, err := s.archive.isForgetting(ctx)
	if err != nil || !unfinished {
		return err
	}
	protocol.Step("archive.finishForgetting")
	if err := s.archive.scrub(ctx); err != nil {
		return fmt.Errorf("the session was deleted, but traces such as its title may remain: %w", err)
	}
	return s.archive.exec(ctx, `DELETE FROM forgetting`)
}

func forget(v *inventory, session Session) Forgotten {
	f := Forgotten{Removal: newRemoval()}
	f.forgets = true
	f.calls = map[Hash][]string{}
	f.names = []string{session.ID}
	var others []Snapshot
	for _, s := range v.snapshots {
		if session.Is(s.Session, s.Path) {
			f.Snapshots = append(f.Snapshots, s.Snapshot)
			f.names = append(append(f.names, s.ID, s.Path), s.Was...)
		} else {
			others = append(others, s.Snapshot)
		}
	}
	for _, c := range v.conversations {
		if session.Is(c.Session, "") {
			f.conversations[c.key()] = c.used
		}
	}
	for _, cut := range v.cuts {
		if cut.damage == nil && session.Is(cut.Conversation.Session, "") {
			f.forgottenCuts[cut.ID] = true
			f.noteCalls(cut.Results)
		}
	}
	for _, c := range v.copies {
		if slices.ContainsFunc(f.Snapshots, func(s Snapshot) bool { return s.ID == c.Snapshot }) {
			f.Copies = append(f.Copies, c)
			f.names = append(f.names, c.ID, c.Path)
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
