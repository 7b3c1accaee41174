package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/client"
	"github.com/gobstopper/gobstopper/internal/protocol"
	"github.com/gobstopper/gobstopper/internal/proxy/detached"
)

// detachedProxyCommand is the proxy of a client that is on. Such a client may not be able to do without it,
// so it starts whatever is wrong with the settings, the archive or the log.
func (a *app) detachedProxyCommand() *cobra.Command {
	cmd := &cobra.Command{Use: detached.Command, Short: "Serve the proxy that standard input describes, while its clients run", Hidden: true, Args: cobra.NoArgs}
	flags := addProxyFlags(cmd)
	flags.beLenient()
	logPath := addLogFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		signal.Ignore(syscall.SIGPIPE) // its starter stops reading
		spec, err := detached.ReadSpec(cmd.InOrStdin())
		if err != nil {
			return err
		}
		logFile, err := openRunLog(cmd, *logPath)
		if err != nil {
			return errors.Join(err, detached.Report(cmd.OutOrStdout(), "", err))
		}
		defer func() { _ = logFile.Close() }()                  // it is not buffered
		_ = debug.SetCrashOutput(logFile, debug.CrashOptions{}) // without it, only the trace of a crash is lost
		return a.serveDetached(cmd, flags, spec, logFile)
	}
	return cmd
}

func (a *app) serveDetached(cmd *cobra.Command, flags *proxyFlags, spec detached.Spec, logFile *os.File) error {
	options, done, err := flags.options(logFile)
	if err != nil {
		return err
	}
	defer done()
	ctx, cancel := context.WithCancel(cmd.Context())
	defer cancel()
	owners := detached.NewOwners(ctx, spec)
	options.Log.SetPrefix(runLogPrefix())
	options.Client = spec.Client
	options.Dir = spec.Dir
	options.Name = spec.Name()
	options.Leases = owners
	proxies := newRunProxies(cmd, options)
	defer proxies.stop()

	route := client.Route{API: client.OpenAI, Gateway: spec.Gateway, Window: client.WindowOf(spec.Client, spec.Scope)}
	if spec.Client == "claude" {
		route.API = client.Anthropic
	}
	protocol.Step("main.serveDetached: listen")
	address, err := proxies.serveAt(spec.Address, route)
	protocol.Step("main.serveDetached: report")
	if err := errors.Join(err, detached.Report(cmd.OutOrStdout(), address, err)); err != nil {
		return err
	}
	<-owners.Gone()
	protocol.Step("main.serveDetached: stop")
	if spec.Client == "claude" && proxies.totals().Requests > 0 { // one that was killed has told its mod nothing
		a.archiveSoon(spec.Client, 0)
	}
	return nil
}
