package client

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gobstopper/gobstopper/internal/client/plugin"
	"github.com/gobstopper/gobstopper/internal/proxy"
	"github.com/gobstopper/gobstopper/internal/proxy/detached"
)

// Process is a running client whose plugin asks where to send its requests.
type Process struct {
	ID int
	// Env is its environment, with what its settings add.
	Env []string
	// Dir is its working directory, and PluginDir the plugin's folder.
	Dir, PluginDir string
	Mode           Mode
	Proxies        detached.Program
}

// Routing is where a process of Claude Code is to send its requests.
type Routing struct {
	// Variables are the changes to its environment that this takes.
	Variables Variables
	// Address and Status are the proxy's. Without one, Direct says why.
	Address string
	Status  proxy.Status
	Direct  string
	// Unexpected is set if there should be a proxy, or was one until now.
	Unexpected bool
}

// RouteClaude finds the proxy for a process of Claude Code, and starts one if that has none which answers.
func (p Process) RouteClaude(ctx context.Context) Routing {
	env := environment(p.Env)
	last := env.detour()
	if env.takes(last) && last.Owner == 0 {
		if status, err := proxy.Ask(ctx, last.address()); err == nil { // `run` does the work, and it must not be done twice
			return Routing{Variables: Variables{}, Address: last.address(), Status: status}
		}
	}
	own := env.withoutDetour()
	config := invocation{env: own}.claudeEnvironment()
	hadProxy := last.Owner == p.ID
	if hadProxy && p.Mode == NeverProxy { // the mode has changed under a session that may need its cuts
		p.Mode = ProxyUnlessPolicy
	}
	if reason := config.directReason(p.Mode); reason != "" {
		return Routing{Variables: env.changesTo(own), Direct: reason, Unexpected: hadProxy}
	}
	spec := p.spec("claude", config.route().gateway)
	if hadProxy {
		spec.Address = last.address()
	}
	address, status, err := p.ensureProxy(ctx, spec)
	if err != nil {
		return Routing{Variables: env.changesTo(own), Direct: fmt.Sprintf("none could be started (%v)", err), Unexpected: true}
	}
	return Routing{Variables: env.changesTo(p.withDetour(config, "http://"+address)), Address: address, Status: status}
}

func (p Process) spec(client, gateway string) detached.Spec {
	return detached.Spec{Client: client, Scope: strconv.Itoa(p.ID), Gateway: gateway, Dir: p.Dir, Owner: p.ID}
}

// ensureProxy finds the proxy at the spec's address, if it has one, or else starts it. It prefers that same address,
// which a request that is being retried still uses.
func (p Process) ensureProxy(ctx context.Context, spec detached.Spec) (address string, status proxy.Status, err error) {
	if spec.Address != "" {
		if status, err := spec.Ask(ctx); err == nil {
			return spec.Address, status, nil
		}
		if started, err := p.Proxies.Start(spec); err == nil {
			return started.Address, status, nil
		}
	}
	spec.Address = detached.AnyPort
	started, err := p.Proxies.Start(spec)
	return started.Address, status, err
}

// withDetour is the user's environment with the changes that lead to a proxy, and the record of them.
func (p Process) withDetour(config *claudeConfig, url string) environment {
	changes := config.throughProxy(url)
	maps.Copy(changes, config.env.directHosts())
	if config.env.get("CLAUDE_ENV_FILE") == "" {
		changes["CLAUDE_ENV_FILE"] = filepath.Join(p.PluginDir, filepath.FromSlash(plugin.ClaudeShell))
	}
	d := newDetour(url, p.ID, changes, config.env.lookUp)
	env := config.env
	for name, value := range changes {
		env.set(name, value)
	}
	env.set(detourVariable, encode(d))
	env.set(shellUndoVariable, d.shellUndo())
	return env
}

// directReason completes "No proxy is used, because ...". It is "" if one is to be used.
func (c *claudeConfig) directReason(mode Mode) string {
	route := c.route()
	_, certificateErr := proxy.ClientCertificates(c.variable)
	switch {
	case mode == NeverProxy:
		return "you chose --no-proxy"
	case route.bypass != "":
		return route.bypass
	case gatewayObstacle(route.gateway) != "":
		return route.variable + " " + gatewayObstacle(route.gateway)
	case c.variable("CLAUDE_CODE_ENTRYPOINT") == "claude-desktop", c.isOn("CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST"), c.variable("ANTHROPIC_UNIX_SOCKET") != "":
		return "the program that started Claude Code routes its requests"
	case c.variable("NODE_TLS_REJECT_UNAUTHORIZED") == "0":
		return "Claude Code is set to accept any certificate, and the proxy is not"
	case c.usesProxyAuthHelper():
		return "Claude Code signs in to your web proxy with proxyAuthHelper"
	case certificateErr != nil:
		return certificateErr.Error()
	case mode != AlwaysProxy && c.losesManagedSettings():
		return claudeLosesManagedSettings + "; `gobstopper on claude --proxy` accepts that"
	}
	return ""
}

func (c *claudeConfig) usesProxyAuthHelper() bool {
	settings := append([]object{readObject(c.dir, "settings.json")}, c.managed...)
	return settingIn[string](settings, "proxyAuthHelper") != ""
}

// ApprovesClaudeCall reads a tool call that Claude Code would ask about, and reports whether it only reads the archive
// with the program self. The plugin's own folder ends the agent's PATH, so that is also what runs if no other is found.
func (p Process) ApprovesClaudeCall(call ClaudeToolCall, self string) bool {
	if slices.Contains(readingTools, call.Tool) {
		return true
	}
	_, onlyReads := call.approvedLine()
	first := firstOnPath(environment(p.Env).get("PATH"))
	isOurs := first == "" || filepath.IsAbs(first) && startsProgram(first, self)
	return onlyReads && isOurs
}

// startsProgram reports whether the file at path is a program, or the launcher for it.
func startsProgram(path, program string) bool {
	return isSameFile(path, program) || isLauncherOf(path, program)
}

func isLauncherOf(path, program string) bool {
	info, err := os.Stat(path)
	if err != nil || info.Size() != int64(len(launcher(program))) {
		return false
	}
	script, err := os.ReadFile(path)
	return err == nil && string(script) == string(launcher(program))
}
