package archive

import (
	"crypto/rand"
	"io"
	"os"
	"path/filepath"

	sqlite3 "modernc.org/sqlite/lib"
)

// Even a deletion needs room, for SQLite's journal, and a prune is most wanted when the disk is full.
// So a writer leaves a small file beside the database, which such a prune gives up.

const (
	reserveName = "reserve"
	// largestReserve holds the journal for deleting the largest chunk, and for moving as much from the end of the file.
	largestReserve = 4 * maxChunk
)

func (a *Archive) reservePath() string { return filepath.Join(a.dir, reserveName) }

// keepReserve gives the reserve about a quarter of the database's size, as far as there is room.
func (a *Archive) keepReserve() {
	database, err := os.Stat(a.Path())
	if err != nil {
		return
	}
	file, err := os.OpenFile(a.reservePath(), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }() // nothing reads it
	wanted := min(database.Size()/4, largestReserve)
	size, err := file.Seek(0, io.SeekEnd)
	switch {
	case err != nil:
	case size > wanted:
		_ = file.Truncate(wanted)
	case size < wanted:
		addNoise(file, wanted-size)
	}
}

// addNoise writes bytes that a file system can neither compress nor share between its blocks, as far as there is room.
func addNoise(file *os.File, size int64) {
	const period = 128<<10 + 1 // no multiple of a block, and longer than what most compress at once
	noise := make([]byte, min(size, period))
	rand.Read(noise)
	for ; size > 0; size -= period {
		if _, err := file.Write(noise[:min(size, period)]); err != nil {
			return
		}
	}
}

// usingReserve gives up the reserve, and returns the archive with transactions as small as they can be.
func (a *Archive) usingReserve() *Archive {
	_ = os.Remove(a.reservePath()) // without one, small transactions may still fit
	view := *a
	view.isCramped = true
	return &view
}

// isOutOfRoom also holds for a quota, which SQLite reports as a failed write.
func isOutOfRoom(err error) bool {
	code := sqliteCode(err)
	return code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR_WRITE || code&0xff == sqlite3.SQLITE_CANTOPEN
}
