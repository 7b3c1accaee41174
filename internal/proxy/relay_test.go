package proxy

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/standin"
)

const hello = `{"model":"m","stream":true,"messages":[{"role":"user","content":"Hello"}]}`

func closedURL() string {
	server := httptest.NewServer(nil)
	server.Close()
	return server.URL
}

// upstream points all of a proxy's upstreams at a handler.
func (r *running) upstream(t testing.TB, handler http.HandlerFunc) *running {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return r.set(func(s *config.Settings) {
		s.Upstreams = config.Upstreams{Anthropic: server.URL, OpenAI: server.URL, ChatGPT: server.URL}
	})
}

// A ChatGPT sign-in's token must not go to the public API, nor any key to another provider.
func TestEachRequestGoesToItsOwnUpstream(t *testing.T) {
	w := newWorld(t)
	p := w.start().set(func(s *config.Settings) {
		s.Upstreams = config.Upstreams{Anthropic: w.provider.URL + "/a", OpenAI: w.provider.URL + "/o/", ChatGPT: w.provider.URL + "/backend-api/codex"}
	})
	for _, c := range [][]string{
		{"/v1/messages", "/a/v1/messages"},
		{"/gateway/v1/messages/count_tokens", "/a/gateway/v1/messages/count_tokens"},
		{"/api/hello", "/a/api/hello"},
		{"/v1/models", "/a/v1/models", "Anthropic-Version", "2023-06-01"},
		{"/v1/files", "/a/v1/files", "Authorization", "Bearer sk-ant-dummy"},
		{"/new/path", "/a/new/path", "User-Agent", "claude-cli/9"},
		{"/v1/models", "/o/v1/models"},
		{"/v1/threads/t1/messages", "/o/v1/threads/t1/messages"},
		{"/v1/responses", "/o/v1/responses"},
		{"/v1/chat/completions", "/o/v1/chat/completions"},
		{"/v1/responses", "/backend-api/codex/responses", "ChatGPT-Account-ID", "dummy"},
		{"/v1/models", "/backend-api/codex/models", "ChatGPT-Account-ID", "dummy"},
		{"/responses", "/backend-api/codex/responses", "ChatGPT-Account-ID", "dummy"},
	} {
		w.provider.Script()
		p.post(c[0], []byte(hello), c[2:]...)
		equal(t, strings.Join(c, " "), w.provider.Requests()[0].Path, c[1])
	}
}

// A proxy that drops or adds a beta header turns off deferred tools or the larger window.
func TestHeadersStatusesAndBodiesPassUnchanged(t *testing.T) {
	for _, status := range []int{200, 302, 400, 401, 413, 429, 529} {
		got := make(chan *http.Request, 1)
		p := newWorld(t).start().upstream(t, func(w http.ResponseWriter, r *http.Request) {
			equal(t, "request body", string(sure(io.ReadAll(r.Body))), hello)
			got <- r
			w.Header()["Content-Type"] = nil
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(status)
			_, _ = io.WriteString(w, "<not json> prompt is too long")
		})
		request := p.request("/v1/messages?beta=true&a=%zz;b", []byte(hello), "Anthropic-Beta", "context-1m-2025-08-07", "Anthropic-Beta", "tool-search",
			"X-Api-Key", secretKey, "Accept-Encoding", "br", "X-Forwarded-For", "127.0.0.2", "User-Agent", "claude-cli/2")
		answer, sent := p.do(request), <-got
		sent.Header.Del("Content-Length")
		var want, have bytes.Buffer
		_, _ = request.Header.Write(&want), sent.Header.Write(&have)
		equal(t, "headers", have.String(), want.String())
		equal(t, "query", sent.URL.RawQuery, "beta=true&a=%zz;b")
		equal(t, "status", answer.status, status)
		equal(t, "body", string(answer.body), "<not json> prompt is too long")
		equal(t, "answer's headers", answer.header.Get("Retry-After")+answer.header.Get("Content-Type"), "7")
	}
}

// begin returns a stream, of which the provider has sent only the first event and the client has read it.
func begin(ctx context.Context, p *running) *bufio.Reader {
	response := sure(p.client.Do(p.request("/v1/messages", []byte(hello)).WithContext(ctx))) //nolint:bodyclose // ctx ends it
	stream := bufio.NewReader(response.Body)
	sure(stream.ReadString('}'))
	return stream
}

func TestAStreamIsNotBufferedAndIsDrainedOnStopping(t *testing.T) {
	w, hold := newWorld(t), make(chan struct{})
	p := w.start()
	w.provider.Script(standin.Step{Text: "Hi", Hold: hold})
	stream, stopped := begin(t.Context(), p), make(chan struct{})
	go func() { p.stop(); close(stopped) }()
	for err := error(nil); err == nil; {
		_, err = Ask(t.Context(), p.address)
	}
	close(hold)
	contains(t, string(sure(io.ReadAll(stream))), "message_stop")
	<-stopped
}

func TestAnAnswerThatBeginsEarlyDoesNotCutAnUploadShort(t *testing.T) {
	p := newWorld(t).start().upstream(t, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).EnableFullDuplex()
		_ = http.NewResponseController(w).Flush()
		_, _ = io.Copy(w, r.Body)
	})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // only a relay that waits for the upload meets it
	defer cancel()
	body, upload := io.Pipe()
	context.AfterFunc(ctx, func() { upload.CloseWithError(ctx.Err()) })
	response := sure(p.client.Do(sure(http.NewRequestWithContext(ctx, http.MethodPost, "http://"+p.address+"/v1/files", body)))) //nolint:bodyclose // it is, below
	defer response.Body.Close()
	sure(io.WriteString(upload, "late"))
	_ = upload.Close()
	equal(t, "answer", string(sure(io.ReadAll(response.Body))), "late")
}

func TestCancellingReachesTheUpstream(t *testing.T) {
	ended := make(chan struct{})
	p := newWorld(t).start().upstream(t, func(w http.ResponseWriter, r *http.Request) {
		sure(io.Copy(io.Discard, r.Body))
		_, _ = io.WriteString(w, "data: {}\n\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
		close(ended)
	})
	ctx, cancel := context.WithCancel(t.Context())
	begin(ctx, p)
	cancel()
	<-ended
}

func TestAStreamThatBreaksOffBreaksOffForTheClient(t *testing.T) {
	p := newWorld(t).start().upstream(t, func(w http.ResponseWriter, r *http.Request) {
		sure(io.Copy(io.Discard, r.Body))
		_, _ = io.WriteString(w, "data: {}\n\n")
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	})
	_, err := io.ReadAll(begin(t.Context(), p))
	equal(t, "the end is an error", errors.Is(err, io.ErrUnexpectedEOF), true)
}

func TestGuards(t *testing.T) {
	w := newWorld(t)
	p := w.start()
	for host, want := range map[string]int{"rebound.example": 403, "127.0.0.1.example:80": 403, "localhost:1": 200, "[::1]:1": 200} {
		request := p.request("/v1/messages", []byte(hello))
		request.Host = host
		equal(t, host, p.do(request).status, want)
	}
	w.provider.Script()
	for _, path := range []string{"/v1/responses", statusPath} {
		equal(t, "a page's origin", p.post(path, nil, "Origin", "http://localhost:3000").status, 403)
		equal(t, "a page's image", p.post(path, nil, "Sec-Fetch-Site", "cross-site").status, 403)
	}
	equal(t, "a WebSocket", p.post("/v1/responses", nil, "Connection", "Upgrade", "Upgrade", "WebSocket").status, 426)
	equal(t, "requests that got through", len(w.provider.Requests()), 0)
	for address, want := range map[string]error{":8260": ErrAddress, "0.0.0.0:1": ErrAddress, "[::]:1": ErrAddress, "8260": ErrAddress,
		"127.0.0.1:99999": ErrAddress, "127.0.0.1:-1": ErrAddress, "127.0.0.1:no-port": ErrAddress, "127.0.0.1:65535": nil, "localhost:0": nil, "[::1]:1": nil} {
		equal(t, address, errors.Is(CheckAddress(address), want), true)
	}
}

func TestAnUpstreamThatEndsInAVersionTakesThePlaceOfTheRequests(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		base, path, want string
		clientsOwn       bool
	}{
		{"/paas/v4", "/v1/chat/completions", "/paas/v4/chat/completions", false},
		{"/v1/", "/v1/responses", "/v1/responses", false},
		{"/v1beta/openai", "/v1/models", "/v1beta/openai/models", false},
		{"/paas/v4", "/chat/completions", "/paas/v4/chat/completions", false},
		{"/dev1", "/v1/responses", "/dev1/v1/responses", false},
		{"/api/v1", "/v1/messages", "/api/v1/messages", false},
		{"/api/v2", "/v1/messages", "/api/v2/v1/messages", false},
		{"/api/v1", "/v1/messages", "/api/v1/v1/messages", true},
	} {
		p := w.start(func(o *Options) { o.ClientsBaseURL = c.clientsOwn }).set(func(s *config.Settings) {
			s.Upstreams = config.Upstreams{Anthropic: w.provider.URL + c.base, OpenAI: w.provider.URL + c.base}
		})
		w.provider.Script()
		p.post(c.path, []byte(hello))
		equal(t, c.base+" and "+c.path, w.provider.Requests()[0].Path, c.want)
	}
}

func TestAGatewayIsReachedWithTheClientsAuthorityAndItsURLsCredentials(t *testing.T) {
	gateway := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Proto+" "+r.Header.Get("Authorization"))
	}))
	gateway.EnableHTTP2, gateway.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	gateway.StartTLS()
	defer gateway.Close()
	start := func() *running {
		return newWorld(t).start().set(func(s *config.Settings) {
			s.Upstreams.Anthropic = strings.Replace(gateway.URL, "//", "//me:"+secretKey+"@", 1)
		})
	}
	path := filepath.Join(t.TempDir(), "authority.pem")
	t.Setenv("NODE_EXTRA_CA_CERTS", path)
	p := start()
	equal(t, "status with no authority", p.post("/v1/messages", []byte(hello)).status, 502)
	contains(t, p.logged(), "NODE_EXTRA_CA_CERTS is not used")
	equal(t, "the password is in the log", strings.Contains(p.logged(), secretKey), false)

	equal(t, "error", os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: gateway.Certificate().Raw}), 0o600), nil)
	p = start()
	equal(t, "answer", string(p.post("/v1/messages", []byte(hello)).body), "HTTP/2.0 Basic "+base64.StdEncoding.EncodeToString([]byte("me:"+secretKey)))
	equal(t, "answer with a token", string(p.post("/v1/messages", []byte(hello), "Authorization", "Bearer own").body), "HTTP/2.0 Bearer own")
}

func TestAnUpstreamThatIsDownOrIsTheProxyGives502(t *testing.T) {
	p := newWorld(t).start()
	for upstream, want := range map[string]string{closedURL(): "could not be relayed", "http://" + p.address: "the proxy's own address"} {
		got := p.set(func(s *config.Settings) { s.Upstreams.Anthropic = upstream }).post("/v1/messages", []byte(hello))
		equal(t, "status", got.status, 502)
		contains(t, string(got.body), want)
	}
}

func TestWhatCannotBeReadIsForwardedUnchangedWithANotice(t *testing.T) {
	for _, c := range []struct{ path, encoding, body, notice string }{
		{"/v1/messages", "", hello[:40], "invalid JSON"},
		{"/v1/messages", "", `{"prompt":"Hello"}`, `exactly one "messages"`},
		{"/v1/messages", "", `{"messages":` + strings.Repeat("[", 10_001), "10000 levels deep"},
		{"/v1/messages", "gzip", hello, "gzip"},
		{"/v1/responses", "zstd", hello, "forwarded unchanged"},
		{"/v1/messages", "lzma", hello, "encoding is unknown"},
		{"/v1/responses", "", `{"previous_response_id":"r1","input":[]}`, "the provider holds its history"},
	} {
		p := newWorld(t).start().upstream(t, echo)
		equal(t, "forwarded", string(p.post(c.path, []byte(c.body), "Content-Encoding", c.encoding).body), c.body)
		contains(t, p.logged(), c.notice)
	}
}

// The answer to a second try must be of the kind that the client asked for: here not a stream.
func TestAPromptThatIsTooLongIsCutAndSentOnceMore(t *testing.T) {
	t.Parallel()
	for _, failure := range []*standin.Failure{
		standin.TooLong,
		{Status: 413, Message: "the prompt has too many tokens"},
		{Status: 422, Message: "Your request exceeded model token limit"},
		{Status: 400, Message: "input length and `max_tokens` exceed context limit"},
		{Status: 400, Message: "Input is too long for requested model."},
		{Status: 400, Message: "request (9000 tokens) exceeds the available context size (8192 tokens)"},
	} {
		w := newWorld(t)
		a := w.agent(w.start().set(never), "main").read(20)
		a.turn(standin.Step{Failure: failure}, standin.Step{Thinking: "at last", Text: "Done."})
		equal(t, "the second try was cut", markers(a.last()) > 0, true)
		contains(t, a.via.logged(), "The provider said that the prompt is too long; the request was edited and sent once more.")
		equal(t, "changes of the prefix", breaks(a.say("Go on").read(12).sent), 1)

		w.provider.Script(standin.Step{Failure: failure}, standin.Step{Failure: failure})
		got := a.post("/v1/messages")
		equal(t, "status after two tries", got.status, failure.Status)
		equal(t, "content type", got.header.Get("Content-Type"), "application/json")
		contains(t, string(got.body), failure.Message[:14])
		equal(t, "tries", len(w.provider.Requests()), 2)
	}
}

func TestAStreamThatFailsAsTooLongHasTheNextRequestCut(t *testing.T) {
	w := newWorld(t)
	a := w.agent(w.start().set(never), "main").read(20)
	upstreams := a.via.settings.Upstreams
	a.via.upstream(t, func(w http.ResponseWriter, r *http.Request) {
		sure(io.Copy(io.Discard, r.Body))
		_, _ = io.WriteString(w, `data: {"type":"error","error":{"message":"prompt is too long"}}`+"\n\n")
	})
	a.post("/v1/messages")
	a.via.set(func(s *config.Settings) { s.Upstreams = upstreams })
	equal(t, "changes of the prefix", breaks(a.read(12).sent), 1)
}
