package session

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/format/atif"
	"github.com/gobstopper/gobstopper/internal/format/devin"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// DevinReader reads Devin's store, the SQLite database at path.
type DevinReader interface {
	// Sessions gives the id, title, directory and last activity of each session.
	Sessions(path string) ([]transcript.Meta, error)
	// Rows writes the rows file of one session.
	Rows(w io.Writer, path, id string) error
}

// atifClient stands for any agent that exports ATIF. It has no folder, and resumes nothing.
type atifClient struct{}

func (atifClient) name() string                                    { return "atif" }
func (atifClient) format() recogniser                              { return atif.Format{} }
func (atifClient) find() ([]Entry, error)                          { return nil, nil }
func (atifClient) sideFiles(string) ([]transcript.SideFile, error) { return nil, nil }
func (atifClient) movedTo(transcript.Doc) string                   { return "" }
func (atifClient) running(*Session) bool                           { return false }
func (atifClient) register(transcript.Copy) error                  { return nil }
func (atifClient) resume(*Session, string, string) []string        { return nil }
func (atifClient) compact(*Session) ([]string, string)             { return nil, "" }

func (atifClient) place(*Session, time.Time) (id, path string, err error) {
	return uuid.NewString(), "", nil
}

// devinClient's sessions are rows of one store. Each is read as its export to ATIF.
type devinClient struct {
	atifClient
	store  string
	reader DevinReader
}

func (h Homes) devin() devinClient {
	data, _ := fileio.DataHome() // with no home, the folder is looked for in the current one
	dir := cmp.Or(h.Devin, os.Getenv("DEVIN_DATA_DIR"), filepath.Join(data, "devin", "cli"))
	return devinClient{store: fileio.Absolute(filepath.Join(dir, "sessions.db")), reader: h.DevinReader}
}

func (devinClient) name() string { return "devin" }

func (c devinClient) find() ([]Entry, error) {
	if _, err := os.Stat(c.store); c.reader == nil || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	found, err := c.reader.Sessions(c.store)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.store, err)
	}
	entries := make([]Entry, len(found))
	for i, meta := range found {
		entries[i] = Entry{Client: c.name(), ID: meta.ID, Path: c.store + "#" + meta.ID, Modified: meta.Updated, listed: &found[i]}
	}
	return entries, nil
}

// inStore splits the path of a session in a store, STORE#ID. Both parts may hold "#" too.
func inStore(path string) (store, id string, ok bool) {
	for at := len(path); at > 0; at = strings.LastIndexByte(path[:at], '#') {
		if info, err := os.Stat(path[:at]); err == nil {
			return path[:at], strings.TrimPrefix(path[at:], "#"), at < len(path) && info.Mode().IsRegular()
		}
	}
	return "", "", false
}

// open copies a session's rows out of the store, so that Devin's transaction log is not held up while they are used.
func (c devinClient) open(store, id string) (*file, error) {
	if c.reader == nil {
		return nil, errors.New("only the gobstopper command reads Devin's store; use the file that `devin --export FILE` writes")
	}
	f := new(file)
	rows, err := f.spool(func(w io.Writer) error { return c.reader.Rows(w, fileio.Absolute(store), id) })
	if err != nil {
		f.close()
		return nil, err
	}
	f.source = &checksummedFile{file: f.spooled[0], size: rows.Size}
	f.doc = f.source.doc()
	return f, nil
}

// export makes the document of a rows file its live chain, as ATIF.
func (f *file) export() (err error) {
	rows := f.doc
	f.doc, err = f.spool(func(w io.Writer) (err error) {
		f.findings, err = devin.Export(w, rows)
		return err
	})
	return err
}

// ExportOnly says why no copy of the session can be resumed, if it is of a client whose copies are ATIF, and is otherwise "".
func (s *Session) ExportOnly() string {
	switch s.client.(type) {
	case devinClient:
		return "a copy of a Devin session is an ATIF file, which Devin can't resume"
	case atifClient:
		return "no client resumes an ATIF file or a copy of one"
	}
	return ""
}
