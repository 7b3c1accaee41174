package engine

import (
	"fmt"
	"slices"
	"sync"

	"github.com/gobstopper/gobstopper/internal/admit/callinput"
	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/engine/outline"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Each outline depends on those before it, but reading its output does not. So in a large cut a second core reads ahead.

// reading is all that a marker needs of its result.
type reading struct {
	outline.Reading
	hash      [32]byte
	hasHeader bool
	reminders string
}

// readingOf reads a result's output, which must not change afterwards, in the light of its call.
func readingOf(item *transcript.Item, output content.Output, call callinput.Activity) reading {
	r := reading{hash: output.Hash(), hasHeader: hasHeader(output.Text)}
	result := outline.Result{Text: output.Text, Tool: item.Tool, Failed: item.Failed, Call: call}
	if item.Reminders > 0 { // they stay as they are
		r.reminders = output.Reminders()
		result.Text = wording.WithoutReminders(output.Text)
	}
	r.Reading = outline.Read(result)
	return r
}

// batchBytes is about how much output is handed over at once.
const batchBytes = 256 << 10

type batch struct {
	readings []reading
	err      error
}

// readBackward gives the readings of these results, from the last to the first, one for each call of next.
// stop returns once nothing is being read any more.
func (t *Transcript) readBackward(results []int) (next func() (reading, error), stop func()) {
	batches := make(chan batch, 1)
	stopped := make(chan struct{})
	var reader sync.WaitGroup
	reader.Go(func() {
		var spans transcript.SpanReader
		for len(results) > 0 {
			b := t.readBatch(results, &spans)
			results = results[:len(results)-len(b.readings)]
			select {
			case batches <- b:
			case <-stopped:
				return
			}
			if b.err != nil {
				return
			}
		}
	})
	var current batch
	next = func() (reading, error) {
		if len(current.readings) == 0 {
			current = <-batches
		}
		if current.err != nil {
			return reading{}, current.err
		}
		r := current.readings[0]
		current.readings = current.readings[1:]
		return r, nil
	}
	stop = func() {
		close(stopped)
		reader.Wait()
	}
	return next, stop
}

// readBatch reads the last few of these results. It changes nothing in t, so it may run beside other work.
// A fault becomes an error, since no caller could recover from it here.
func (t *Transcript) readBatch(results []int, reader *transcript.SpanReader) (b batch) {
	defer func() {
		if fault := recover(); fault != nil {
			b.err = fmt.Errorf("a fault in gobstopper: %v", fault)
		}
	}()
	// spans has two for each result: its call's input, and then its output.
	var spans []transcript.Span
	var size int64
	for _, i := range slices.Backward(results) {
		spans = append(spans, t.CallSpan(i), t.Items[i].Span)
		size += t.Items[i].Bytes
		if size >= batchBytes {
			break
		}
	}
	b.readings = make([]reading, 0, len(spans)/2)
	var call callinput.Activity
	b.err = reader.Each(t.Doc, spans, func(n int, raw []byte) {
		i := results[len(results)-1-n/2]
		if n%2 == 0 {
			call = callinput.ActivityOf(t.Items[i].Tool, raw)
		} else {
			b.readings = append(b.readings, readingOf(&t.Items[i], t.ownOutput(i, raw), call))
		}
	})
	return b
}

// ownOutput decodes the bytes of the item at position i into memory of its own.
func (t *Transcript) ownOutput(i int, raw []byte) content.Output {
	if t.texts != nil {
		return content.Output{Text: []byte(t.texts(i))}
	}
	return content.DecodeCopy(raw)
}
