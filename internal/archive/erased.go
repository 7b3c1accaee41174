package archive

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"

	"github.com/gobstopper/gobstopper/internal/fileio"
)

// The table erased has the hash of each output that was erased, so that it can be told from one that was lost.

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

// markErased also bars the results that were that output, and what a copy's markers quote of it.
func (s *sweep) markErased(tx *sql.Tx, output Hash) error {
	for _, call := range s.calls[output] {
		if err := insertBar(tx, resultBar(call, output)); err != nil {
			return err
		}
	}
	if err := insertBar(tx, MarkerBar(output.String())); err != nil {
		return err
	}
	return insertErased(tx, output)
}

func insertErased(tx *sql.Tx, hash Hash) error {
	_, err := tx.Exec(`INSERT OR IGNORE INTO erased (hash) VALUES (?)`, hash[:])
	return err
}

// nameBar records an id or a path by which an erased session was known. It bars nothing, and only explains an error.
func nameBar(name string) Bar { return newBar("name", name) }

// whyUnknown is the error for a name that stands for no session in the archive.
func (a *Archive) whyUnknown(ctx context.Context, name string, notFound error) error {
	if a.format < formatWithBars {
		return notFound
	}
	erased, err := a.isBarred(ctx, []Bar{nameBar(name), nameBar(fileio.Absolute(name))})
	if err != nil || !erased {
		return cmp.Or(err, notFound)
	}
	return fmt.Errorf("the session behind %s was %w", name, ErrErased)
}

func unmarkIfStored(tx *sql.Tx, output Hash) error {
	_, err := tx.Exec(`DELETE FROM erased WHERE hash = ?1 AND EXISTS (SELECT 1 FROM outputs WHERE hash = ?1)`, output[:])
	return err
}
