package archive

import (
	"context"
	"database/sql"
	"fmt"
)

// The table erased has the hash of each output that Forget removed, so that it can be told from one that was lost.

// erasedError is both ErrErased and ErrNotFound.
type erasedError struct{}

func (erasedError) Error() string        { return "erased with `gobstopper archive forget`" }
func (erasedError) Is(target error) bool { return target == ErrNotFound }

// whyMissing is the error for a ref whose range of hashes has no output.
func (a *Archive) whyMissing(ctx context.Context, ref string, low, high Hash) error {
	if a.format >= formatWithErased {
		erased, err := collect(ctx, a, scanOne[Hash], `SELECT hash FROM erased WHERE hash BETWEEN ? AND ? LIMIT 1`, low[:], high[:])
		if err != nil {
			return err
		}
		if len(erased) > 0 {
			return fmt.Errorf("output %s was %w", ref, ErrErased)
		}
	}
	return fmt.Errorf("output %s is %w", ref, ErrNotFound)
}

// refuseErased fails with [ErrErased] if one of these outputs was erased.
func refuseErased(tx *sql.Tx, results []CutResult) error {
	for _, r := range results {
		var erased bool
		if err := tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM erased WHERE hash = ?)`, r.Hash[:]).Scan(&erased); err != nil {
			return err
		}
		if erased {
			return fmt.Errorf("output %s: %w", r.Hash, ErrErased)
		}
	}
	return nil
}

func (a *Archive) anyErased(ctx context.Context) (found bool, err error) {
	err = a.queryRow(ctx, `SELECT EXISTS (SELECT 1 FROM erased)`, &found)
	return found, err
}

// erasedOutputs lists the outputs that a forget leaves in no file.
func (s *sweep) erasedOutputs() []Hash {
	if !s.forgets {
		return nil
	}
	skip := map[Hash]bool{}
	for _, o := range s.outputs {
		if !s.files[o.file] {
			skip[o.hash] = true
		}
	}
	var erased []Hash
	for _, o := range s.outputs {
		if !skip[o.hash] {
			erased = append(erased, o.hash)
			skip[o.hash] = true
		}
	}
	return erased
}

func markErased(tx *sql.Tx, output Hash) error {
	_, err := tx.Exec(`INSERT OR IGNORE INTO erased (hash) VALUES (?)`, output[:])
	return err
}

func unmarkIfStored(tx *sql.Tx, output Hash) error {
	_, err := tx.Exec(`DELETE FROM erased WHERE hash = ?1 AND EXISTS (SELECT 1 FROM outputs WHERE hash = ?1)`, output[:])
	return err
}
