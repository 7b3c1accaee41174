package client

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// underRunVariable tells opencode's plugin that `gobstopper run` has already routed its requests.
const underRunVariable = "GOBSTOPPER_RUN"

// OpencodeRoute is a provider whose requests go through a proxy.
type OpencodeRoute struct {
	Provider string `json:"provider"`
	// URL is the base URL that opencode is given, and Gateway the one that it had, or "" for the provider's own.
	URL     string `json:"url"`
	Gateway string `json:"gateway"`
	Address string `json:"address"`
}

// OpencodeEvent is what opencode's plugin sends, as it opens a project and before each prompt.
type OpencodeEvent struct {
	// Config is nil before a prompt.
	Config *opencodeConfig `json:"config"`
	// Known are the routes that the process has been given so far.
	Known []OpencodeRoute `json:"known"`
}

// OpencodeRouting is the type Routing in that plugin.
type OpencodeRouting struct {
	Routes []OpencodeRoute `json:"routes"`
	Known  []OpencodeRoute `json:"known"`
	Path   string          `json:"path,omitzero"`
}

// RouteOpencode starts again the known proxies that have ended, and starts one for each provider of a config that needs it.
// A provider whose proxy can't be started keeps its own base URL.
func (p Process) RouteOpencode(ctx context.Context, event OpencodeEvent) OpencodeRouting {
	in := invocation{env: p.Env}
	routing := OpencodeRouting{Routes: []OpencodeRoute{}, Known: append([]OpencodeRoute{}, event.Known...)}
	for _, route := range event.Known {
		spec := p.spec("opencode", route.Gateway)
		spec.Address = route.Address
		if _, err := spec.Ask(ctx); err != nil {
			_, _ = p.Proxies.Start(spec) // opencode can't be given another address now, and reports a closed port itself
		}
	}
	if event.Config == nil || in.env.get(underRunVariable) != "" {
		return routing
	}
	gateways := in.opencodeGateways(*event.Config)
	for _, id := range slices.Sorted(maps.Keys(gateways)) {
		i := slices.IndexFunc(routing.Known, func(r OpencodeRoute) bool {
			return r.Provider == id && (r.Gateway == gateways[id] || r.URL == gateways[id])
		})
		if i >= 0 {
			routing.Routes = append(routing.Routes, routing.Known[i])
			continue
		}
		if address, _, err := p.ensureProxy(ctx, p.spec("opencode", gateways[id])); err == nil {
			route := OpencodeRoute{Provider: id, URL: proxyURL(address, gateways[id]), Gateway: gateways[id], Address: address}
			routing.Routes = append(routing.Routes, route)
			routing.Known = append(routing.Known, route)
		}
	}
	if path := in.env.get("PATH"); firstOnPath(path) == "" {
		routing.Path = path + string(os.PathListSeparator) + filepath.Dir(p.Proxies.Path)
	}
	return routing
}

// opencodeGateways gives the base URL of each provider that a proxy can stand in for. Anthropic and OpenAI have
// one only if the user has a key for them: to name a provider that the user lacks would put it on offer.
func (in invocation) opencodeGateways(config opencodeConfig) map[string]string {
	gateways := map[string]string{}
	for id, variables := range map[string][2]string{"anthropic": {"ANTHROPIC_API_KEY", anthropicURL}, "openai": {"OPENAI_API_KEY", openAIURL}} {
		_, configured := config.Providers[id]
		if configured || in.env.get(variables[0]) != "" || in.opencodeSignInType(id) != "" {
			gateways[id] = cmp.Or(config.Providers[id].Options.URL, in.env.get(variables[1]))
		}
	}
	for id, provider := range config.Providers {
		if provider.hasPlainURL(id) {
			gateways[id] = provider.Options.URL
		} else if provider.Options.URL != "" {
			delete(gateways, id)
		}
	}
	// With a sign-in that is no key, another plugin sends the requests, and may choose by their URL what to add.
	maps.DeleteFunc(gateways, func(id, gateway string) bool {
		return in.opencodeSignInType(id) == "oauth" || in.opencodeBypass(id, true) != "" || gatewayObstacle(gateway) != ""
	})
	return gateways
}
