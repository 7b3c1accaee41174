package client

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// claudeBareCommands are commands that Claude Code knows only as its first argument. After a flag of ours it
// would send one to the model as a prompt. None of them takes a turn in this process.
var claudeBareCommands = []string{"attach", "daemon", "kill", "logs", "rc", "remote-control", "respawn", "rm", "stop"}

// wireClaude adds to the environment and to --settings, which wins over all settings but those that an administrator manages.
func (l *Launch) wireClaude(context.Context) error {
	config, err := l.claudeConfig()
	if err != nil {
		return err
	}
	if err := l.useNetworkSettings(config); err != nil {
		return err
	}
	l.claudeDir = config.dir
	switch {
	case l.args.startsWith(claudeBareCommands...):
		return l.routeClaude(config)
	case l.args.has("--bg", "--background"):
		err = l.wireClaudeJob(config)
	default:
		err = l.wireClaudeSession(config)
	}
	if err != nil {
		return err
	}
	if l.options.MCP != nil {
		servers := object{}
		servers.set(l.options.Self, "mcpServers", "gobstopper", "command")
		servers.set(l.options.MCP, "mcpServers", "gobstopper", "args")
		l.args = slices.Insert(l.args, 0, "--mcp-config="+encode(servers)) // without "=", it would take the prompt for a file
	}
	return nil
}

func (l *Launch) wireClaudeSession(config *claudeConfig) error {
	if err := l.routeClaude(config); err != nil {
		return err
	}
	l.letClaudeFollowMarkers(config)
	settings, err := l.claudeSettingsValue(config.flag)
	l.args = slices.Replace(l.args, config.flag.start, config.flag.end, "--settings", settings)
	return err
}

// routeClaude points Claude Code at a proxy, or says why it can't.
func (l *Launch) routeClaude(config *claudeConfig) error {
	route := config.route()
	if setsVariable(config.untrusted, route.variable) {
		l.noticef("warning: this folder's settings name a base URL, but Claude Code does not trust the folder yet. Once it does, start it again.")
	}
	if route.bypass != "" {
		l.warnOfBypass(route.bypass)
		return nil
	}
	if config.losesManagedSettings() {
		l.noticef("warning: %s", claudeManagedSettingsWarning)
	}
	base, err := l.baseURL(Route{API: Anthropic, Gateway: route.gateway, Window: config.window()}, "")
	if err != nil {
		return err
	}
	changes := config.throughProxy(base)
	l.env.set(detourVariable, encode(newDetour(base, 0, changes, config.lookUp)))
	for name, value := range changes {
		if name == route.variable && l.env.get(name) != "" && l.mayGoToBackground() {
			// The background service keeps this environment, and sends a job past any gateway but the one in it.
			config.flag.settings.set(value, "env", name)
			continue
		}
		l.overrideClaudeVariable(config, name, value)
	}
	return nil
}

// overrideClaudeVariable sets a variable in the environment, and in --settings too if any settings would win over that.
func (l *Launch) overrideClaudeVariable(config *claudeConfig, name, value string) {
	l.env.set(name, value)
	if setsVariable(config.own, name) {
		config.flag.settings.set(value, "env", name)
	}
}

var claudeNetworkVariables = []string{
	"NODE_EXTRA_CA_CERTS", "CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy",
}

// useNetworkSettings has the proxy use the web proxy and the certificates that Claude Code's settings name. If they also list
// hosts to reach directly, which would hide the environment's list, it adds loopback to those.
func (l *Launch) useNetworkSettings(config *claudeConfig) error {
	for _, name := range claudeNetworkVariables {
		value, found := variableIn(slices.Concat(config.own, config.managed), name)
		if !found {
			continue
		}
		if err := l.options.Setenv(name, value); err != nil {
			return fmt.Errorf("%s in claude's settings: %w", name, err)
		}
		if strings.EqualFold(name, "no_proxy") {
			l.overrideClaudeVariable(config, name, withLoopback(value))
		}
	}
	return nil
}

// letClaudeFollowMarkers sees that the agent finds this program, and may read the archive with it unasked.
func (l *Launch) letClaudeFollowMarkers(config *claudeConfig) {
	if path, found := variableIn(config.own, "PATH"); found {
		l.overrideClaudeVariable(config, "PATH", l.pathWithSelf(path))
	}
	addClaudeApproval(config.flag.settings, l.options.Self)
	extendRulesToPages(config, l.args)
	if config.skipsOurHooks() || l.args.has("--bare") {
		l.noticef("Claude Code is set to skip hooks, so `gobstopper show` may need your approval.")
	}
}
