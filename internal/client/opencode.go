package client

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
)

const opencodeVariable = "OPENCODE_CONFIG_CONTENT"

// opencodeConfig is the part of opencode's settings that says where requests go.
type opencodeConfig struct {
	Model     string                      `json:"model"`
	Providers map[string]opencodeProvider `json:"provider"`
}

type opencodeProvider struct {
	Package string `json:"npm"`
	Options struct {
		URL string `json:"baseURL"`
	} `json:"options"`
}

// hasPlainURL reports whether the provider with this id has a base URL that is no template, and does not sign its requests.
func (p opencodeProvider) hasPlainURL(id string) bool {
	return p.Options.URL != "" && !strings.Contains(p.Options.URL, "${") && !strings.Contains(cmp.Or(p.Package, id), "bedrock")
}

// wireOpencode gives a proxy to each provider that has a base URL of the user's, and to Anthropic and OpenAI if
// the user has them. opencode's settings come from many places, some remote, so it is asked for the result.
func (l *Launch) wireOpencode(ctx context.Context) error {
	inline, err := parseObject([]byte(l.env.get(opencodeVariable)))
	if err != nil {
		return fmt.Errorf("can't add to %s, which is not plain JSON: %w", opencodeVariable, err)
	}
	l.env.set(underRunVariable, "1")
	routes, err := l.opencodeRoutes(ctx)
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(routes)) {
		base, err := l.baseURL(routes[id], "/v1")
		if err != nil {
			return fmt.Errorf("provider %q: %w", id, err)
		}
		inline.set(base, "provider", id, "options", "baseURL")
	}
	if l.options.MCP != nil {
		inline.set("local", "mcp", "gobstopper", "type")
		inline.set(append([]string{l.options.Self}, l.options.MCP...), "mcp", "gobstopper", "command")
	}
	l.env.set(opencodeVariable, encode(inline))
	return nil
}

func (l *Launch) opencodeRoutes(ctx context.Context) (map[string]Route, error) {
	var config opencodeConfig
	printed, err := l.askOpencode(ctx, "debug", "config")
	if err == nil {
		err = json.Unmarshal(printed, &config)
	}
	if err != nil {
		return nil, fmt.Errorf("can't learn opencode's providers from `opencode debug config`: %w", err)
	}
	models := cmp.Or(l.args.last("-m", "--model").value, config.Model)
	chosen, _, _ := strings.Cut(models, "/")
	if chosen == "" { // the model is chosen on the screen, from those of every provider that the user is signed in to
		printed, err = l.askOpencode(ctx, "models")
		if err != nil {
			return nil, fmt.Errorf("can't learn opencode's providers from `opencode models`: %w", err)
		}
		models = string(printed)
	}
	routes := map[string]Route{}
	for id, route := range map[string]Route{
		"anthropic": {API: Anthropic, Gateway: l.env.get(anthropicURL)},
		"openai":    {API: OpenAI, Gateway: l.env.get(openAIURL)},
	} {
		if strings.Contains("\n"+models, "\n"+id+"/") { // to name a provider that the user lacks would put it on offer
			routes[id] = route
		}
	}
	for id, provider := range config.Providers {
		route := Route{API: OpenAI, Gateway: provider.Options.URL, Unused: chosen != "" && id != chosen}
		if strings.Contains(cmp.Or(provider.Package, id), "anthropic") {
			route.API = Anthropic
		}
		if provider.hasPlainURL(id) {
			routes[id] = route
		}
	}
	for _, id := range opencodeProvidersInUse(models) {
		_, routed := routes[id]
		if reason := l.opencodeBypass(id, routed); reason != "" {
			l.warnOfBypass(reason)
		}
	}
	return routes, nil
}

// askOpencode runs a command of opencode's in the project that it is about to open.
func (l *Launch) askOpencode(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, l.program, args...)
	cmd.Env = l.env
	cmd.Dir = l.args.last("--dir").value
	if len(l.args) > 0 && l.args[0] != "run" {
		if info, err := os.Stat(l.args[0]); err == nil && info.IsDir() {
			cmd.Dir = l.args[0]
		}
	}
	return cmd.Output()
}
