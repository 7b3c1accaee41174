package proxy

import (
	"net/http"

	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/format"
	"github.com/gobstopper/gobstopper/internal/format/wire"
)

// routeOf says where a request goes. One whose route has no dialect is relayed unread.
func routeOf(r *http.Request, client string) format.Route {
	route := format.RouteOf(wire.Head{Path: r.URL.Path, Header: r.Header, Client: client})
	if r.Method != http.MethodPost {
		route.Dialect = nil
	}
	return route
}

// baseURL is a provider's address in the settings.
func baseURL(upstreams config.Upstreams, provider wire.Provider) string {
	return [...]string{wire.OpenAI: upstreams.OpenAI, wire.Anthropic: upstreams.Anthropic, wire.ChatGPT: upstreams.ChatGPT}[provider]
}
