package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/gobstopper/gobstopper/internal/format/responses"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/standin"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

func responsesRequest() []byte {
	var body bytes.Buffer
	_ = sample.WriteResponses(&body, sample.Work(1, 40)) // a buffer takes any write
	return body.Bytes()
}

func TestAStreamThatOpensAndFailsAsTooLongGoesOnWithASecondTry(t *testing.T) {
	t.Parallel()
	failure := standin.Step{Failure: standin.TooLongInStream}
	for name, c := range map[string]struct {
		second standin.Step
		ends   string
	}{
		"an answer":      {standin.Step{Text: "Done."}, "response.completed"},
		"the same again": {failure, "response.failed"},
		"an error":       {standin.Step{Failure: &standin.Failure{Status: 500}}, "response.failed"},
	} {
		w := newWorld(t)
		p := w.start().set(never)
		w.provider.Script(failure, c.second)
		got, sent := string(p.post("/v1/responses", responsesRequest()).body), w.provider.Turns()
		equal(t, name+": tries", len(sent), 2)
		equal(t, name+": the second was cut", markers(sent[1].History) > 0, true)
		equal(t, name+": endings", strings.Count(got, "event: response.completed")+strings.Count(got, "event: response.failed"), 1)
		contains(t, got, "event: "+c.ends)
		contains(t, p.logged(), "the prompt is too long; the request was edited and sent once more.")
		if c.second.Failure == nil {
			equal(t, "the reported size", p.conversations()[0].ContextTokens, int64(len(sent[1].Body)/4))
		}
	}
}

func TestAStreamsOpeningIsNotHeldBack(t *testing.T) {
	w, hold := newWorld(t), make(chan struct{})
	p := w.start()
	w.provider.Script(standin.Step{Text: "Hi", Hold: hold})
	response := sure(p.client.Do(p.request("/v1/responses", responsesRequest()))) //nolint:bodyclose // it is, below
	defer response.Body.Close()
	stream := bufio.NewReader(response.Body)
	for sure(stream.ReadString('\n')) != "\n" {
		continue
	}
	close(hold)
	contains(t, string(sure(io.ReadAll(stream))), "response.completed")
}

const (
	created       = "event: response.created\r\ndata: {\"type\":\"response.created\"}\r\n\r\n: ping\n\n"
	failedTooLong = "event: error\ndata: {\"type\":\"error\",\"code\":\"context_length_exceeded\"}\n\n"
)

func TestOnlyARefusalBeforeAnyOutputIsReplaced(t *testing.T) {
	const output, other = "data: {\"type\":\"response.output_item.added\"}\n\n", "data: {\"type\":\"response.failed\",\"code\":\"server_error\"}\n\n"
	for stream, want := range map[string]string{
		created + failedTooLong + other:  created + "second",
		created + output + failedTooLong: created + output + failedTooLong,
		created + other + failedTooLong:  created + other + failedTooLong,
		"{}\n" + failedTooLong:           "{}\n" + failedTooLong,
	} {
		body := retryInStream(io.NopCloser(strings.NewReader(stream)), responses.Dialect{}, retryWith(func(transcript.Rejection) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("second"))}, nil
		}))
		equal(t, "the stream", string(sure(io.ReadAll(body))), want)
	}
}

// FuzzStreamRetry checks that with no second try any stream passes unchanged, and so does the error that ends it.
func FuzzStreamRetry(f *testing.F) {
	f.Add([]byte(created + failedTooLong))
	f.Add([]byte("data: " + strings.Repeat("a", 5000)))
	f.Fuzz(func(t *testing.T, stream []byte) {
		tries := 0
		body := io.NopCloser(io.MultiReader(bytes.NewReader(stream), iotest.ErrReader(io.ErrUnexpectedEOF)))
		got, err := io.ReadAll(retryInStream(body, responses.Dialect{}, retryWith(func(transcript.Rejection) (*http.Response, error) { tries++; return nil, nil })))
		if !bytes.Equal(got, stream) || !errors.Is(err, io.ErrUnexpectedEOF) || tries > 1 {
			t.Errorf("got %q and %v, after %d tries", got, err, tries)
		}
	})
}

func retryWith(try func(transcript.Rejection) (*http.Response, error)) streamRetry {
	return streamRetry{try: try, replaced: func([]byte) {}, tooLate: func() {}}
}
