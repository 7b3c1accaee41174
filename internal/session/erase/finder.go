package erase

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/progress"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// finder works out the erasure of one output.
type finder struct {
	archive.Erasure
	store *archive.Archive
	// opening is how the output starts, and calls are those that are known to have given it.
	opening []byte
	calls   map[call]bool
	// markers holds the refs of the markers in each file that has been read, and holders the files that have the output.
	markers map[archive.Hash][]string
	holders map[archive.Hash]bool
}

type call struct{ session, id string }

func newFinder(store *archive.Archive, output content.Output) *finder {
	f := &finder{
		Erasure: archive.Erasure{Bars: archive.Bars{}, Patches: map[archive.Hash][]transcript.Patch{}},
		store:   store, opening: openingOf(output), calls: map[call]bool{},
		markers: map[archive.Hash][]string{}, holders: map[archive.Hash]bool{},
	}
	f.addForm(output)
	return f
}

func openingOf(output content.Output) []byte {
	const length = 64
	text := bytes.TrimSpace(wording.WithoutShorteningNote(content.ReadRun(output.Text).Text))
	return text[:min(len(text), length)]
}

func (f *finder) addForm(output content.Output) {
	hash := archive.Hash(output.Hash())
	if !slices.Contains(f.Outputs, hash) {
		f.Outputs = append(f.Outputs, hash)
		f.Bars[archive.OutputBar(output.Bare())] = true
		f.Bars[archive.OutputBar(output.Inner().Bare())] = true
		f.Bars[archive.MarkerBar(hash.String())] = true
	}
}

// isForm reports whether a result is the output, and if so notes it. A request may have it in another form than the session's
// file: with other reminders, or shortened by the client. The two are then known by their call, and by how they start.
func (f *finder) isForm(from call, output content.Output) bool {
	isSame := f.Bars.HasOutput(from.id, output) || f.calls[from] && bytes.Equal(openingOf(output), f.opening)
	if isSame {
		f.calls[from] = true
		f.addForm(output)
	}
	return isSame
}

// findForms reads every result in the archive. The cuts are read again if the snapshots have shown other calls or forms.
func (f *finder) findForms(ctx context.Context, snapshots []archive.Snapshot, cuts []archive.Cut) error {
	if err := f.findCuts(ctx, cuts); err != nil {
		return err
	}
	known := len(f.calls) + len(f.Outputs)
	count := progress.Begin(len(snapshots), "snapshot")
	defer count.End()
	for _, s := range snapshots {
		count.Add(1)
		for _, file := range s.Files() {
			if err := f.findInFile(ctx, &s, file); err != nil {
				return fmt.Errorf("snapshot %s: %w", s.ID, err)
			}
		}
	}
	if len(f.calls)+len(f.Outputs) == known {
		return nil
	}
	return f.findCuts(ctx, cuts)
}

func (f *finder) findCuts(ctx context.Context, cuts []archive.Cut) error {
	f.Cuts = nil
	for _, cut := range cuts {
		doc, err := f.store.Read(ctx, cut.File.Hash)
		if errors.Is(err, archive.ErrDamaged) { // a repair has kept it without its outputs
			continue
		}
		if err != nil {
			return err
		}
		erased := archive.ErasedCut{Cut: cut}
		for n, span := range cut.Spans() {
			output, err := content.Read(doc, &transcript.Item{Span: span})
			if err != nil {
				return fmt.Errorf("cut %d: %w", cut.ID, err)
			}
			if !cut.Results[n].Erased && f.isForm(call{cut.Conversation.Session, cut.Results[n].Call}, output) {
				erased.Positions = append(erased.Positions, n)
			}
		}
		if len(erased.Positions) > 0 {
			f.Cuts = append(f.Cuts, erased)
		}
	}
	return nil
}

func (f *finder) findInFile(ctx context.Context, s *archive.Snapshot, file archive.File) error {
	if _, read := f.markers[file.Hash]; read {
		return nil
	}
	f.markers[file.Hash] = nil
	p, err := f.open(ctx, s, file)
	if err != nil {
		return err
	}
	return p.eachResult(func(item *transcript.Item, output content.Output, ref string) {
		switch {
		case ref != "":
			f.markers[file.Hash] = append(f.markers[file.Hash], ref)
		case f.isForm(call{s.Session, item.ID}, output):
			f.holders[file.Hash] = true
		}
	})
}

// open reads one of a snapshot's files. The outputs that the archive lists in it count as results, whatever its format.
func (f *finder) open(ctx context.Context, s *archive.Snapshot, file archive.File) (*part, error) {
	doc, err := f.store.Read(ctx, file.Hash)
	if err != nil {
		return nil, err
	}
	name := ""
	if i := slices.IndexFunc(s.Side, func(side archive.SideFile) bool { return side.File == file }); i >= 0 {
		name = s.Side[i].Name
	}
	p, err := newPart(name, doc, session.FormatNamed(s.Format))
	if err != nil {
		return nil, err
	}
	spans, err := f.store.SpansIn(ctx, file.Hash, f.Outputs)
	p.addResults(spans)
	return p, err
}

// eraseFrom adds a snapshot to the erasure if it has the output, or a marker for it.
func (f *finder) eraseFrom(ctx context.Context, s archive.Snapshot) error {
	isMarked := func(ref string) bool { return f.Bars[archive.MarkerBar(ref)] }
	holds := func(file archive.File) bool {
		return f.holders[file.Hash] || slices.ContainsFunc(f.markers[file.Hash], isMarked)
	}
	files := s.Files()
	if !slices.ContainsFunc(files, holds) {
		return nil
	}
	parts := make([]*part, len(files))
	for i, file := range files {
		var err error
		if parts[i], err = f.open(ctx, &s, file); err != nil {
			return err
		}
	}
	refs, err := blank(parts, f.Bars)
	if err != nil || !slices.ContainsFunc(parts, (*part).isChanged) {
		return err
	}
	for i, p := range parts {
		if len(p.patches) > 0 {
			f.Patches[files[i].Hash] = p.patches
		}
		if p.isDropped {
			s.Side = slices.DeleteFunc(slices.Clone(s.Side), func(side archive.SideFile) bool { return side.File == files[i] })
		}
	}
	if s.Source != s.Doc && !parts[0].isIndexed { // it is compressed, or Devin's rows, and can't be patched
		s.Source = s.Doc
		s.Path = pathOfDoc(s.Path)
	}
	s.Erased = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Erased, refs))))
	f.Snapshots = append(f.Snapshots, s)
	return nil
}
