package session

import (
	"bytes"
	"slices"

	"github.com/gobstopper/gobstopper/internal/format/atif"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Glimpse is what a session tells without being read whole. Of its Meta, only what the first records say is sure.
type Glimpse struct {
	transcript.Meta
	Location Location
}

// Peek reads only as much of a session as it takes to learn its id and its directories.
func (h Homes) Peek(entry Entry) (Glimpse, error) {
	return h.peek(entry, func(meta *transcript.Meta) bool { return meta.Dir != "" })
}

// FirstTitle reads a session as far as what first names it. It is "" for one that has no title or can't be read.
func (h Homes) FirstTitle(entry Entry) string {
	glimpse, _ := h.peek(entry, func(meta *transcript.Meta) bool { return meta.Title != "" })
	return glimpse.Title
}

func (h Homes) peek(entry Entry, isEnough func(*transcript.Meta) bool) (Glimpse, error) {
	if entry.listed != nil {
		return Glimpse{*entry.listed, Location{Client: entry.Client, Path: entry.Path, Dir: entry.listed.Dir}}, nil
	}
	f, c, err := h.open(entry.Path)
	if err != nil {
		return Glimpse{}, err
	}
	defer f.close()
	size := int64(32 << 10)
	if c.format() == (atif.Format{}) { // part of one JSON document can't be read
		size = f.doc.Size
	}
	for ; ; size *= 16 {
		index, err := c.format().Index(f.doc.Slice(transcript.Span{Len: min(size, f.doc.Size)}), transcript.Options{})
		if err != nil {
			return Glimpse{}, err
		}
		whole := size >= f.doc.Size
		if !isEnough(&index.Meta) && !whole {
			continue
		}
		stub := whole && index.Meta.Base == nil && !hasMessages(index)
		location := Location{Client: c.name(), Path: entry.Path, Dir: index.Meta.Dir, MovedTo: c.movedTo(f.doc), Secondary: index.Meta.Subagent || stub}
		return Glimpse{index.Meta, location}, nil
	}
}

// Locate is the Location that Peek gives. A session that can't be read belongs nowhere.
func (h Homes) Locate(entry Entry) Location {
	glimpse, _ := h.Peek(entry)
	return glimpse.Location
}

func hasMessages(index *transcript.Index) bool {
	return slices.ContainsFunc(index.Items, func(item transcript.Item) bool { return item.Kind != transcript.Context })
}

// lastRecord returns the last whole record of a type, if one is within the last reach bytes of a file of lines.
func lastRecord(doc transcript.Doc, recordType string, reach int64) jsonspan.Value {
	quoted := jsonspan.Quote(recordType)
	for size := int64(64 << 10); ; size *= 4 {
		start := max(doc.Size-min(size, reach), 0)
		tail, err := doc.Bytes(transcript.Span{Off: start, Len: doc.Size - start})
		if err != nil {
			return jsonspan.Value{}
		}
		for at := bytes.LastIndex(tail, quoted); at >= 0; at = bytes.LastIndex(tail, quoted) {
			lineStart := bytes.LastIndexByte(tail[:at], '\n') + 1
			line, _, _ := bytes.Cut(tail[lineStart:], []byte("\n"))
			if record := jsonspan.New(line, 0).Value(); record.Get("type").Is(recordType) {
				return record
			}
			tail = tail[:lineStart]
		}
		if start == 0 || size >= reach {
			return jsonspan.Value{}
		}
	}
}
