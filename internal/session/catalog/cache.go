package catalog

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/gobstopper/gobstopper/internal/session"
)

// CachePath is where summaries are kept between listings, or "" if the user has no folder for caches.
// The file holds sessions' titles and directories. It may be deleted at any time.
func CachePath() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "gobstopper", "sessions.cache")
}

// cacheKey names a session as it was at one time.
type cacheKey struct {
	Path, ID       string
	Size, Modified int64
}

func keyOf(e session.Entry) cacheKey { return cacheKey{e.Path, e.ID, e.Size, e.Modified.UnixNano()} }

// cache is only a cache: what can't be loaded is read again, and what can't be saved is lost.
type cache struct {
	path  string
	known map[cacheKey]cacheEntry
}

const digestLen = 16

func digest[T string | []byte](data T) string {
	sum := sha256.Sum256([]byte(data))
	return fmt.Sprintf("%x", sum[:digestLen/2])
}

// checksum starts the file. It ties the body to the very program that wrote it, as another may count or plan otherwise.
func checksum(body []byte) []byte {
	build := ""
	if path, err := os.Executable(); err == nil {
		if info, err := os.Stat(path); err == nil {
			build = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
		}
	}
	return []byte(digest(build + digest(body)))
}

func loadCache(path string) *cache {
	c := &cache{path: path}
	data, err := os.ReadFile(path)
	if err != nil || len(data) < digestLen {
		return c
	}
	body := data[digestLen:]
	if !bytes.HasPrefix(data, checksum(body)) {
		return c
	}
	if err := gob.NewDecoder(bytes.NewReader(body)).Decode(&c.known); err != nil {
		c.known = nil
	}
	return c
}

// rows pairs the entries with what is known of them.
func (c *cache) rows(entries []session.Entry) []*row {
	rows := make([]*row, len(entries))
	for i, entry := range entries {
		// A store gives no size, and its time in whole seconds or not at all, so a second save can look like the first.
		recent := entry.Modified.Unix() <= 0 || time.Since(entry.Modified) < time.Minute
		rows[i] = &row{Entry: entry, uncacheable: entry.InStore() && recent}
		if !rows[i].uncacheable {
			rows[i].cacheEntry = c.known[keyOf(entry)]
		}
	}
	return rows
}

// Forget takes the sessions for which is holds out of the cache at path. A cache that this program can't read goes whole.
func Forget(path string, is func(id, path string) bool) error {
	c := loadCache(path)
	maps.DeleteFunc(c.known, func(s cacheKey, _ cacheEntry) bool { return is(s.ID, s.Path) })
	if len(c.known) > 0 {
		return c.write(c.known)
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return err
	}
	return nil
}

// save replaces the cache by what the rows know, so that sessions that are gone leave it.
func (c *cache) save(rows []*row) {
	known := make(map[cacheKey]cacheEntry, len(rows))
	for _, r := range rows {
		if r.Peeked && !r.uncacheable {
			known[keyOf(r.Entry)] = r.cacheEntry
		}
	}
	switch {
	case c.path == "":
	case len(known) == 0:
		_ = os.Remove(c.path)
	case len(known) != len(c.known) || slices.ContainsFunc(rows, func(r *row) bool { return r.dirty && !r.uncacheable }):
		_ = c.write(known)
	}
}

// write needs no lock and no temporary file: what a crash or two writers leave fails its checksum.
func (c *cache) write(known map[cacheKey]cacheEntry) error {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(known); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(c.path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(c.path, append(checksum(body.Bytes()), body.Bytes()...), 0o600)
}
