package proxy

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

func TestRealClientsRequestsAreUnderstood(t *testing.T) {
	paths := sure(filepath.Glob("../../../shared/captures/requests/*.json"))
	if len(paths) == 0 {
		t.Skip("../shared/captures is not here")
	}
	clients := map[string]string{"anthropic": claude, "responses": codex, "chat": opencode}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var capture struct {
				Path    string
				Headers map[string]string
				Body    json.RawMessage
			}
			equal(t, "error", json.Unmarshal(sure(os.ReadFile(path)), &capture), nil)
			r := httptest.NewRequest(http.MethodPost, capture.Path, nil)
			for name, value := range capture.Headers {
				r.Header.Set(name, value)
			}
			from := identify(r.Header, "")
			format := routeOf(r, from.Client).Dialect
			equal(t, "client", from.Client, clients[format.Name()])
			equal(t, "it has a session", from.Session != "", true)
			request := sure(engine.Load(format, transcript.FromBytes(capture.Body), transcript.Options{}))
			equal(t, "the client's own", from.IsSideRequest(request), strings.Contains(path, "title") || strings.Contains(path, "compaction") || request.Meta.Partial)
			equal(t, "partial", request.Meta.Partial, strings.Contains(path, "delta"))
			results := 0
			for _, item := range request.Items {
				if item.Kind == transcript.Result {
					results++
					equal(t, "paired", item.Call >= 0, !request.Meta.Partial)
				}
			}
			want := 0
			for _, sign := range []string{`"tool_result"`, `_call_output"`, `"tool_call_id"`} {
				want += bytes.Count(capture.Body, []byte(sign))
			}
			equal(t, "results", results, want)
		})
	}
}
