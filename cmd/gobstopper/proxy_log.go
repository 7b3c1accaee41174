package main

import (
	"bytes"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// safeWriter keeps what a client or a provider put into a log line from controlling the terminal.
type safeWriter struct{ io.Writer }

func (w safeWriter) Write(p []byte) (int, error) {
	_, err := io.WriteString(w.Writer, termtext.Safe(string(p)))
	return len(p), err
}

// queuedLog writes lines in the background, so that a reader who has stopped reading holds up no request.
// Lines that find the queue full are dropped, and the next one that is written says how many.
type queuedLog struct {
	lines   chan queuedLine
	dropped atomic.Int64
}

// queuedLine is a line, or else a request to close written once all before it has been.
type queuedLine struct {
	text    []byte
	written chan struct{}
}

func newQueuedLog(w io.Writer) *queuedLog {
	const room = 1024
	q := &queuedLog{lines: make(chan queuedLine, room)}
	go func() {
		for line := range q.lines {
			if dropped := q.dropped.Swap(0); dropped > 0 {
				fmt.Fprintf(w, "%s of the log were dropped, because nobody read it.\n", termtext.Plural(int(dropped), "line"))
			}
			if line.written != nil {
				close(line.written)
				continue
			}
			_, _ = w.Write(line.text) // a log that has lost its reader has nowhere to say so
		}
	}()
	return q
}

func (q *queuedLog) Write(p []byte) (int, error) {
	select {
	case q.lines <- queuedLine{text: bytes.Clone(p)}:
	default:
		q.dropped.Add(1)
	}
	return len(p), nil
}

// flush waits for the queued lines, but no more than a second.
func (q *queuedLog) flush() {
	written := make(chan struct{})
	timeout := time.After(time.Second)
	select {
	case q.lines <- queuedLine{written: written}:
	case <-timeout:
		return
	}
	select {
	case <-written:
	case <-timeout:
	}
}
