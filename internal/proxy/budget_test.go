package proxy

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/config"
)

func requestOf(size int) []byte {
	return []byte(`{"model":"m","messages":[{"role":"user","content":"` + strings.Repeat("x", size) + `"}]}`)
}

// wantAllFree fails unless every share comes back.
func wantAllFree(t *testing.T, b budgets) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for _, each := range []budget{b.usual, b.large, b.decoded} {
		sure(each.take(ctx, budgetBytes)).shrink(0)
	}
}

func TestARequestWaitsForRoomAndAUsualOnePassesLargeOnes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.start()
	others := sure(p.budgets.large.take(t.Context(), budgetBytes-largestUsual))
	answered := make(chan answer)
	go func() { answered <- p.post("/v1/messages/count_tokens", requestOf(largestUsual)) }()
	for p.budgets.large.room.TryAcquire(0) { // that fails once somebody waits
		time.Sleep(time.Millisecond)
	}
	w.agent(p, "main").read(1)
	select {
	case <-answered:
		t.Fatal("the large request did not wait")
	default:
	}
	others.giveBack()
	equal(t, "status", (<-answered).status, http.StatusOK)
	wantAllFree(t, p.budgets)
}

func TestABodyIsOutOfTheBudgetOnceItsAnswerHasBegun(t *testing.T) {
	t.Parallel()
	const output = "event: content_block_delta\ndata: {\"type\":\"content_block_delta\",\"delta\":{\"type\":\"text_delta\",\"text\":\"a\"}}\n\n"
	received := make(chan []byte, 1)
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		received <- sure(io.ReadAll(r.Body))
		w.Header().Set("Content-Type", "text/event-stream")
		sure(io.WriteString(w, output))
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	defer upstream.Close()
	p := newWorld(t).start().set(func(s *config.Settings) { s.Upstreams.Anthropic = upstream.URL })
	for name, c := range map[string]struct {
		body      []byte
		encoding  string
		hasLength bool
	}{
		"usual":                  {requestOf(100), "", true},
		"large":                  {requestOf(largestUsual), "", true},
		"usual, of no length":    {requestOf(100), "", false},
		"large, of no length":    {requestOf(largestUsual), "", false},
		"far larger decoded":     {requestOf(largestUsual), "zstd", true},
		"not to be understood":   {[]byte("junk"), "", true},
		"in an unknown encoding": {requestOf(100), "lzma", true},
	} {
		body := encode(c.encoding, c.body)
		request := p.request("/v1/messages", body, "Content-Encoding", c.encoding)
		if !c.hasLength {
			request.ContentLength = -1
		}
		response, err := p.client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, name+": the body arrives whole", bytes.Equal(<-received, body), true)
		sure(io.ReadFull(response.Body, make([]byte, len(output))))
		wantAllFree(t, p.budgets)
		response.Body.Close()
	}
}
