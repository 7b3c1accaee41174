package client

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/gobstopper/gobstopper/internal/protocol"
	"github.com/gobstopper/gobstopper/internal/proxy/detached"
)

// KeeperCommand is the subcommand that Codex starts as an MCP server. It must keep the proxies that [CodexProxies] gives.
const KeeperCommand = "keep-codex-proxy"

const (
	// codexEntryName is that server's name in config.toml. A user may have given the plain name to `gobstopper mcp`.
	codexEntryName = "gobstopper_proxy"
	// codexRecordVariable is the variable in that entry which holds the record.
	codexRecordVariable = "GOBSTOPPER_ON"
)

// codexEntry is the MCP server's entry, as it is read.
type codexEntry struct {
	Command string `toml:"command"`
	Enabled *bool  `toml:"enabled"`
	Env     struct {
		Record string `toml:"GOBSTOPPER_ON"`
	} `toml:"env"`
}

// codexRecord says what `on` did to config.toml. It is kept in that same file, so that one write makes the
// whole change, and a session's keeper is told of exactly the base URLs that the session has read.
type codexRecord struct {
	// Dir is Codex's folder.
	Dir    string       `json:"dir"`
	Mode   Mode         `json:"mode,omitzero"`
	Routes []codexRoute `json:"routes,omitzero"`
	// Function is the shell function that was set for the agent's commands, if one was.
	Function string `json:"function,omitzero"`
	// NewTable and NewFile are set if the table for that, or config.toml itself, was not there before.
	NewTable bool `json:"new_table,omitzero"`
	NewFile  bool `json:"new_file,omitzero"`
}

// codexRoute is a provider whose base URL was replaced by that of a proxy.
type codexRoute struct {
	Provider string `json:"provider"`
	Address  string `json:"address"`
	// Gateway is the base URL that was in effect, or "" for OpenAI's own.
	Gateway string `json:"gateway,omitzero"`
	// Written is the value as config.toml spelled it, or "" if it had none.
	Written string `json:"written,omitzero"`
}

// url is the base URL that Codex is given.
func (r codexRoute) url() string { return proxyURL(r.Address, r.Gateway) }

// proxyURL is the base URL of a proxy, for a client whose own ends in /v1. It stands for the whole of a gateway's.
func proxyURL(address, gateway string) string {
	if gateway != "" {
		return "http://" + address
	}
	return "http://" + address + "/v1"
}

// key is that of the base URL in config.toml.
func (r codexRoute) key() []string {
	if r.Provider == builtInProvider {
		return []string{"openai_base_url"}
	}
	return []string{"model_providers", r.Provider, "base_url"}
}

func (r codexRoute) spec(codexDir string) detached.Spec {
	return detached.Spec{Client: "codex", Scope: codexDir, Gateway: r.Gateway, Address: r.Address}
}

func (r codexRecord) route(provider string) (codexRoute, bool) {
	i := slices.IndexFunc(r.Routes, func(route codexRoute) bool { return route.Provider == provider })
	if i < 0 {
		return codexRoute{}, false
	}
	return r.Routes[i], true
}

// CodexProxies returns the proxies that a session of Codex needs, given the environment of its keeper.
// It fails if the session should have none by now, as after a sign-in to a workspace that came later than `on`.
func CodexProxies(env []string, owner int) (codexDir string, specs []detached.Spec, err error) {
	var record codexRecord
	if err := json.Unmarshal([]byte(environment(env).get(codexRecordVariable)), &record); err != nil {
		return "", nil, fmt.Errorf("%s does not hold what `gobstopper on` writes: %w", codexRecordVariable, err)
	}
	config, unreadable := invocation{env: append(slices.Clone(env), "CODEX_HOME="+record.Dir)}.codexConfig()
	for _, route := range record.Routes {
		spec := route.spec(record.Dir)
		spec.Owner = owner
		if unreadable == nil { // Codex has read its settings, so that alone stops nothing
			if reason := config.lateReason(route.Provider, record.Mode); reason != "" {
				return "", nil, fmt.Errorf("%s. %s", reason, onAgain("codex", record.Mode))
			}
			if config.needsStandby(route.Provider) {
				spec.Standby = codexStandby
			}
		}
		specs = append(specs, spec)
	}
	return record.Dir, specs, nil
}

// With a ChatGPT sign-in, Codex asks its base URL for the list of models before it starts any MCP server. At a closed
// port it goes on trying for 6 seconds. So that proxy stays for a working day, whether or not a session needs it.
const codexStandby = 12 * time.Hour

func (c *codexConfig) needsStandby(id string) bool {
	_, signedIn := c.chatGPTSignIn()
	return id == builtInProvider && signedIn
}

// dismissProxies tells those of the record that no new session will come. Each still serves those that it has.
func (r codexRecord) dismissProxies() {
	protocol.Step("client.dismissProxies")
	for _, route := range r.Routes {
		route.spec(r.Dir).Dismiss()
	}
}
