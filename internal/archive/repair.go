package archive

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/internal/platform"
)

const (
	// draftName is the folder in which Repair builds the new database.
	draftName = "repair.tmp"
	// asideMark is in the name of each file that Repair has set aside.
	asideMark = ".damaged-"
	// journalSuffix makes the name of a database's rollback journal.
	journalSuffix = "-journal"
)

// Repaired is what Repair did, and what the archive holds afterwards.
type Repaired struct {
	// SetAside lists the new paths of the damaged files.
	SetAside []string
	// Rebuilt is set if the database was among them.
	Rebuilt bool
	Losses
	// Report is a check of the archive as it now is. Its problems are what survives only in part.
	Report
}

// Repair mends the archive in dir. A lock file that holds junk is replaced by an empty one. A database whose structure is
// damaged is replaced by a new one with every row that can still be read. What is replaced is kept under another name.
// The replacement is one step, so a kill leaves either the old database or the new one. A sound archive is not changed.
func Repair(ctx context.Context, dir string) (Repaired, error) {
	var r Repaired
	for _, name := range []string{lockName, upkeepName} {
		if err := r.mendLockFile(dir, name); err != nil {
			return r, err
		}
	}
	corrupt, err := isCorruptDatabase(ctx, dir)
	if err != nil {
		return r, err
	}
	if corrupt {
		if err := r.rebuild(ctx, dir); err != nil {
			return r, err
		}
	}
	if r.Report, err = checkDir(ctx, dir); err != nil {
		return r, err
	}
	if len(r.Problems) > 0 && !r.Rebuilt {
		return r, dropStamps(ctx, dir)
	}
	return r, nil
}

func (r *Repaired) mendLockFile(dir, name string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	lock, err := openLockFile(dir, name)
	if err != nil {
		return err
	}
	release, lockErr := lock.try(sharedLock, "")
	if lockErr == nil {
		release()
	}
	if err := lock.db.Close(); err != nil || !errors.Is(lockErr, errBadLockFile) {
		return err
	}
	aside := freeAsidePath(lock.path)
	if err := os.Rename(lock.path, aside); err != nil {
		return err
	}
	r.SetAside = append(r.SetAside, aside)
	return createEmpty(lock.path)
}

func isCorruptDatabase(ctx context.Context, dir string) (bool, error) {
	a, err := OpenReadOnlyContext(ctx, dir)
	if err != nil {
		return isCorruptOrElse(err)
	}
	defer func() { _ = a.Close() }()
	faults, err := a.structuralFaults(ctx)
	if errors.Is(err, errKeptChanging) {
		return false, fmt.Errorf("%w; stop the proxies and try again", err)
	}
	if err != nil {
		return isCorruptOrElse(err)
	}
	return len(faults) > 0, nil
}

func isCorruptOrElse(err error) (bool, error) {
	if errors.Is(err, ErrDamaged) {
		return true, nil
	}
	return false, err
}

func checkDir(ctx context.Context, dir string) (Report, error) {
	a, err := OpenReadOnlyContext(ctx, dir)
	if err != nil {
		return Report{}, err
	}
	defer func() { _ = a.Close() }()
	return a.Check(ctx)
}

// dropStamps has every session read again when it is next added, which mends its damaged chunks.
func dropStamps(ctx context.Context, dir string) error {
	a, err := OpenContext(ctx, dir)
	if err != nil {
		return err
	}
	return errors.Join(a.exec(ctx, `DELETE FROM stamps`), a.Close())
}

// errWritten reports that the damaged database was written to after it was read.
var errWritten = errors.New("another process wrote to the database meanwhile; stop the proxies and try again")

// rebuild reads the damaged database without a lock, since proxies may still be able to use part of it.
func (r *Repaired) rebuild(ctx context.Context, dir string) error {
	if err := create(dir); err != nil {
		return err
	}
	old, err := open(ctx, dir, "_txlock=exclusive", func(*Archive, context.Context) error { return nil })
	if err != nil {
		return err
	}
	defer func() { _ = old.Close() }()
	release, err := old.lockUpkeep(ctx)
	if err != nil {
		return err
	}
	defer release()
	if corrupt, err := isCorruptDatabase(ctx, dir); err != nil || !corrupt { // another repair may have been first
		return err
	}
	for range unlockedTries {
		err = r.rebuildOnce(ctx, old)
		if !errors.Is(err, errWritten) {
			break
		}
	}
	return err
}

func (r *Repaired) rebuildOnce(ctx context.Context, old *Archive) error {
	draftDir := filepath.Join(old.dir, draftName)
	if err := os.RemoveAll(draftDir); err != nil { // a repair that was killed may have left it
		return err
	}
	defer func() { _ = os.RemoveAll(draftDir) }()
	before, err := os.Stat(old.Path())
	if err != nil {
		return err
	}
	if r.Losses, err = salvage(ctx, old.Path(), draftDir); err != nil {
		return err
	}
	replace := func() error {
		after, err := os.Stat(old.Path())
		if err != nil {
			return err
		}
		if !after.ModTime().Equal(before.ModTime()) || after.Size() != before.Size() {
			return errWritten
		}
		return r.replace(old.Path(), filepath.Join(draftDir, databaseName))
	}
	return old.retry(ctx, func() error {
		return old.unheld(func() error { return old.whileUnused(replace) })
	})
}

// whileUnused runs work while no transaction is open on a database that may be too damaged to lock. It is one attempt.
func (a *Archive) whileUnused(work func() error) error {
	if platform.Here == platform.Windows { // there no open file can be renamed, which keeps every user out, us included
		return work()
	}
	ran := false
	err := a.transact(func(*sql.Tx) error {
		ran = true
		return work()
	})
	if !ran && isCorrupt(err) { // nobody else can begin a transaction either
		return work()
	}
	return err
}

// replace gives the damaged database a second name, and then its first to the draft.
func (r *Repaired) replace(path, draft string) error {
	aside := freeAsidePath(path)
	if err := os.Link(path, aside); err != nil {
		// Without links, a kill just here leaves no database but the one that was set aside.
		if err := os.Rename(path, aside); err != nil {
			return err
		}
	}
	// SQLite would play a journal that it could not use on the old database back into the new one.
	if err := os.Rename(path+journalSuffix, aside+journalSuffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	r.SetAside = append(r.SetAside, aside)
	r.Rebuilt = true
	return nil
}

func freeAsidePath(path string) string {
	stem := path + asideMark + time.Now().Format("20060102-150405")
	aside := stem
	for n := 2; ; n++ {
		if _, err := os.Lstat(aside); err != nil {
			return aside
		}
		aside = fmt.Sprintf("%s-%d", stem, n)
	}
}

// Leftovers lists the databases that Repair has set aside or, when killed, left unfinished. Forget does not reach them.
func (a *Archive) Leftovers() []string {
	entries, _ := os.ReadDir(a.dir) // the archive itself was just read from there
	var paths []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), databaseName+asideMark) || entry.Name() == draftName {
			paths = append(paths, filepath.Join(a.dir, entry.Name()))
		}
	}
	return paths
}
