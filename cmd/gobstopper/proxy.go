package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/proxy"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

func (a *app) proxyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "proxy",
		Short: "Run a standing proxy, or see what the proxies have done",
		Long:  "A standing proxy serves any number of clients and sessions. `gobstopper on` needs none, nor does `gobstopper run`.",
		Args:  onlySubcommands,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(proxyServeCommand(), proxyStatusCommand())
	return cmd
}

// proxyFlags are the flags of a command that starts a proxy: the policy's, the upstreams and --shadow.
type proxyFlags struct {
	*policyFlags
	shadow *bool
}

func addProxyFlags(cmd *cobra.Command) *proxyFlags {
	f := &proxyFlags{addPolicyFlags(cmd), cmd.Flags().Bool("shadow", false, "measure the cuts that would be made, and make none")}
	f.add(config.ProxyTable)
	return f
}

// proxyArguments repeats all of these flags, and that for a log, for a proxy that is started in any directory.
func (f *proxyFlags) proxyArguments(logPath string) []string {
	args := append(f.arguments(), f.repeat(config.ProxyTable)...)
	if *f.shadow {
		args = append(args, "--shadow")
	}
	if logPath != "" {
		args = append(args, "--log="+fileio.Absolute(logPath))
	}
	return args
}

// options returns a proxy's options, with its log going to w. Call done once the proxy has stopped.
// The archive is opened by the first request, so nothing that is wrong with it holds up the start.
func (f *proxyFlags) options(w io.Writer) (options proxy.Options, done func(), err error) {
	logger := log.New(safeWriter{w}, "", log.LstdFlags)
	live, err := f.watch(func(err error) { logger.Printf("The settings were not changed: %v", err) })
	if err != nil {
		return options, nil, err
	}
	if f.cmd.Flags().Changed("strategy") && live.For("").Policy.Strategy == plan.Native {
		return options, nil, usagef("--strategy native is for saved sessions; the proxy takes auto, elide or server")
	}
	store := archive.NewReopener(archive.DefaultDir)
	options = proxy.Options{Settings: live.For, Archive: store, Log: logger, Shadow: *f.shadow}
	return options, func() { _ = store.Close() }, nil // what was stored is already durable
}

func addListenFlag(cmd *cobra.Command, usage string) *string {
	return cmd.Flags().String("listen", proxy.DefaultAddress, usage)
}

func checkListenFlag(address string) error {
	if err := proxy.CheckAddress(address); err != nil {
		return usagef("--listen: %w", err)
	}
	return nil
}

func proxyServeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Relay clients' requests on loopback, keeping their prompts small",
		Long: "Serves until it is interrupted or gets SIGTERM, and then lets the answers under way finish. It goes on\n" +
			"when its terminal closes.\n" +
			"The log goes to standard error, and holds sizes and counts, never content or keys.",
		Example: "gobstopper proxy serve\n\n# Then, in another terminal\nANTHROPIC_BASE_URL=http://" + proxy.DefaultAddress + " claude",
		Args:    cobra.NoArgs,
	}
	flags := addProxyFlags(cmd)
	address := addListenFlag(cmd, "listen on this loopback address")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := checkListenFlag(*address); err != nil {
			return err
		}
		// Other programs' sessions depend on this process, so it outlives its terminal and its log's reader.
		signal.Ignore(syscall.SIGHUP, syscall.SIGPIPE)
		queue := newQueuedLog(cmd.ErrOrStderr())
		defer queue.flush()
		options, done, err := flags.options(queue)
		if err != nil {
			return err
		}
		defer done()
		listener, err := proxy.Listen(*address)
		if err != nil {
			return fmt.Errorf("%w; choose another address with --listen", err)
		}
		p := proxy.New(options)
		options.Log.Printf("Listening on http://%s", listener.Addr())
		if err := drainOnSignal(cmd.Context(), options.Log, func() error { return p.Serve(cmd.Context(), listener) }); err != nil {
			return err
		}
		if totals := p.Totals(); options.Shadow {
			options.Log.Printf("Stopped after %s. Without --shadow, %s would have been elided.", termtext.Plural(totals.Requests, "request"), termtext.Plural(totals.WouldElide, "output"))
		} else {
			options.Log.Printf("Stopped after %s. %s", termtext.Plural(totals.Requests, "request"), marker.Notice(totals.Elided))
		}
		return nil
	}
	return cmd
}

// drainOnSignal waits for serve, which stops of itself once ctx is done. A second signal ends the wait.
func drainOnSignal(ctx context.Context, logger *log.Logger, serve func() error) error {
	served := make(chan error, 1)
	go func() { served <- serve() }()
	select {
	case err := <-served:
		return err
	case <-ctx.Done():
	}
	again, stop := signal.NotifyContext(context.WithoutCancel(ctx), os.Interrupt, syscall.SIGTERM)
	defer stop()
	logger.Print("Stopping once the answers under way have finished; interrupt again to stop now.")
	select {
	case err := <-served:
		return err
	case <-again.Done():
		return errors.New("stopped with answers still under way")
	}
}
