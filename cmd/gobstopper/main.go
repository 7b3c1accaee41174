// Command gobstopper makes a coding agent's context smaller by replacing stale
// tool output with markers, and keeps every original.
package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"syscall"

	"charm.land/fang/v2"
	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/session/devinstore"
)

func main() { os.Exit(execute()) }

// execute runs the command line, and returns the exit status.
func execute() int {
	root := newRoot()
	stdout := &checkedOutput{openFile: os.Stdout}
	root.SetOut(stdout)
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Name() == "man" {
			root.ResetFlags() // they are all hidden, and the man page would list them even so
		}
		if cmd.Name() != "run" { // its client has the terminal, and it does its own job control
			announceWaits(cmd)
			stopSafelyOnCtrlZ()
		}
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	var failure error
	captureErrors(root, &failure)
	err := fang.Execute(context.Background(), root,
		fang.WithVersion(buildVersion()), fang.WithNotifySignal(os.Interrupt, syscall.SIGTERM),
		fang.WithErrorHandler(func(io.Writer, fang.Styles, error) {}))
	unparsed := err != nil && !started && stdout.err == nil
	err = stdout.addError(cmp.Or(err, failure))
	if err == nil {
		return 0
	}
	cmd, _, _ := root.Find(os.Args[1:]) // if the name is unknown, it gives the parent
	if isHookCall(cmd, os.Args[1:]) {
		notice(root, "gobstopper: the session was not archived: %v", err)
		return 0
	}
	status := reportError(root, err)
	if unparsed {
		notice(root, "Run `%s --help` for usage.", cmd.CommandPath())
		return statusUsage
	}
	return status
}

// captureErrors keeps the commands' errors from fang, which on any error asks the terminal for its colours:
// that swallows what was typed ahead, and waits for seconds where no answer comes.
func captureErrors(cmd *cobra.Command, failure *error) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*failure = run(cmd, args)
			return nil
		}
	}
	for _, sub := range cmd.Commands() {
		captureErrors(sub, failure)
	}
}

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
		Example: "# Keep claude, codex and opencode small from now on\ngobstopper on\n\n# See it work on a made-up session\ngobstopper demo\n\n" +
			"# Make a smaller copy of this directory's newest session\ngobstopper apply latest",
	}
	root.SetFlagErrorFunc(suggestFlag)
	a.acceptHomeFlags(root)
	root.AddCommand(
		a.onCommand(),
		a.offCommand(),
		a.doctorCommand(),
		a.savingsCommand(),
		statuslineCommand(),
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
		a.approveCommand(),
		a.modCommand(),
		a.keeperCommand(),
		a.detachedProxyCommand(),
		a.archiveChangedCommand(),
	)
	return root
}
