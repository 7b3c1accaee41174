// Command gobstopper makes a coding agent's context smaller by replacing stale
// tool output with markers, and keeps every original.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"charm.land/fang/v2"
	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/session/devinstore"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

func main() { os.Exit(execute()) }

func execute() int {
	root := newRoot()
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	var failure error
	divert(root, &failure)
	err := fang.Execute(context.Background(), root,
		fang.WithVersion(buildVersion()), fang.WithNotifySignal(os.Interrupt, syscall.SIGTERM),
		fang.WithErrorHandler(func(io.Writer, fang.Styles, error) {}))
	err = cmp.Or(err, failure)
	var status exitStatus
	switch {
	case err == nil:
		return 0
	case errors.As(err, &status):
		return int(status)
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	}
	fmt.Fprintln(os.Stderr, "gobstopper:", termtext.Safe(err.Error()))
	if !started {
		cmd, _, _ := root.Find(os.Args[1:])
		fmt.Fprintf(os.Stderr, "Run `%s --help` for usage.\n", cmd.CommandPath())
	}
	if !started || errors.As(err, new(usageError)) || errors.Is(err, session.ErrNoPlace) {
		return 2
	}
	return 1
}

// divert keeps the commands' errors from fang, which on any error asks the terminal for its colours:
// that swallows what was typed ahead, and waits for seconds where no answer comes.
func divert(cmd *cobra.Command, failure *error) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*failure = run(cmd, args)
			return nil
		}
	}
	for _, sub := range cmd.Commands() {
		divert(sub, failure)
	}
}

// usageError is wrong usage or a wrong setting, which exits with 2. Any other error exits with 1.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// exitStatus ends the program with this status and prints nothing more.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// app holds what every command shares.
type app struct {
	homes session.Homes
}

func newRoot() *cobra.Command {
	a := &app{homes: session.Homes{DevinReader: devinstore.Reader{}}}
	root := &cobra.Command{
		Use:   "gobstopper",
		Short: "Make a coding agent's context smaller, and keep every original",
		Long: "Gobstopper replaces stale tool output with markers, in a resumable copy of a saved session or live\n" +
			"through a local proxy, and keeps every original in a searchable archive.\n\n" +
			"SESSION is a path, an id, a unique prefix of an id, or \"latest\": the newest session of this directory.",
		Example: "# See it work on a made-up session\ngobstopper demo\n\n" +
			"# Make a smaller copy of this directory's newest session\ngobstopper apply latest",
	}
	root.PersistentFlags().StringVar(&a.homes.Claude, "claude-home", "", "Claude Code's folder (default $CLAUDE_CONFIG_DIR, or ~/.claude)")
	root.PersistentFlags().StringVar(&a.homes.Codex, "codex-home", "", "Codex's folder (default $CODEX_HOME, or ~/.codex)")
	root.PersistentFlags().StringVar(&a.homes.Devin, "devin-home", "", "Devin's folder (default $DEVIN_DATA_DIR, or ~/.local/share/devin/cli)")
	root.AddCommand(
		a.demoCommand(),
		a.listCommand(),
		a.inspectCommand(),
		a.planCommand(),
		a.applyCommand(),
		a.verifyCommand(),
		a.proxyCommand(),
		a.runCommand(),
		a.replayCommand(),
		a.projectCommand(),
		a.configCommand(),
		a.restoreCommand(),
		a.searchCommand(),
		a.showCommand(),
		a.archiveCommand(),
		a.mcpCommand(),
	)
	return root
}
