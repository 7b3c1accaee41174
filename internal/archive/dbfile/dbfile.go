// Package dbfile reads the pages of a SQLite database, for two jobs that SQL can't do: overwriting what deleted
// rows leave in unused parts of a page, and reading the rows of a file that SQLite refuses as damaged.
//
// The layout is that of https://www.sqlite.org/fileformat.html. A table is a tree of pages, and a row that is too
// long for its page goes on in a chain of overflow pages. A database with auto_vacuum, as an archive is, also has
// map pages, which say what every other page is for. No bytes are trusted: any of them may be junk.
package dbfile

import (
	"encoding/binary"
	"errors"
	"io"
)

// HeaderSize is the length of the header at the start of a database's first page.
const HeaderSize = 100

// errDamaged reports a page or a row that can't be what it should be.
var errDamaged = errors.New("a page is damaged")

// File is a database whose pages are numbered from 1.
type File struct {
	PageSize int
	Pages    uint32
	// Read returns the bytes of a page.
	Read func(number uint32) ([]byte, error)
}

// FromReader reads a file of this size. If its header gives no valid size of a page, usualPageSize is assumed.
func FromReader(r io.ReaderAt, size int64, usualPageSize int) File {
	pageSize := usualPageSize
	var field [2]byte
	if _, err := r.ReadAt(field[:], 16); err == nil {
		stated := int(binary.BigEndian.Uint16(field[:]))
		if stated >= 512 && stated&(stated-1) == 0 {
			pageSize = stated
		}
	}
	read := func(number uint32) ([]byte, error) {
		data := make([]byte, pageSize)
		_, err := r.ReadAt(data, int64(number-1)*int64(pageSize))
		return data, err
	}
	return File{PageSize: pageSize, Pages: uint32(size / int64(pageSize)), Read: read}
}

func (f File) page(number uint32) ([]byte, error) {
	if number < 1 || number > f.Pages {
		return nil, errDamaged
	}
	return f.Read(number)
}

// The kinds of page that a map page tells apart. Those between are free pages and overflow pages.
const (
	rootPage  = 1
	childPage = 5
)

const mapEntrySize = 5

// mapEntry is what a map page says about a page.
type mapEntry struct {
	page   uint32
	kind   byte
	parent uint32
}

// mapPageOf is the number of the map page that describes a page after the first.
func (f File) mapPageOf(page uint32) uint32 {
	stride := uint32(f.PageSize/mapEntrySize + 1)
	number := (page-2)/stride*stride + 2
	if number == f.lockPage() {
		return number + 1
	}
	return number
}

// lockPage is never used, because file locks are taken on its bytes.
func (f File) lockPage() uint32 { return uint32(1<<30/f.PageSize) + 1 }

// mapEntries describes the pages from first to last. With an error it still gives those that it could.
func (f File) mapEntries(first, last uint32) (entries []mapEntry, err error) {
	var loaded uint32
	var data []byte
	for page := max(first, 2); page <= min(last, f.Pages); page++ {
		number := f.mapPageOf(page)
		if page <= number || page == f.lockPage() {
			continue
		}
		if number != loaded {
			if data, err = f.page(number); err != nil {
				return entries, err
			}
			loaded = number
		}
		entry := data[mapEntrySize*(page-number-1):]
		entries = append(entries, mapEntry{page: page, kind: entry[0], parent: binary.BigEndian.Uint32(entry[1:])})
	}
	return entries, nil
}

// TreePages lists the pages from first to last that are part of a table or an index, and are not overflow pages.
func (f File) TreePages(first, last uint32) ([]uint32, error) {
	entries, err := f.mapEntries(first, last)
	var pages []uint32
	for _, entry := range entries {
		if entry.kind == rootPage || entry.kind == childPage {
			pages = append(pages, entry.page)
		}
	}
	return pages, err
}
