package search

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"slices"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// identity is the same wherever a hit is stored: in any state of a session, in its copies, and in a cut.
type identity struct {
	hash archive.Hash
	call string
	at   int64
}

// hit is a match with what it takes to tell it from others.
type hit struct {
	Match
	identity
}

// examiner turns the lines of one target that may match, last first, into hits.
type examiner struct {
	*searcher
	target  *target
	doc     transcript.Doc
	locator *locator
	stitcher
	// count is how many hits the target has given.
	count int
	// Clients repeat a text in records that are only for display. So a record that matches waits until the
	// item before it is known, and is dropped if that item, or the one after it, holds the same text.
	waiting  []waitingRecord
	lastText []byte
	// lastRecord is the text of the last record that matched. A command's progress repeats its output so far, again and again.
	lastRecord []byte
}

type waitingRecord struct {
	hit
	text []byte
}

var kinds = map[transcript.Kind]Kind{
	transcript.Context: Context, transcript.Prompt: Prompt, transcript.Text: Answer,
	transcript.Thinking: Thinking, transcript.Call: Call, transcript.Result: Result,
}

func (e *examiner) line(span transcript.Span) error {
	if e.target.plain {
		return e.plainFile()
	}
	line, err := e.doc.Bytes(span)
	if err != nil || !e.query.Pattern.sieve.passes(line) || !e.query.Pattern.inLine(line) {
		return err
	}
	items, err := e.locator.on(span)
	matched := false
	for _, item := range slices.Backward(items) {
		raw, err := e.doc.Bytes(item.Span)
		if err != nil {
			return err
		}
		matched = e.item(item, raw) || matched
	}
	if err == nil && !matched && e.target.items == nil && !e.target.rows {
		e.record(span, line, items)
	}
	return err
}

func (e *examiner) item(item transcript.Item, raw []byte) bool {
	output := content.Decode(raw)
	var f *found
	if raw[0] == '{' {
		f = e.query.Pattern.inStrings(raw, nesting)
	} else {
		f = e.query.Pattern.inText(output.Text, nesting)
	}
	if f == nil {
		return false
	}
	h := e.hit(kinds[item.Kind], archive.ValueRef(e.target.file.Hash, item.Span), f, item.At)
	h.Tool, h.Bytes, h.hash, h.call = item.Tool, len(output.Text), output.Hash(), item.ID
	if item.ID == "" {
		h.at = item.At
	}
	e.lastText = f.text
	e.release()
	e.add(h)
	return true
}

func (e *examiner) record(span transcript.Span, line []byte, items []transcript.Item) {
	const mostWaiting = 8
	f := e.query.Pattern.inRecord(line)
	if f == nil || bytes.Contains(e.lastText, f.text) || bytes.Contains(e.lastRecord, f.text) {
		return
	}
	f.nested = true
	h := e.hit(Record, archive.BytesRef(e.target.file.Hash, span), f, jsonspan.Value{Raw: line}.Get("timestamp").Time())
	// A copy repeats its source's records under another session id, so the rest of the line is left out of the identity.
	h.Bytes, h.hash, h.at = len(line), sha256.Sum256(f.text), h.Time.UnixMilli()
	if len(items) > 0 {
		h.Tool = items[0].Tool
	}
	if !e.query.admits(&h.Match) {
		return
	}
	e.lastRecord = f.text
	if e.waiting = append(e.waiting, waitingRecord{h, f.text}); len(e.waiting) > mostWaiting {
		e.add(e.waiting[0].hit)
		e.waiting = e.waiting[1:]
	}
}

// release adds the waiting records that are no repeat of the last item.
func (e *examiner) release() {
	for _, w := range e.waiting {
		if !bytes.Contains(e.lastText, w.text) {
			e.add(w.hit)
		}
	}
	e.waiting = nil
}

func (e *examiner) plainFile() error {
	e.target.enough.Store(true)
	text, err := e.doc.Bytes(e.doc.Whole())
	if err != nil {
		return err
	}
	if f := e.query.Pattern.inText(text, nesting); f != nil {
		h := e.hit(SideFile, archive.BytesRef(e.target.file.Hash, e.doc.Whole()), f, 0)
		h.Bytes, h.hash = len(text), sha256.Sum256(text)
		e.add(h)
	}
	return nil
}

func (e *examiner) hit(kind Kind, ref string, f *found, at int64) hit {
	h := hit{Match: e.target.origin}
	h.Kind, h.Ref, h.Excerpt, h.Line = kind, ref, f.excerpt(), f.line()
	h.Time = time.UnixMilli(cmp.Or(at, h.Time.UnixMilli())).UTC()
	return h
}

// add also ends the file once it alone fills the limit, since what is earlier in it is older.
func (e *examiner) add(h hit) {
	if !e.take(h) {
		return
	}
	if e.count++; e.query.Limit > 0 && e.count > e.query.Limit {
		e.target.enough.Store(true)
	}
}
