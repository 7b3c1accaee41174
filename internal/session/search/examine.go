package search

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"slices"
	"time"

	"github.com/gobstopper/gobstopper/internal/admit/callinput"
	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/session/page"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// examiner turns the lines of one target that may match, last first, into hits.
type examiner struct {
	*searcher
	target  *target
	doc     transcript.Doc
	locator *locator
	lineJoiner
	// count is how many hits the target has given, and recordCount how many more in records.
	count, recordCount int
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
		if err := e.tolerate(e.examineLine(ctx, line)); err != nil {
			return err
		}
	}
	return nil
}

func (e *examiner) examineLine(ctx context.Context, span transcript.Span) error {
	if e.target.plain {
		return e.examinePlainFile(ctx)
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
		itemMatched := e.examineItem(ctx, item, raw)
		matched = matched || itemMatched
	}
	if !matched && !e.target.isCut() && !e.target.rows && e.target.only == nil {
		e.examineRecord(ctx, span, line, items)
	}
	return nil
}

// examineItem adds a hit if the item holds the pattern, and reports whether it does.
func (e *examiner) examineItem(ctx context.Context, item transcript.Item, raw []byte) bool {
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
	hash := output.Hash()
	if only := e.target.only; only != nil && !only[markedOutput{item.ID, marker.Ref(hash)}] {
		return true
	}
	h := e.newHit(kinds[item.Kind], archive.ValueRef(e.target.file.Hash, item.Span), f, item.At)
	h.Tool = item.Tool
	h.Bytes = len(output.Text)
	h.hash = hash
	h.call = item.ID
	if item.ID == "" {
		h.at = item.At
	}
	e.nameCall(ctx, &h, item)
	e.lastText = f.text
	e.flushWaiting()
	e.hits.noteLines(h)
	e.add(h)
	return true
}

// nameCall gives the hit in a call or a result, or in a record beside one, what the call says.
func (e *examiner) nameCall(ctx context.Context, h *hit, item transcript.Item) {
	var call toolCall
	switch {
	case e.target.isCut():
		owner := e.calls.ofSession(ctx, h.Session)
		h.Title = owner.title
		result := e.target.results[item.Span.Off]
		call = owner.calls[callKey{item.ID, result.Repeat}]
		call.subject = cmp.Or(call.subject, result.Subject)
	case item.Kind == transcript.Call || item.Kind == transcript.Result:
		call = document{e.doc, e.locator.items}.describe(item)
	}
	h.Subject = call.subject
	h.readsArchive = call.readsArchive || callinput.OnlyReadsArchive(item.Tool, nil)
}

// examineRecord queues a hit for a line that holds the pattern outside its items.
func (e *examiner) examineRecord(ctx context.Context, span transcript.Span, line []byte, items []transcript.Item) {
	const maxWaiting = 8
	f := e.query.Pattern.inRecord(line)
	if f == nil || bytes.Contains(e.lastText, f.text) || bytes.Contains(e.lastRecord, f.text) {
		return
	}
	record := jsonspan.Value{Raw: line}
	if record.Get("type").Is("last-prompt") { // Claude Code's note of a prompt's start, on one line
		return
	}
	f.nested = true
	at := record.Get("timestamp").Time()
	h := e.newHit(Record, archive.BytesRef(e.target.file.Hash, span), f, at)
	// A copy repeats its source's records under another session id, so the rest of the line is left out of the identity.
	h.Bytes = len(line)
	h.hash = sha256.Sum256(f.text)
	h.at = h.Time.UnixMilli()
	if len(items) > 0 {
		h.Tool = items[0].Tool
		e.nameCall(ctx, &h, items[0])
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

func (e *examiner) examinePlainFile(ctx context.Context) error {
	e.target.finished.Store(true)
	text, err := e.doc.Bytes(e.doc.Whole())
	if err != nil {
		return err
	}
	f := e.query.Pattern.inOutput(text, nesting)
	if f == nil {
		return nil
	}
	call := e.calls.ofSideFile(ctx, e.target)
	h := e.newHit(SideFile, archive.BytesRef(e.target.file.Hash, e.doc.Whole()), f, call.at)
	h.Bytes = len(text)
	h.Tool = call.tool
	h.Subject = call.subject
	h.hash = sha256.Sum256(text)
	h.readsArchive = call.readsArchive
	e.hits.noteLines(h)
	e.add(h)
	if e.count > 0 && call.id != "" {
		e.hits.dropPreview(call.id)
	}
	return nil
}

func (e *examiner) newHit(kind Kind, ref string, f *found, at int64) hit {
	h := hit{Match: e.target.origin}
	h.Kind = kind
	h.Ref = ref
	h.Time = time.UnixMilli(cmp.Or(at, h.Time.UnixMilli())).UTC()
	f.quote(&h, e.query.Context)
	for _, line := range page.MatchingLines(f.text, e.query.Pattern.outsideMarkers) {
		h.lineKeys = append(h.lineKeys, lineKey(line))
	}
	if h.Line > 0 {
		h.MatchingLines = len(h.lineKeys)
	}
	return h
}

// add keeps a hit that is new and passes the query's filters. It ends the
// file once that alone fills the limit, since what is earlier in it is older.
func (e *examiner) add(h hit) {
	if !e.query.accepts(&h.Match) {
		return
	}
	counts := e.hits.add(h)
	switch {
	case !counts:
		return
	case h.Kind == Record:
		e.recordCount++
	default:
		e.count++
	}
	if e.hits.enough(e.count, e.recordCount) {
		e.target.finished.Store(true)
	}
}
