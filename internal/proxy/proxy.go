// Package proxy lets an unmodified client have its requests edited. The client is given the proxy's address on loopback
// in the place of its provider's, and the proxy relays everything between the two.
//
// This package is the HTTP of that: routing, content encodings, streams and a second try after an error. What a request
// is sent as is decided by package live, and what is particular to an API is behind its dialect in package format.
// Whatever neither understands passes through unchanged.
package proxy

import (
	"context"
	"errors"
	"log"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/live"
)

// drainTime is how long Serve waits for the answers that are under way.
const drainTime = 10 * time.Minute

// Options say how a proxy behaves.
type Options struct {
	// Settings returns the settings, upstreams included, for a client: "claude", "codex", "opencode" or "other".
	// It is called for every request.
	Settings func(client string) config.Settings
	// ClientsBaseURL says that each upstream is the very base URL that the client would use without the proxy.
	// The path of a request is then added to it as it is.
	ClientsBaseURL bool
	// Archive holds the cuts. While it can't be written, no new cut is made.
	Archive live.Store
	// Log gets sizes, counts and reasons, never content or keys.
	Log *log.Logger
	// Shadow measures the cuts that would be made, and makes none.
	Shadow bool
	// Client and Dir name the only client and its directory, where they are known.
	Client, Dir string
	// Window is the window that the client's own settings give it, or 0.
	Window int64
	// Name tells this proxy from others, and Leases answers at [LeasePath]. Only a detached proxy has them.
	Name   string
	Leases http.Handler
	// Now is the clock. Nil means time.Now.
	Now func() time.Time
}

// Totals count what one proxy has done since it started.
type Totals struct {
	// Requests counts the requests to a model.
	Requests int `json:"requests"`
	// Cuts counts the new cuts, and Elided the outputs that were sent as markers, of new and earlier cuts alike.
	Cuts   int `json:"cuts"`
	Elided int `json:"elided"`
	// WouldElide counts the outputs that a shadow proxy would have elided.
	WouldElide int `json:"would_elide"`
	// Notices counts the times that something could not be done. The log says what.
	Notices int `json:"notices"`
}

// Proxy relays a client's requests to its provider.
type Proxy struct {
	options   Options
	started   time.Time
	transport *http.Transport
	editor    *live.Editor
	budgets   budgets

	requests, notices atomic.Int64

	mu sync.Mutex
	// noticed says when each notice was last logged.
	noticed map[string]time.Time
}

// New returns a proxy that is ready to serve.
func New(options Options) *Proxy {
	if options.Now == nil {
		options.Now = time.Now
	}
	if options.Leases == nil {
		options.Leases = http.NotFoundHandler()
	}
	p := &Proxy{options: options, started: options.Now(), budgets: newBudgets(), noticed: map[string]time.Time{}}
	p.transport = newTransport(p.notice)
	p.editor = live.NewEditor(live.Options{
		Store: options.Archive, Shadow: options.Shadow,
		Log: func(text string) { options.Log.Print(text) }, Notice: p.notice,
	})
	return p
}

// Serve answers on a listener from [Listen] until ctx is done. It then takes no new request, waits for the
// answers under way, and saves the conversations' counts. It may be called once.
func (p *Proxy) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: http.HandlerFunc(p.relay), ErrorLog: p.options.Log, ReadHeaderTimeout: time.Minute}
	var saver sync.WaitGroup
	saving, stopSaving := context.WithCancel(context.WithoutCancel(ctx)) // it goes on while the last answers end
	saver.Go(func() { p.editor.KeepSaved(saving) })
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()

	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if server.Shutdown(drain) != nil {
		err = errors.Join(err, server.Close())
	}
	p.transport.CloseIdleConnections()
	stopSaving()
	saver.Wait()
	return err
}

// Totals returns the counts so far.
func (p *Proxy) Totals() Totals {
	edits := p.editor.Totals()
	return Totals{
		Requests: int(p.requests.Load()), Notices: int(p.notices.Load()),
		Cuts: edits.Cuts, Elided: edits.Elided, WouldElide: edits.WouldElide,
	}
}

// notice logs something that the proxy could not do. A lasting fault is logged once a minute.
func (p *Proxy) notice(text string) {
	const mostRemembered = 64
	p.notices.Add(1)
	now := p.options.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	if now.Sub(p.noticed[text]) < time.Minute {
		return
	}
	if len(p.noticed) >= mostRemembered {
		clear(p.noticed)
	}
	p.noticed[text] = now
	p.options.Log.Print(text)
}
