package client

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/internal/process"
)

// Other is the name of a client that is not known, and gets the usual base URL variables.
const Other = "other"

// ErrNoMCP refuses to register the MCP server with a client that is not known.
var ErrNoMCP = errors.New("--mcp needs claude, codex or opencode")

// API is the kind of provider that a route leads to.
type API int

// The APIs.
const (
	Anthropic API = iota
	OpenAI
)

// Route is one base URL in a client's settings.
type Route struct {
	API API
	// Gateway is the base URL that the user has there, or "" for the provider's own.
	Gateway string
	// Unused marks a route that the client is not about to use. An upstream flag is not meant for it.
	Unused bool
	// Window is the window that the client's settings give it, or 0.
	Window int64
}

// Options say what to launch.
type Options struct {
	// Argv is the client's command line, and Env its environment.
	Argv, Env []string
	// HasTerminal is set if a person can type to the client.
	HasTerminal bool
	// Self is the path of the gobstopper program.
	Self string
	// MCP, if set, holds the arguments with which Self is registered as an MCP server.
	MCP []string
	// ProxyFlags give a proxy that is started later, by Self, the settings of this run's.
	ProxyFlags []string
	// Serve starts a proxy for a route and returns its URL. If whole is set, that URL stands for the whole of
	// the route's gateway. Otherwise it stands for a provider's host, after which a path may need /v1.
	Serve func(Route) (url string, whole bool, err error)
	// Setenv is told, before any call of Serve, of the variables in the client's settings that a proxy needs to reach a provider.
	Setenv func(name, value string) error
	// WhileIdle runs work at a time when this process holds no lock that others wait for. A stop with Ctrl-Z is made in it.
	WhileIdle func(work func())
}

// Launch is a client that is ready to run. Close it.
type Launch struct {
	// Notices are what the user should know before it starts.
	Notices []string
	// InBackground is set if the client only hands a job over, which starts a proxy of its own.
	InBackground bool

	invocation
	options Options
	program string
	started time.Time
	// claudeDir is Claude Code's folder, if that is the client.
	claudeDir string
	// scratch is a private folder that lasts for the run, or "" until one is needed.
	scratch string
	// selfDir is a folder that leads to gobstopper, or "" until a PATH needs one.
	selfDir string
}

var wirings = map[string]func(*Launch, context.Context) error{
	"claude":   (*Launch).wireClaude,
	"codex":    (*Launch).wireCodex,
	"opencode": (*Launch).wireOpencode,
	Other:      (*Launch).wireOther,
}

// NameOf names the client that a program is: "claude", "codex", "opencode" or [Other].
func NameOf(program string) string {
	name := strings.ToLower(filepath.Base(program))
	name = strings.TrimSuffix(name, filepath.Ext(name))
	if wirings[name] == nil {
		return Other
	}
	return name
}

// Prepare starts the proxies that a client needs, and works out its command line and environment.
func Prepare(ctx context.Context, options Options) (*Launch, error) {
	program, err := exec.LookPath(options.Argv[0])
	if err != nil {
		return nil, err
	}
	l := &Launch{options: options, program: program, started: time.Now()}
	l.args = slices.Clone(options.Argv[1:])
	l.env = slices.Clone(options.Env)
	if l.env.detour().Owner != 0 { // this was started from a session that is on, whose proxy is no gateway
		l.env = l.env.withoutDetour()
	}
	l.env.set("PATH", l.pathWithSelf(l.env.get("PATH")))
	if err := wirings[NameOf(options.Argv[0])](l, ctx); err != nil {
		l.Close()
		return nil, err
	}
	for name, hosts := range l.env.directHosts() {
		l.env.set(name, hosts)
	}
	return l, nil
}

// Run gives the client this process's terminal, forwards signals, and returns the client's exit status as a shell would.
func (l *Launch) Run() (int, error) {
	cmd := exec.Command(l.program, l.args...)
	if err := process.KeepArguments(cmd); err != nil {
		return 0, err
	}
	cmd.Env = l.env
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	return supervise(func() (*os.Process, error) {
		err := cmd.Start()
		return cmd.Process, err
	}, l.options.WhileIdle)
}

// Close removes what was made for the run.
func (l *Launch) Close() {
	if l.scratch != "" {
		_ = os.RemoveAll(l.scratch) // it is among the system's temporary files
	}
}

func (l *Launch) noticef(format string, args ...any) {
	l.Notices = append(l.Notices, fmt.Sprintf(format, args...))
}

// warnOfBypass says that requests will go past the proxy, and why.
func (l *Launch) warnOfBypass(reason string) {
	l.noticef("warning: %s. Those requests go past the proxy, and nothing in them is cut.", reason)
}

// baseURL starts a route's proxy and returns what to give the client, whose base URLs usually end in suffix.
func (l *Launch) baseURL(route Route, suffix string) (string, error) {
	if route.Gateway != "" && !isWebURL(route.Gateway) { // it is not quoted, since it may hold a key
		return "", errors.New("a base URL in the client's settings or environment is not an http or https URL")
	}
	base, whole, err := l.options.Serve(route)
	if !whole {
		base += suffix
	}
	return base, err
}

func isWebURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

func (l *Launch) scratchDir() (_ string, err error) {
	if l.scratch == "" {
		l.scratch, err = os.MkdirTemp("", "gobstopper-run-")
	}
	return l.scratch, err
}

func (l *Launch) wireOther(context.Context) error {
	if l.options.MCP != nil {
		return ErrNoMCP
	}
	l.noticef("%s is not claude, codex or opencode, so it is only given ANTHROPIC_BASE_URL and OPENAI_BASE_URL.", filepath.Base(l.program))
	anthropic, err := l.baseURL(Route{API: Anthropic, Gateway: l.env.get(anthropicURL)}, "")
	if err != nil {
		return err
	}
	openAI, err := l.baseURL(Route{API: OpenAI, Gateway: l.env.get(openAIURL)}, "/v1")
	l.env.set(anthropicURL, anthropic)
	l.env.set(openAIURL, openAI)
	return err
}
