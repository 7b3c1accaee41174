package proxy

import (
	"io"
	"iter"

	"github.com/gobstopper/gobstopper/internal/format"
	"github.com/gobstopper/gobstopper/internal/format/sse"
	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// longestEvent bounds what is held of an answer in order to read it.
const longestEvent = 16 << 20

// readAnswer reads a stream of events as far as its last, or an answer that is one object.
// It goes by the bytes, since some providers give no content type.
func readAnswer(r io.Reader, dialect wire.Dialect, began func()) answerReader {
	answer := answerReader{dialect: dialect, began: began}
	events := sse.NewReader(r, longestEvent)
	if first, _ := events.Peek(1); string(first) == "{" {
		object, _ := readUpTo(events, 0, longestEvent) // an answer that breaks off has no usage
		answer.add(object)
		return answer
	}
	for {
		piece, err := events.Next()
		stage := wire.Waiting
		if piece.Data != nil {
			stage = answer.add(piece.Data)
		}
		if err != nil || stage == wire.Done || stage == wire.Failed {
			return answer
		}
	}
}

// answerReader is an answer as far as its events have been read.
type answerReader struct {
	transcript.Answer
	dialect wire.Dialect
	usage   format.UsageReader
	bill    format.BillReader
	began   func()
}

// add takes an event's usage or error into the answer.
func (a *answerReader) add(data []byte) wire.Stage {
	event := a.dialect.Event(data)
	a.usage.Add(event)
	a.bill.Add(event)
	a.Usage = a.usage.Usage
	if event.Stage == wire.Output && !a.Began {
		a.Began = true
		a.began()
	}
	if event.Stage == wire.Failed {
		a.Failed = true
		a.Rejected = format.RejectionOf(data)
	}
	return event.Stage
}

// metered passes an answer through as it arrives, and scans it on the way. The scan is a coroutine that has
// caught up before a read returns, so the usage is known by the time that the client sees the answer end.
type metered struct {
	io.ReadCloser
	unscanned []byte
	resume    func() (struct{}, bool)
	stop      func()
}

// meter calls began before the first output of the answer in body is passed on, and done exactly once, with what it reported.
func meter(body io.ReadCloser, dialect wire.Dialect, encoding string, began func(), done func(*answerReader)) io.ReadCloser {
	m := &metered{ReadCloser: body}
	m.resume, m.stop = iter.Pull(func(wait func(struct{}) bool) {
		var answer answerReader
		if r, err := decoder(encoding, feed{m, wait}); err == nil {
			answer = readAnswer(r, dialect, began)
		}
		done(&answer)
	})
	m.resume()
	return m
}

func (m *metered) Read(p []byte) (int, error) {
	n, err := m.ReadCloser.Read(p)
	m.unscanned = p[:n]
	m.resume()
	m.unscanned = nil
	if err != nil {
		m.stop()
	}
	return n, err
}

func (m *metered) Close() error {
	m.stop()
	return m.ReadCloser.Close()
}

// feed is the scan's side of a metered body.
type feed struct {
	body *metered
	wait func(struct{}) bool
}

func (f feed) Read(p []byte) (int, error) {
	for len(f.body.unscanned) == 0 {
		if !f.wait(struct{}{}) {
			return 0, io.EOF
		}
	}
	n := copy(p, f.body.unscanned)
	f.body.unscanned = f.body.unscanned[n:]
	return n, nil
}
