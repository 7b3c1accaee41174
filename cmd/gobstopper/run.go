package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/client"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/proxy"
	"github.com/gobstopper/gobstopper/internal/proxy/detached"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] -- CLIENT [ARGUMENT...]",
		Short: "Run claude, codex or opencode with its prompts kept small",
		Long: "Starts the client behind a proxy of its own, which replaces stale tool output in the requests that it\n" +
			"sends. The client's saved history and its settings files are not changed. Requests go on to the gateway\n" +
			"or provider that the client is set to use, unless an upstream flag names another.\n\n" +
			"Behind a proxy, Claude Code does not fetch its organisation's managed settings, and Codex ignores a\n" +
			"workspace's region. A warning comes first where that can apply.\n\n" +
			"The exit status is the client's.",
		Example: "gobstopper run -- claude\ngobstopper run -- codex resume --last\n\n" +
			"# Let the agent search what was cut\ngobstopper run --mcp -- claude\n\n" +
			"# Only measure what would be cut\ngobstopper run --shadow -- opencode",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usagef("run needs a client's command, as in: gobstopper run -- claude")
			}
			return nil
		},
	}
	cmd.Flags().SetInterspersed(false) // whatever follows the client's name is the client's
	flags := addProxyFlags(cmd)
	withMCP := cmd.Flags().Bool("mcp", false, "give the agent gobstopper's MCP tools for this run")
	logPath := addLogFlag(cmd)
	offerHomeFlags(cmd, a.claudeHome(), a.codexHome())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		launch := client.Options{Argv: args, Env: append(os.Environ(), a.homeVariables()...), Self: self, Setenv: os.Setenv, WhileIdle: archive.WhileIdle}
		launch.HasTerminal = isTerminal(os.Stdin)
		launch.ProxyFlags = flags.proxyArguments(*logPath)
		if *withMCP {
			launch.MCP = a.mcpArguments(flags.policyFlags)
		}
		logFile, err := openRunLog(cmd, *logPath)
		if err != nil {
			return err
		}
		defer func() { _ = logFile.Close() }() // it is not buffered
		return runClient(cmd, flags, launch, logFile)
	}
	return cmd
}

func addLogFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("log", "", "append the proxy's log to this file (default run.log, beside the archive)")
}

func runClient(cmd *cobra.Command, flags *proxyFlags, launch client.Options, logFile *os.File) error {
	options, done, err := flags.options(logFile)
	if err != nil {
		return err
	}
	defer done()
	log.SetOutput(logFile) // nothing may print over the client's screen
	options.Log.SetPrefix(runLogPrefix())
	options.Client = client.NameOf(launch.Argv[0])
	options.Dir, _ = os.Getwd() // without it, the directory is taken from the requests
	proxies := newRunProxies(cmd, options)
	defer proxies.stop()

	launch.Serve = proxies.serve
	prepared, err := client.Prepare(cmd.Context(), launch)
	switch {
	case errors.Is(err, client.ErrNoMCP), errors.Is(err, exec.ErrNotFound):
		return usageError{err}
	case err != nil:
		return err
	}
	defer prepared.Close()
	tell := func(text string) {
		options.Log.Print(text)
		notice(cmd, "%s", text)
	}
	for _, text := range prepared.Notices {
		tell(text)
	}
	status, err := prepared.Run()
	if err != nil {
		return err
	}
	proxies.stop()
	summary := runSummary(proxies.totals(), options.Shadow, logFile.Name())
	if prepared.InBackground {
		summary = []string{"The job starts a proxy of its own, which ends with it."}
	}
	for _, text := range append(summary, leaveSuccessors(prepared, proxies, launch)...) {
		tell(text)
	}
	if status != 0 {
		return exitStatus(status)
	}
	return nil
}

// leaveSuccessors starts a proxy at each address of the run that a process which goes on has inherited.
func leaveSuccessors(ended *client.Launch, proxies *runProxies, launch client.Options) (notices []string) {
	for _, route := range proxies.all {
		heir := ended.Heir(route.address)
		if heir == 0 {
			continue
		}
		spec := detached.Spec{Client: proxies.options.Client, Scope: strconv.Itoa(heir), Gateway: route.gateway, Address: route.address, Owner: heir}
		if _, err := (detached.Program{Path: launch.Self, Flags: launch.ProxyFlags}).Start(spec); err != nil {
			notices = append(notices, fmt.Sprintf("warning: Claude Code's background jobs have lost their proxy (%v); `claude daemon stop --any` ends them.", err))
			continue
		}
		notices = append(notices, "The proxy stays for Claude Code's background jobs, and ends with them.")
	}
	return notices
}

func runSummary(totals proxy.Totals, shadow bool, logPath string) []string {
	lines := []string{marker.Notice(totals.Elided)}
	switch {
	case totals.Requests == 0:
		lines[0] = "warning: no request came through gobstopper. If the client did use a model, its requests went past the proxy."
	case shadow:
		lines = append(lines, fmt.Sprintf("Without --shadow, %s would have been elided; see `gobstopper proxy status`.", termtext.Plural(totals.WouldElide, "output")))
	}
	if totals.Notices > 0 {
		lines = append(lines, fmt.Sprintf("warning: the proxy logged %s in %s", termtext.Plural(totals.Notices, "notice"), logPath))
	}
	return lines
}
