package dbfile

import "encoding/binary"

// SchemaRoot is the root page of sqlite_schema, whose rows give the root pages of the other tables.
const SchemaRoot = 1

// Salvager reads what is left of the tables of a damaged file.
type Salvager struct {
	file File
	// children lists each page's children according to the map pages, which outlive the page itself.
	children map[uint32][]uint32
	// visited holds the pages that were read as part of a tree, so that junk can't lead in a circle.
	visited map[uint32]bool
	// notRoot holds the pages that the map pages know to be something else.
	notRoot map[uint32]bool
}

// NewSalvager reads the file's map pages.
func NewSalvager(file File) *Salvager {
	s := &Salvager{file: file, children: map[uint32][]uint32{}, visited: map[uint32]bool{}, notRoot: map[uint32]bool{}}
	entries, _ := file.mapEntries(1, file.Pages) // without them, what is below a lost page is lost too
	for _, entry := range entries {
		if entry.kind == childPage {
			s.children[entry.parent] = append(s.children[entry.parent], entry.page)
		}
		if entry.kind > rootPage && entry.kind <= childPage {
			s.notRoot[entry.page] = true
		}
	}
	return s
}

// MayBeRoot reports whether a page could be the root of a table.
func (s *Salvager) MayBeRoot(page uint32) bool { return !s.notRoot[page] }

// Rows calls save with each row of a table that can be read, and reports whether that was all of them.
// An error is one that save returned. A table can be read only once.
func (s *Salvager) Rows(root uint32, save func(Row) error) (whole bool, err error) {
	w := &walk{Salvager: s, save: save, whole: true}
	err = w.visit(root)
	return w.whole, err
}

type walk struct {
	*Salvager
	save  func(Row) error
	whole bool
}

func (w *walk) visit(page uint32) error {
	if w.visited[page] {
		return nil
	}
	w.visited[page] = true
	n, err := w.node(page)
	if err != nil {
		w.whole = false
		return w.visitMappedChildren(page)
	}
	for i := range n.cells() {
		if err := w.visitCell(n, i); err != nil {
			return err
		}
	}
	if n.leaf {
		return nil
	}
	if err := w.visit(n.lastChild()); err != nil {
		return err
	}
	return w.visitMappedChildren(page)
}

// visitMappedChildren finds the children whose numbers were lost with their parent, or with part of it.
func (w *walk) visitMappedChildren(page uint32) error {
	for _, child := range w.children[page] {
		if err := w.visit(child); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) node(page uint32) (node, error) {
	data, err := w.file.page(page)
	if err != nil {
		return node{}, err
	}
	if page == SchemaRoot {
		return parseNode(data, HeaderSize)
	}
	return parseNode(data, 0)
}

func (w *walk) visitCell(n node, i int) error {
	cell, damage := n.cell(i)
	if damage != nil {
		w.whole = false
		return nil //nolint:nilerr // the other cells may be intact
	}
	if !n.leaf {
		err := w.visit(binary.BigEndian.Uint32(cell))
		if err != nil || n.byRowid {
			return err
		}
		cell = cell[4:]
	}
	row, damage := w.file.row(cell, n.byRowid)
	if damage != nil {
		w.whole = false
		return nil //nolint:nilerr // the other cells may be intact
	}
	return w.save(row)
}
