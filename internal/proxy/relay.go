package proxy

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
)

// relay handles every request.
func (p *Proxy) relay(w http.ResponseWriter, r *http.Request) {
	if status, why := refusal(r); status != 0 {
		fail(w, status, why)
		return
	}
	if r.URL.Path == statusPath {
		p.serveStatus(w)
		return
	}
	if r.URL.Path == LeasePath {
		p.options.Leases.ServeHTTP(w, r)
		return
	}
	from := identify(r.Header, p.options.Client)
	settings := p.options.Settings(from.Client)
	route := routeOf(r, from.Client)
	upstream, err := url.Parse(baseURL(settings.Upstreams, route.Upstream.Provider))
	if err != nil || isSelf(upstream, r) {
		p.notice("An upstream is the proxy's own address, or is no URL; set it to the provider's.")
		fail(w, http.StatusBadGateway, "the upstream is the proxy's own address, or is no URL")
		return
	}
	ownVersion := !p.options.ClientsBaseURL && route.Upstream.OwnVersion.MatchString(upstream.Path)
	relay := httputil.ReverseProxy{
		Rewrite:       func(r *httputil.ProxyRequest) { rewrite(r, upstream, ownVersion) },
		Transport:     p.transport,
		FlushInterval: -1,
		ErrorLog:      p.options.Log,
		ErrorHandler:  p.unreachable,
	}
	if route.Dialect != nil {
		x := &exchange{proxy: p, route: route, caller: from, settings: settings, client: http.NewResponseController(w), held: new(share)}
		defer func() { x.held.giveBack() }()
		relay.Transport = x
	}
	w.Header()["Content-Type"] = nil // so that none is made up for an answer that has none
	serveBothWays(&relay, w, r)
}

// serveBothWays lets an answer begin while the request's body is still being read. Otherwise the server closes that
// body under the relay, which then drops its connection to the upstream in the middle of the answer.
func serveBothWays(relay http.Handler, w http.ResponseWriter, r *http.Request) {
	_ = http.NewResponseController(w).EnableFullDuplex() // every server of net/http can
	defer r.Body.Close()
	relay.ServeHTTP(w, r)
}

// rewrite points a request at its upstream, and puts back what ReverseProxy takes out.
// ownVersion says that the upstream's path takes the place of the version in the request's.
func rewrite(r *httputil.ProxyRequest, upstream *url.URL, ownVersion bool) {
	const version = "/v1"
	if ownVersion && strings.HasPrefix(r.Out.URL.Path, version+"/") {
		r.Out.URL.Path = strings.TrimPrefix(r.Out.URL.Path, version)
		r.Out.URL.RawPath = strings.TrimPrefix(r.Out.URL.RawPath, version)
	}
	r.Out.URL.RawQuery = r.In.URL.RawQuery
	r.SetURL(upstream)
	if user := upstream.User; user != nil && r.Out.Header.Get("Authorization") == "" { // as a client does with such a base URL
		password, _ := user.Password()
		r.Out.SetBasicAuth(user.Username(), password)
	}
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values, sent := r.In.Header[name]; sent {
			r.Out.Header[name] = values
		}
	}
}

func (p *Proxy) unreachable(w http.ResponseWriter, r *http.Request, err error) {
	if r.Context().Err() != nil {
		return // the client has hung up
	}
	p.notice(fmt.Sprintf("A request could not be relayed to %s: %v", r.URL.Host, err))
	fail(w, http.StatusBadGateway, fmt.Sprintf("the request could not be relayed to %s: %v", r.URL.Host, err))
}

// fail answers with an error of the proxy's own, in a shape that every client can show.
func fail(w http.ResponseWriter, status int, message string) {
	type detail struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	}
	reply(w, status, struct {
		Type  string `json:"type"`
		Error detail `json:"error"`
	}{"error", detail{"gobstopper_error", "gobstopper: " + message}})
}

func reply(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // only the client's hanging up can fail it
}
