package client

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// mcpVariables say where the MCP server finds the archive, its settings and the sessions. Codex hands a server only those that it is told to.
var mcpVariables = []string{"XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "DEVIN_DATA_DIR"}

// wireCodex keeps every provider's id, to which a session is tied, and changes only its base URL.
// Each gets a proxy, since a resumed session goes back to its own.
func (l *Launch) wireCodex(context.Context) error {
	config, err := l.codexConfig()
	if err != nil {
		return err
	}
	var overrides []string
	set := func(key string, value any) { overrides = append(overrides, "-c", key+"="+encode(value)) }
	for _, id := range slices.Sorted(maps.Keys(config.gateways)) {
		if config.bypass(id) != "" {
			continue
		}
		base, err := l.baseURL(Route{API: OpenAI, Gateway: config.gateways[id], Unused: id != config.provider, Window: config.window()}, "/v1")
		if err != nil {
			return fmt.Errorf("provider %q: %w", id, err)
		}
		set(strings.Join(codexRoute{Provider: id}.key(), "."), base)
	}
	if reason := config.bypass(config.provider); reason != "" {
		l.warnOfBypass(reason)
	}
	if config.mayLoseRegion() {
		l.noticef("warning: %s", codexRegionWarning)
	}
	if l.env.get("XDG_DATA_HOME") != "" || config.inherit == "none" { // so that `show` finds the archive, whatever commands inherit
		set("shell_environment_policy.set.XDG_DATA_HOME", l.dataHome())
	}
	// Commands run in a login shell, which may start its PATH afresh.
	set("shell_environment_policy.set.PATH", l.pathWithSelf(cmp.Or(config.path, l.env.get("PATH"))))
	if config.noSnapshot {
		l.noticef("With features.shell_snapshot off, Codex finds `gobstopper show` only if your login shell has it on its PATH.")
	}
	if config.hasKeeper { // it still archives the session, but this run does not need its proxy
		set(strings.Join(codexEntryKey, ".")+".required", false)
	}
	if l.options.MCP != nil {
		set("mcp_servers.gobstopper.command", l.options.Self)
		set("mcp_servers.gobstopper.args", l.options.MCP)
		set("mcp_servers.gobstopper.env_vars", mcpVariables)
	}
	// The last -c wins, and those after a subcommand can hide those before it.
	l.args = slices.Insert(l.args, l.args.last("-c", "--config").end, overrides...)
	return nil
}
