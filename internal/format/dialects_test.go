package format

import (
	"net/http"
	"testing"

	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

func TestRouteOf(t *testing.T) {
	for _, c := range []struct {
		path, header string
		dialect      string
		purpose      transcript.Purpose
		provider     wire.Provider
	}{
		{"/v1/messages", "", "anthropic", transcript.Turn, wire.Anthropic},
		{"/gateway/messages/count_tokens", "X-Api-Key", "anthropic", transcript.TokenCount, wire.Anthropic},
		{"/v1/threads/1/messages", "", "", 0, wire.OpenAI},
		{"/v1/models", "Anthropic-Version", "", 0, wire.Anthropic},
		{"/v1/models", "Chatgpt-Account-Id", "", 0, wire.ChatGPT},
		{"/v1/responses/compact", "", "responses", transcript.SideRequest, wire.OpenAI},
		{"/v1/responses", "Chatgpt-Account-Id", "responses", transcript.Turn, wire.ChatGPT},
		{"/v1/chat/completions", "X-Api-Key", "chat", transcript.Turn, wire.OpenAI},
	} {
		route := RouteOf(wire.Head{Path: c.path, Header: http.Header{c.header: {"set"}}})
		var dialect string
		if route.Dialect != nil {
			dialect = route.Dialect.Name()
		}
		if dialect != c.dialect || route.Purpose != c.purpose || route.Upstream.Provider != c.provider {
			t.Errorf("%s with %q: %+v", c.path, c.header, route)
		}
	}
}

func TestAsksForLongWindow(t *testing.T) {
	for beta, want := range map[string]bool{"a, context-1m-2025-08-07": true, "a,b": false} {
		if got := AsksForLongWindow(http.Header{"Anthropic-Beta": {beta}}); got != want {
			t.Errorf("%q gives %v", beta, got)
		}
	}
}
