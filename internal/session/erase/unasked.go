package erase

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/protocol"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// ArchiveUnasked stores a session for a hook: not at all if it was erased, and otherwise without the outputs that were.
// It makes no marker resolve.
func ArchiveUnasked(ctx context.Context, store *archive.Archive, s *session.Session) error {
	release, err := store.Hold(ctx) // so that nothing is erased between the look at the bars and the write
	if err != nil {
		return err
	}
	defer release()
	protocol.Step("erase.ArchiveUnasked")
	bars, err := store.Bars(ctx)
	if err != nil || bars.HasSession(s.Meta.ID, fileio.Absolute(s.Path)) {
		return err
	}
	snapshot, err := s.Snapshot()
	if err != nil {
		return err
	}
	snapshot.Results = nil
	snapshot.Unasked = true
	if len(bars) > 0 {
		if err := leaveOut(&snapshot, s.Format, bars); err != nil {
			return err
		}
	}
	_, err = s.Keep(ctx, store, snapshot)
	return err
}

// leaveOut takes what is barred out of a snapshot that has yet to be stored.
func leaveOut(s *transcript.Snapshot, format transcript.Format, bars archive.Bars) error {
	source, err := newPart("", s.Source, format)
	if err != nil {
		return err
	}
	doc := source
	parts := []*part{source}
	if s.Derived {
		if doc, err = newPart("", s.Doc, format); err != nil {
			return err
		}
		parts = append(parts, doc)
	}
	sides, err := sideParts(s.Side, format)
	if err != nil {
		return err
	}
	if s.Erased, err = blank(slices.Concat(parts, sides), bars); err != nil {
		return err
	}
	s.Source = source.doc.Patched(source.patches)
	s.Doc = doc.doc.Patched(doc.patches)
	if doc.isChanged() && !source.isIndexed { // it is compressed, and can't be patched
		s.Source = s.Doc
		s.Derived = false
		s.Path = pathOfDoc(s.Path)
	}
	s.Side = nil
	for _, side := range sides {
		if !side.isDropped {
			s.Side = append(s.Side, transcript.SideFile{Name: side.name, Content: side.doc.Patched(side.patches)})
		}
	}
	return nil
}

// sideParts reads the side files, so that what is stored is what was looked at, even if the client is still writing.
func sideParts(files []transcript.SideFile, format transcript.Format) (parts []*part, err error) {
	for _, file := range files {
		data, err := os.ReadFile(file.Path)
		if errors.Is(err, fs.ErrNotExist) {
			continue // the client removed it meanwhile
		}
		if err != nil {
			return nil, err
		}
		p, err := newPart(file.Name, transcript.FromBytes(data), format)
		if err != nil {
			return nil, err
		}
		parts = append(parts, p)
	}
	return parts, nil
}
