package proxy

import (
	"errors"
	"io"
	"net/http"

	"github.com/gobstopper/gobstopper/internal/format"
	"github.com/gobstopper/gobstopper/internal/format/sse"
	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// retryingStream is an answer that may yet turn out to be a refusal: some providers open a stream, or even announce an
// answer, and only then fail. Until there is output, the stream is passed on event by event, so that such a failure can
// be replaced by the stream of another try. The client may then see two announcements and one answer.
type retryingStream struct {
	io.Closer
	dialect wire.Dialect
	events  *sse.Reader
	// ready has been looked at and not yet passed on, and err is what ended the stream meanwhile.
	ready []byte
	err   error
	// retry holds the request, and is nil once it is too late for another try.
	retry *streamRetry
}

// streamRetry is how a stream gets its second try.
type streamRetry struct {
	// try makes it, if an edit allows one.
	try func(transcript.Rejection) (*http.Response, error)
	// replaced is given the failure whose place another try has taken.
	replaced func(failure []byte)
	// tooLate is told once there can be no other try.
	tooLate func()
}

func retryInStream(body io.ReadCloser, dialect wire.Dialect, retry streamRetry) io.ReadCloser {
	return &retryingStream{Closer: body, dialect: dialect, events: sse.NewReader(body, longestEvent), retry: &retry}
}

func (s *retryingStream) dropRetry() {
	tooLate := s.retry.tooLate
	s.retry = nil
	tooLate()
}

// isPlainStream reports whether an answer has neither an encoding nor a length, so that another can continue it.
func isPlainStream(response *http.Response) bool {
	return response.StatusCode == http.StatusOK && response.ContentLength < 0 && encodingOf(response.Header) == ""
}

func (s *retryingStream) Read(p []byte) (int, error) {
	if len(s.ready) == 0 && s.retry != nil {
		s.lookAtNext()
	}
	switch {
	case len(s.ready) > 0:
		n := copy(p, s.ready)
		s.ready = s.ready[n:]
		return n, nil
	case s.err != nil:
		return 0, s.err
	}
	return s.events.Read(p)
}

// lookAtNext makes the next piece of the stream ready, or replaces it by a second try.
func (s *retryingStream) lookAtNext() {
	piece, whole := s.next()
	s.ready = piece.Raw
	if !whole {
		s.dropRetry()
		return
	}
	if piece.Data == nil {
		return
	}
	stage := s.dialect.Event(piece.Data).Stage
	if stage == wire.Failed {
		s.replace(piece.Data)
	}
	if stage != wire.Waiting {
		s.dropRetry()
	}
}

// next reads a piece, and reports whether it is a whole piece of an event stream.
func (s *retryingStream) next() (piece sse.Piece, whole bool) {
	isEvent, err := s.events.AtEvent()
	if !isEvent {
		s.err = err
		return sse.Piece{}, false
	}
	piece, err = s.events.Next()
	if !errors.Is(err, sse.ErrTooLong) {
		s.err = err
	}
	return piece, err == nil
}

// replace goes on with a second try in the place of the failure that is ready. Unless that gives a stream, the failure stands.
func (s *retryingStream) replace(failure []byte) {
	rejected := format.RejectionOf(failure)
	if rejected == transcript.NotRejected {
		return
	}
	second, _ := s.retry.try(rejected) // the provider's own words say more than an error of ours
	if second == nil {
		return
	}
	if second.StatusCode != http.StatusOK || encodingOf(second.Header) != "" {
		second.Body.Close()
		return
	}
	s.retry.replaced(failure)
	_ = s.Close() // nothing more is wanted of it
	s.Closer = second.Body
	s.ready = nil
	s.events.Reset(second.Body)
}
