package search

import (
	"bytes"
	"cmp"
	"context"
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
	lineJoiner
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

func (e *examiner) examineChunk(ctx context.Context, scanned *scannedChunk) (err error) {
	if scanned.err != nil {
		e.lineJoiner = lineJoiner{end: scanned.chunk.Span.Off}
		return scanned.err
	}
	for _, line := range e.lines(scanned) {
		if e.locator == nil {
			if e.doc, err = e.store.Read(ctx, e.target.file.Hash); err != nil {
				return err
			}
			if e.locator, err = newLocator(e.doc, e.target); err != nil {
				return err
			}
		}
		if e.target.finished.Load() {
			break
		}
		if err := e.tolerate(e.examineLine(line)); err != nil {
			return err
		}
	}
	return nil
}

func (e *examiner) examineLine(span transcript.Span) error {
	if e.target.plain {
		return e.examinePlainFile()
	}
	line, err := e.doc.Bytes(span)
	if err != nil || !e.query.Pattern.prefilter.passes(line) || !e.query.Pattern.inLine(line) {
		return err
	}
	items, err := e.locator.itemsOn(span)
	if err != nil {
		return err
	}
	matched := false
	for _, item := range slices.Backward(items) {
		raw, err := e.doc.Bytes(item.Span)
		if err != nil {
			return err
		}
		itemMatched := e.examineItem(item, raw)
		matched = matched || itemMatched
	}
	if !matched && e.target.items == nil && !e.target.rows {
		e.examineRecord(span, line, items)
	}
	return nil
}

// examineItem adds a hit if the item holds the pattern, and reports whether it does.
func (e *examiner) examineItem(item transcript.Item, raw []byte) bool {
	output := content.Decode(raw)
	var f *found
	if raw[0] == '{' {
		f = e.query.Pattern.inStrings(raw, nesting)
	} else {
		f = e.query.Pattern.inOutput(output.Text, nesting)
	}
	if f == nil {
		return false
	}
	h := e.newHit(kinds[item.Kind], archive.ValueRef(e.target.file.Hash, item.Span), f, item.At)
	h.Tool = item.Tool
	h.Bytes = len(output.Text)
	h.hash = output.Hash()
	h.call = item.ID
	if item.ID == "" {
		h.at = item.At
	}
	e.lastText = f.text
	e.flushWaiting()
	e.add(h)
	return true
}

// examineRecord queues a hit for a line that holds the pattern outside its items.
func (e *examiner) examineRecord(span transcript.Span, line []byte, items []transcript.Item) {
	const maxWaiting = 8
	f := e.query.Pattern.inRecord(line)
	if f == nil || bytes.Contains(e.lastText, f.text) || bytes.Contains(e.lastRecord, f.text) {
		return
	}
	f.nested = true
	at := jsonspan.Value{Raw: line}.Get("timestamp").Time()
	h := e.newHit(Record, archive.BytesRef(e.target.file.Hash, span), f, at)
	// A copy repeats its source's records under another session id, so the rest of the line is left out of the identity.
	h.Bytes = len(line)
	h.hash = sha256.Sum256(f.text)
	h.at = h.Time.UnixMilli()
	if len(items) > 0 {
		h.Tool = items[0].Tool
	}
	if !e.query.accepts(&h.Match) {
		return
	}
	e.lastRecord = f.text
	e.waiting = append(e.waiting, waitingRecord{h, f.text})
	if len(e.waiting) > maxWaiting {
		e.add(e.waiting[0].hit)
		e.waiting = e.waiting[1:]
	}
}

// flushWaiting adds the waiting records that are no repeat of the last item.
func (e *examiner) flushWaiting() {
	for _, w := range e.waiting {
		if !bytes.Contains(e.lastText, w.text) {
			e.add(w.hit)
		}
	}
	e.waiting = nil
}

func (e *examiner) examinePlainFile() error {
	e.target.finished.Store(true)
	text, err := e.doc.Bytes(e.doc.Whole())
	if err != nil {
		return err
	}
	if f := e.query.Pattern.inText(text, nesting); f != nil {
		h := e.newHit(SideFile, archive.BytesRef(e.target.file.Hash, e.doc.Whole()), f, 0)
		h.Bytes = len(text)
		h.hash = sha256.Sum256(text)
		e.add(h)
	}
	return nil
}

func (e *examiner) newHit(kind Kind, ref string, f *found, at int64) hit {
	h := hit{Match: e.target.origin}
	h.Kind = kind
	h.Ref = ref
	h.Excerpt = f.excerpt()
	h.Line = f.line()
	h.Time = time.UnixMilli(cmp.Or(at, h.Time.UnixMilli())).UTC()
	return h
}

// add keeps a hit that is new and passes the query's filters. It ends the
// file once that alone fills the limit, since what is earlier in it is older.
func (e *examiner) add(h hit) {
	if e.seen[h.identity] || !e.query.accepts(&h.Match) {
		return
	}
	e.seen[h.identity] = true
	e.hits = append(e.hits, h)
	e.count++
	if e.query.Limit > 0 && e.count > e.query.Limit {
		e.target.finished.Store(true)
	}
}
