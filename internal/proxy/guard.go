package proxy

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// ErrAddress refuses an address that the proxy may not listen on.
var ErrAddress = errors.New("the proxy needs a loopback address and a port, such as " + DefaultAddress)

// DefaultAddress is where a standing proxy listens.
const DefaultAddress = "127.0.0.1:8260"

// CheckAddress reports whether an address is a port on loopback. The error is [ErrAddress].
func CheckAddress(address string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil || !isLoopback(host) || !isPort(port) {
		return fmt.Errorf("%w, not %q", ErrAddress, address)
	}
	return nil
}

// Listen opens a loopback address. Port 0 takes any free one.
func Listen(address string) (net.Listener, error) {
	if err := CheckAddress(address); err != nil {
		return nil, err
	}
	return net.Listen("tcp", address)
}

// isPort takes what the net package does: a number, or the name of a service.
func isPort(port string) bool {
	_, err := net.LookupPort("tcp", port)
	return err == nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// refusal returns the status and the reason with which a request is turned away, or 0.
func refusal(r *http.Request) (int, string) {
	_, hasOrigin := r.Header["Origin"]
	site := r.Header.Get("Sec-Fetch-Site")
	switch {
	case !isLoopback((&url.URL{Host: r.Host}).Hostname()): // a page's own name, pointed at this machine
		return http.StatusForbidden, "the Host header must name this machine's loopback address"
	case hasOrigin || site != "" && site != "none":
		return http.StatusForbidden, "requests from a web page are not served"
	case r.Method == http.MethodConnect:
		return http.StatusMethodNotAllowed, "this is not a forward proxy; set it as the client's base URL"
	case strings.Contains(strings.ToLower(r.Header.Get("Upgrade")), "websocket"):
		// Over a WebSocket a client sends only what is new, which leaves nothing to cut. On this status it falls back at once.
		return http.StatusUpgradeRequired, "use HTTP and not a WebSocket"
	}
	return 0, ""
}

// isSelf reports whether an upstream is the address on which the request came in.
func isSelf(upstream *url.URL, r *http.Request) bool {
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	host := upstream.Hostname()
	return local != nil && upstream.Port() == fmt.Sprint(local.Port) && (host == local.IP.String() || strings.EqualFold(host, "localhost"))
}
