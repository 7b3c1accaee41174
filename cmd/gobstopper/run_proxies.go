package main

import (
	"context"
	"net/url"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/client"
	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/proxy"
	"github.com/gobstopper/gobstopper/internal/proxy/detached"
)

// runProxies are the proxies of one run: one for each base URL in the client's settings.
type runProxies struct {
	cmd     *cobra.Command
	options proxy.Options
	all     []servedRoute
	// ctx does not end with Ctrl-C, which is the client's to answer.
	ctx     context.Context
	serving sync.WaitGroup
	// stop ends them once the client has ended, and lets them save their counts.
	stop func()
}

type servedRoute struct {
	*proxy.Proxy
	address, gateway string
}

func newRunProxies(cmd *cobra.Command, options proxy.Options) *runProxies {
	const grace = 10 * time.Second // for a request of a process that the client left behind
	ctx, cancel := context.WithCancel(context.WithoutCancel(cmd.Context()))
	r := &runProxies{cmd: cmd, options: options, ctx: ctx}
	r.stop = sync.OnceFunc(func() {
		cancel()
		stopped, done := context.WithTimeout(context.WithoutCancel(ctx), grace)
		go func() {
			r.serving.Wait()
			done()
		}()
		<-stopped.Done()
	})
	return r
}

// serve is [client.Options.Serve].
func (r *runProxies) serve(route client.Route) (base string, whole bool, err error) {
	address, err := r.serveAt(detached.AnyPort, route)
	return "http://" + address, r.keepsGateway(route), err
}

// serveAt starts the proxy for a route, and returns the address that it got.
func (r *runProxies) serveAt(address string, route client.Route) (string, error) {
	listener, err := proxy.Listen(address)
	if err != nil {
		return "", err
	}
	options := r.options
	options.Window = route.Window
	options.ClientsBaseURL = r.keepsGateway(route)
	if options.ClientsBaseURL {
		ownChatGPT := r.cmd.Flags().Changed("chatgpt-upstream") && !route.Unused
		options.Settings = func(client string) config.Settings {
			settings := r.options.Settings(client)
			settings.Upstreams.Anthropic = route.Gateway
			settings.Upstreams.OpenAI = route.Gateway
			if !ownChatGPT {
				settings.Upstreams.ChatGPT = route.Gateway
			}
			return settings
		}
	}
	p := proxy.New(options)
	r.all = append(r.all, servedRoute{Proxy: p, address: listener.Addr().String(), gateway: route.Gateway})
	r.serving.Go(func() {
		if err := p.Serve(r.ctx, listener); err != nil {
			options.Log.Printf("The proxy stopped: %v", err)
		}
	})
	options.Log.Printf("Listening on http://%s for %s", listener.Addr(), options.Client)
	return listener.Addr().String(), nil
}

// keepsGateway reports whether a route's requests go on to the user's gateway. An upstream flag comes
// before it, and a standing proxy is skipped: this one does its work, with the same upstreams.
func (r *runProxies) keepsGateway(route client.Route) bool {
	flag := map[client.API]string{client.Anthropic: "anthropic-upstream", client.OpenAI: "openai-upstream"}[route.API]
	gateway, err := url.Parse(route.Gateway)
	return route.Gateway != "" && err == nil && gateway.Host != proxy.DefaultAddress && (route.Unused || !r.cmd.Flags().Changed(flag))
}

func (r *runProxies) totals() (sum proxy.Totals) {
	for _, p := range r.all {
		totals := p.Totals()
		sum.Requests += totals.Requests
		sum.Elided += totals.Elided
		sum.WouldElide += totals.WouldElide
		sum.Notices += totals.Notices
	}
	return sum
}
