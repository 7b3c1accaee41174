package session

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Homes are the clients' folders. An empty field means the one that the client would use.
type Homes struct {
	Claude, Codex, Devin string
	// DevinReader links SQLite, so the caller supplies it. Without one, Devin's store is not read.
	DevinReader DevinReader

	// listings is set by [Homes.Remembering].
	listings *listings
}

// recogniser is a format that can tell its own files.
type recogniser interface {
	transcript.Format
	Recognises(doc transcript.Doc) (bool, error)
}

// client is what is known about one program, beyond the format of its files.
type client interface {
	name() string
	format() recogniser
	// find lists the client's sessions without opening them.
	find() ([]Entry, error)
	// movedTo is the directory that the end of a session's file names as its own, or "".
	movedTo(doc transcript.Doc) string
	sideFiles(path string) ([]transcript.SideFile, error)
	running(s *Session) bool
	// place returns a fresh id for a copy, and the path at which the client will find it, or "" if it would find none.
	place(s *Session, now time.Time) (id, path string, err error)
	// register tells the client about a copy that was published at that path.
	register(c transcript.Copy) error
	// resume is the command that opens the session with this id at this path, or nil if there is none.
	resume(s *Session, id, path string) []string
	// compact is the command with which the client compacts the session itself, and what to type once it runs.
	compact(s *Session) (argv []string, then string)
}

func (h Homes) clients() []client {
	return []client{
		atifClient{}, // first, since it alone can tell its files without reading a line whole
		claudeClient{locate(h.Claude, "CLAUDE_CONFIG_DIR", ".claude")},
		h.codex(),
		h.devin(),
	}
}

// FormatNamed returns the format of saved sessions that has this name, or nil.
func FormatNamed(name string) transcript.Format {
	for _, c := range (Homes{}).clients() {
		if c.format().Name() == name {
			return c.format()
		}
	}
	return nil
}

// home is a client's folder.
type home struct {
	dir string
	// prefix goes before a command so that it uses this folder, where it would not by itself.
	prefix []string
}

func locate(chosen, variable, standard string) home {
	user, _ := os.UserHomeDir() // with no home, the folder is looked for in the current one
	usual := fileio.Absolute(cmp.Or(os.Getenv(variable), filepath.Join(user, standard)))
	if chosen == "" || fileio.Absolute(chosen) == usual {
		return home{dir: usual}
	}
	return home{fileio.Absolute(chosen), []string{"env", variable + "=" + fileio.Absolute(chosen)}}
}

// holds reports whether path is somewhere under the home's folder sub.
func (h home) holds(sub, path string) bool {
	return IsWithin(path, filepath.Join(h.dir, sub))
}

func (h home) command(argv ...string) []string {
	return slices.Concat(h.prefix, argv)
}
