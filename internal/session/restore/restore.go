// Package restore gets a session back as it was before anything was cut from it.
//
// The archive keeps a snapshot of each session that was compacted. [File] writes a snapshot's
// bytes to a path of the caller's choice. [Session] puts them where the coding client will
// resume them, and never overwrites what is there.
package restore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/progress"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Status says what it took to get a snapshot back.
type Status string

// The outcomes.
const (
	// Restored is the exact original, written anew.
	Restored Status = "restored"
	// Present is the exact original, which was still there.
	Present Status = "present"
	// Copied is the same conversation under a fresh id.
	Copied Status = "copied"
)

// Result is a snapshot that is on disk again.
type Result struct {
	Status    Status `json:"status"`
	Snapshot  string `json:"snapshot"`
	Path      string `json:"path"`
	SessionID string `json:"session_id"`
	// SideFiles counts those that were missing and were written.
	SideFiles int `json:"side_files"`
	// Resume is to be run in Dir.
	Resume  []string `json:"resume,omitempty"`
	Dir     string   `json:"dir,omitempty"`
	Notices []string `json:"notices"`
}

// File writes the snapshot's source, byte for byte, at a path where there is no file yet.
func File(ctx context.Context, store *archive.Archive, s archive.Snapshot, path string) (*Result, error) {
	err := write(ctx, store, s.Source, path)
	return &Result{Status: Restored, Snapshot: s.ID, Path: path, SessionID: s.Session, Notices: missingFrom(s)}, err
}

// missingFrom says what was erased from a snapshot.
func missingFrom(s archive.Snapshot) []string {
	notices := []string{}
	for _, ref := range s.Erased {
		notices = append(notices, "warning: output "+ref+" is missing: it was erased with `gobstopper archive forget`")
	}
	return notices
}

func write(ctx context.Context, store *archive.Archive, file archive.File, path string) error {
	doc, err := store.Read(ctx, file.Hash)
	if err != nil {
		return err
	}
	count := progress.Begin(doc.Size, progress.Bytes)
	defer count.End()
	return fileio.Publish(path, io.NewSectionReader(count.Counting(doc), 0, doc.Size))
}

// Session makes the snapshot resumable, with its side files. The original goes back where it was. If the session
// has changed there since, or can't be resumed from there, the client gets a copy with a fresh id and no edits.
func Session(ctx context.Context, store *archive.Archive, homes session.Homes, s archive.Snapshot) (*Result, error) {
	switch s.Client {
	case "claude", "codex", "atif":
	case "devin":
		return nil, fmt.Errorf("gobstopper never writes Devin's store; give --out FILE to get the rows of snapshot %s, which every command reads as a session", s.ID)
	default:
		return nil, fmt.Errorf("snapshot %s is not of a client whose sessions gobstopper writes; give --out FILE to get its bytes", s.ID)
	}
	r := &restorer{
		store:    store,
		homes:    homes,
		snapshot: s,
		result:   Result{Snapshot: s.ID, SessionID: s.Session, Path: s.Path, Notices: missingFrom(s)},
	}
	if err := r.restoreSideFiles(ctx); err != nil {
		return nil, err
	}
	whyNot, err := r.restoreOriginal(ctx)
	if err == nil && whyNot != "" {
		if s.Client == "atif" { // no client has a folder for a copy
			return nil, fmt.Errorf("%s; give --out FILE to get the snapshot", whyNot)
		}
		r.result.Notices = append(r.result.Notices, whyNot+", so the snapshot was written as a session with a fresh id.")
		err = r.freshCopy(ctx)
	}
	return &r.result, err
}

type restorer struct {
	store    *archive.Archive
	homes    session.Homes
	snapshot archive.Snapshot
	result   Result
}

// writeIfFree reports whether it wrote the file.
func (r *restorer) writeIfFree(ctx context.Context, file archive.File, path string) (bool, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return false, err
	}
	err := write(ctx, r.store, file, path)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	return err == nil, err
}

// restoreSideFiles puts them beside the original even for a copy, since the session names them by their full paths.
func (r *restorer) restoreSideFiles(ctx context.Context) error {
	for _, side := range r.snapshot.Side {
		name, err := filepath.Localize(side.Name)
		if err != nil || r.snapshot.Path == "" {
			return fmt.Errorf("the side file %q has no place beside its session", side.Name)
		}
		written, err := r.writeIfFree(ctx, side.File, filepath.Join(filepath.Dir(r.snapshot.Path), name))
		if err != nil {
			return err
		}
		if written {
			r.result.SideFiles++
		}
	}
	return nil
}

// restoreOriginal puts the exact source in its place, or finds it there. If that gives nothing to resume, it says why.
func (r *restorer) restoreOriginal(ctx context.Context) (whyNot string, err error) {
	path := r.currentPath()
	if path == "" {
		return "The original was not a file", nil
	}
	written, err := r.writeIfFree(ctx, r.snapshot.Source, path)
	if err != nil {
		return "", err
	}
	r.result.Status = Restored
	r.result.Path = path
	if !written {
		same, err := r.holdsSource(ctx, path)
		if err == nil && !same && len(r.snapshot.Erased) > 0 {
			return path + " differs from the snapshot and was left alone", nil
		}
		if err != nil || !same {
			return path + " has changed since the snapshot and was left alone", err
		}
		r.result.Status = Present
	}
	s, err := r.homes.Open(session.Entry{Path: path}, transcript.Options{})
	if err != nil {
		return "", err
	}
	defer s.Close()
	r.result.Resume = s.Resume()
	r.result.Dir = s.Dir()
	switch {
	case s.ExportOnly() != "":
	case s.Meta.Subagent:
		r.result.Notices = append(r.result.Notices, "This is a subagent's transcript: it can't be resumed alone.")
	case r.result.Resume == nil:
		return "The original is at " + path + ", where its client does not look", nil
	case r.rewoundSince(path):
		return "The original is at " + path + ", but the session has been rewound since", nil
	case s.Doc.Size != r.snapshot.Doc.Size:
		return "The original is at " + path + ", but the history that it inherits is gone", nil
	}
	return "", nil
}

// rewoundSince reports whether Codex would open the session from another file, as it does after a rewind.
func (r *restorer) rewoundSince(path string) bool {
	if r.snapshot.Client != "codex" {
		return false
	}
	files := r.sessionFiles()
	return len(files) > 0 && !slices.Contains(files, path)
}

// sessionFiles lists the files in which the snapshot's client now finds its session.
func (r *restorer) sessionFiles() []string {
	entries, _ := r.homes.Find() // what can't be listed is not found
	var paths []string
	for _, entry := range entries {
		if entry.ID == r.snapshot.Session && entry.Client == r.snapshot.Client {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}

// currentPath is where the session is now, if its client has moved it, and else where it was.
// Two files with one id would confuse the client.
func (r *restorer) currentPath() string {
	if _, err := os.Lstat(r.snapshot.Path); err != nil && !r.snapshot.Subagent {
		if files := r.sessionFiles(); len(files) > 0 {
			return files[0]
		}
	}
	return r.snapshot.Path
}

func (r *restorer) holdsSource(ctx context.Context, path string) (bool, error) {
	if info, err := os.Stat(path); err != nil || info.Size() != r.snapshot.Source.Size {
		return false, nil //nolint:nilerr // whatever is there, it is not the source
	}
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer func() { _ = file.Close() }()
	source, err := r.store.Read(ctx, r.snapshot.Source.Hash)
	if err != nil {
		return false, err
	}
	return sameBytes(source, transcript.Doc{ReaderAt: file, Size: source.Size})
}

// sameBytes compares two documents of one size, a block at a time.
func sameBytes(a, b transcript.Doc) (bool, error) {
	const block = 1 << 20
	for off := int64(0); off < a.Size; off += block {
		span := transcript.Span{Off: off, Len: min(block, a.Size-off)}
		inA, errA := a.Bytes(span)
		inB, errB := b.Bytes(span)
		if err := errors.Join(errA, errB); err != nil {
			return false, err
		}
		if !bytes.Equal(inA, inB) {
			return false, nil
		}
	}
	return true, nil
}

// freshCopy writes the snapshot's document as a copy with an empty plan, which changes only its id and title.
func (r *restorer) freshCopy(ctx context.Context) error {
	path, err := r.unpack(ctx)
	defer func() { _ = os.Remove(path) }()
	if err != nil {
		return err
	}
	s, err := r.homes.Open(session.Entry{Path: path}, transcript.Options{Flattened: r.snapshot.Doc != r.snapshot.Source})
	if err != nil {
		return err
	}
	defer s.Close()
	s.Path = r.snapshot.Path
	cut, err := s.Admit(engine.Request{Policy: plan.Default()})
	if err != nil {
		return err
	}
	made, err := s.WriteCopy(ctx, &engine.Compaction{Cut: cut}, r, "")
	if err != nil {
		return err
	}
	r.result.Status = Copied
	r.result.Path = made.Path
	r.result.SessionID = made.ID
	r.result.Resume = made.Resume
	r.result.Dir = s.Dir()
	r.result.Notices = append(r.result.Notices, made.Notices...)
	return nil
}

// unpack writes the snapshot's document to a temporary file, which the caller removes.
func (r *restorer) unpack(ctx context.Context) (path string, err error) {
	doc, err := r.store.Read(ctx, r.snapshot.Doc.Hash)
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp("", "gobstopper-*.jsonl")
	if err != nil {
		return "", err
	}
	_, err = io.Copy(file, doc.Reader())
	return file.Name(), errors.Join(err, file.Close())
}

// Keep implements [session.Store] for a copy whose source is in the archive already.
func (r *restorer) Keep(ctx context.Context, in transcript.Snapshot) (string, error) {
	return r.snapshot.ID, r.store.AddCopy(ctx, archive.Copy{ID: in.CopyID, Path: in.CopyPath, Snapshot: r.snapshot.ID})
}
