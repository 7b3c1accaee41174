package engine

import (
	"fmt"
	"slices"

	"github.com/gobstopper/gobstopper/internal/admit/callinput"
	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/engine/outline"
)

// Each outline depends on those before it, but reading its output does not. So in a large cut a second core reads ahead.

// reading is all that a marker needs of its result.
type reading struct {
	outline.Reading
	hash      [32]byte
	hasHeader bool
	reminders string
}

// readForMarker changes nothing in t, so it may run beside other work.
func (t *Transcript) readForMarker(i int) (reading, error) {
	output, err := t.Read(i)
	if err != nil {
		return reading{}, err
	}
	input, err := t.CallInput(t.Doc, i)
	if err != nil {
		return reading{}, err
	}
	item := &t.Items[i]
	r := reading{hash: output.Hash(), hasHeader: hasHeader(output.Text)}
	result := outline.Result{Text: output.Text, Tool: item.Tool, Failed: item.Failed, Call: callinput.ActivityOf(item.Tool, input)}
	if item.Reminders > 0 { // they stay as they are
		r.reminders = output.Reminders()
		result.Text = wording.WithoutReminders(output.Text)
	}
	r.Reading = outline.Read(result)
	return r, nil
}

// batchBytes is about how much output is handed over at once.
const batchBytes = 1 << 20

type batch struct {
	readings []reading
	err      error
}

// readBackward gives the readings of these results, from the last to the first, one for each call of next.
// stop returns once nothing is being read any more.
func (t *Transcript) readBackward(results []int) (next func() (reading, error), stop func()) {
	batches := make(chan batch, 1)
	stopped := make(chan struct{})
	go func() {
		defer close(batches)
		for len(results) > 0 {
			b := t.readBatch(results)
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
	}()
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
		for range batches {
		}
	}
	return next, stop
}

// readBatch reads the last few of these results. A fault becomes an error, since no caller could recover from it here.
func (t *Transcript) readBatch(results []int) (b batch) {
	defer func() {
		if fault := recover(); fault != nil {
			b.err = fmt.Errorf("a fault in gobstopper: %v", fault)
		}
	}()
	var size int64
	for _, i := range slices.Backward(results) {
		var r reading
		r, b.err = t.readForMarker(i)
		b.readings = append(b.readings, r)
		size += t.Items[i].Span.Len
		if b.err != nil || size >= batchBytes {
			break
		}
	}
	return b
}
