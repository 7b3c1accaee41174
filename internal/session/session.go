package session

import (
	"errors"
	"fmt"
	"os"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/devin"
	"github.com/gobstopper/gobstopper/internal/progress"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Session is an open, indexed session. Close it.
type Session struct {
	*engine.Transcript
	Path string
	// Live and Copied are what only the archive knows. They are zero until package archived fills them in.
	Live   LiveCuts
	Copied Copied

	client client
	// files holds the session's own file, then those of the sessions that it inherits from.
	files []*file
}

// Open reads the session. An error names its file and the cause.
func (h Homes) Open(entry Entry, options transcript.Options) (*Session, error) {
	s := &Session{Path: entry.Path}
	if err := s.load(h, options); err != nil {
		s.Close()
		return nil, fmt.Errorf("%s: %w", entry.Path, err)
	}
	return s, nil
}

func (s *Session) load(h Homes, options transcript.Options) error {
	f, c, err := h.open(s.Path)
	if err != nil {
		return err
	}
	s.files = append(s.files, f)
	s.client = c
	count := progress.Begin(f.doc.Size, progress.Bytes)
	s.Transcript, err = engine.Load(c.format(), transcript.Doc{ReaderAt: count.Counting(f.doc), Size: f.doc.Size}, options)
	count.End()
	if err != nil {
		return err
	}
	s.Doc = f.doc
	s.Findings = append(s.Findings, f.findings...)
	if s.Meta.Base == nil {
		return nil
	}
	return s.flatten(h, options)
}

// open opens a file, or a session in Devin's store, and says whose it is.
func (h Homes) open(path string) (f *file, c client, err error) {
	if store, id, ok := inStore(path); ok {
		f, err = h.devin().open(store, id)
	} else {
		f, err = openFile(path)
	}
	if err != nil {
		return nil, nil, err
	}
	c, err = h.recognise(f)
	if err != nil {
		f.close()
		return nil, nil, err
	}
	return f, c, nil
}

func (h Homes) recognise(f *file) (client, error) {
	switch {
	case devin.IsRows(f.doc):
		err := f.export()
		return h.devin(), err
	case devin.IsStore(f.doc):
		return nil, errors.New("a database, not a session: for one in Devin's store give its id, or this path followed by #ID")
	}
	for _, c := range h.clients() {
		if ours, err := c.format().Recognises(f.doc); ours || err != nil {
			return c, err
		}
	}
	return nil, errors.New("not a session: it does not start with the UTF-8 JSON records of Claude Code or Codex, and is not ATIF")
}

// Close releases the session's files.
func (s *Session) Close() {
	for _, f := range s.files {
		f.close()
	}
}

// Client names the program that wrote the session.
func (s *Session) Client() string { return s.client.name() }

// Running reports whether a client appears to have the session open.
func (s *Session) Running() bool { return s.client.running(s) }

// Warnings is what to tell someone who is about to act on the session.
func (s *Session) Warnings() []string {
	notices := []string{}
	for _, finding := range s.Findings {
		notices = append(notices, string(finding.Level)+": "+finding.String())
	}
	if s.Running() {
		notices = append(notices, "warning: the session appears to be running; what it does from now on will not be in a copy")
	}
	return notices
}

// Dir is the directory in which the session last ran, or "" if it is unknown or not on this machine.
func (s *Session) Dir() string {
	for _, dir := range []string{s.client.movedTo(s.Doc), s.Meta.Dir} {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			return dir
		}
	}
	return ""
}

// Resume is the command that opens this very session, or nil if there is none.
func (s *Session) Resume() []string { return s.resume(s.Meta.ID, s.Path) }

func (s *Session) resume(id, path string) []string {
	if s.Meta.Subagent {
		return nil
	}
	return s.client.resume(s, id, path)
}

// Compact is the command with which the client compacts the session itself, and what to type once it runs, if anything.
func (s *Session) Compact() (argv []string, then string) { return s.client.compact(s) }

// Snapshot describes the session as it is now, for the archive.
func (s *Session) Snapshot() (transcript.Snapshot, error) {
	side, err := s.client.sideFiles(s.Path)
	return transcript.Snapshot{
		Client: s.Client(), Format: s.Format.Name(), Meta: s.Meta, Path: s.Path, Side: side, Results: s.elidable(),
		Source: s.files[0].source.lastReading(), Doc: s.Doc, Derived: len(s.files) > 1 || s.files[0].derived(),
	}, err
}

// Unchanged fails if bytes that were read have since been rewritten or removed. Growth is no change.
func (s *Session) Unchanged() error {
	for _, f := range s.files {
		if err := f.source.unchanged(); err != nil {
			return err
		}
	}
	return nil
}
