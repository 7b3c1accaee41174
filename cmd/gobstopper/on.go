package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/client"
	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

func (a *app) onCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "on [CLIENT...]",
		Short: "Keep the usual claude, codex and opencode commands small from now on",
		Long: "Sets up the named clients, or all that are installed, so that each starts gobstopper by itself. There is no\n" +
			"service to look after. It asks nothing and prints each change; `gobstopper off` undoes them.\n\n" +
			"Where a proxy would switch off an organisation's managed settings or a workspace's region, none is used.",
		Example:   "gobstopper on\n\n# Only show what would change\ngobstopper on --dry-run\n\n# Cut only when Claude Code would write a summary\ngobstopper on claude --no-proxy",
		Args:      clientNames,
		ValidArgs: client.Names,
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "print the changes, and make none")
	mode := addModeFlags(cmd)
	offerHomeFlags(cmd, a.claudeHome(), a.codexHome())
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		settings, err := config.Sources{}.EveryClient()
		if err != nil {
			return badSettings(err)
		}
		program, err := client.LastingPath()
		if err != nil {
			return err
		}
		return a.turnOn(cmd, a.chosenClients(names), client.Installation{Program: program, Mode: mode()}, settings[""], *dryRun)
	}
	return cmd
}

// addModeFlags gives a command --proxy and --no-proxy, and returns what reads them.
func addModeFlags(cmd *cobra.Command) func() client.Mode {
	never := cmd.Flags().Bool("no-proxy", false, "use no proxy: only archive sessions, and cut when Claude Code would write a summary")
	always := cmd.Flags().Bool("proxy", false, "use a proxy even where that switches off managed settings or a workspace's region")
	cmd.MarkFlagsMutuallyExclusive("no-proxy", "proxy")
	return func() client.Mode {
		switch {
		case *never:
			return client.NeverProxy
		case *always:
			return client.AlwaysProxy
		}
		return client.ProxyUnlessPolicy
	}
}

// clientNames is the Args of a command that takes CLIENT...
func clientNames(_ *cobra.Command, names []string) error {
	for _, name := range names {
		if !slices.Contains(client.Names, name) {
			return usagef("unknown client %q; the clients are %s", name, strings.Join(client.Names, ", "))
		}
	}
	return nil
}

// chosenClients are those that were named, or else all that are installed.
func (a *app) chosenClients(names []string) []string {
	return slices.DeleteFunc(slices.Clone(client.Names), func(name string) bool {
		if len(names) > 0 {
			return !slices.Contains(names, name)
		}
		return !client.IsPresent(name, a.setupOf(name))
	})
}

// turnOn goes on past a client that can't be turned on.
func (a *app) turnOn(cmd *cobra.Command, names []string, with client.Installation, settings config.Settings, dryRun bool) error {
	if len(names) == 0 {
		notice(cmd, "None of %s is installed, so nothing was changed.", strings.Join(client.Names, ", "))
		return nil
	}
	var failures []error
	var turnedOn, lostProxy []string
	for _, name := range names {
		change, err := a.turnOneOn(cmd, name, with, dryRun)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", a.setupOf(name).Title(), err))
			continue
		}
		turnedOn = append(turnedOn, name)
		if len(change.Steps) > 0 && !change.UsesProxy() {
			lostProxy = append(lostProxy, name)
		}
	}
	if len(turnedOn) > 0 {
		printAfterOn(cmd, turnedOn, settings, dryRun)
	}
	a.nameOutgrownSessions(cmd, lostProxy)
	return errors.Join(failures...)
}

func (a *app) turnOneOn(cmd *cobra.Command, name string, with client.Installation, dryRun bool) (*client.Change, error) {
	if !dryRun {
		unlock, err := lockSetup(cmd)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	setup := a.setupOf(name)
	change, err := setup.On(cmd.Context(), with)
	if err != nil {
		return nil, err
	}
	if before, _ := setup.Installed(); before != nil && before.Mode != with.Mode && before.Mode != client.ProxyUnlessPolicy { // On has read it
		change.Notes = append(change.Notes, fmt.Sprintf("This replaces your earlier %s. Give that flag again to keep it.", before.Mode))
	}
	state := "is on"
	switch {
	case change.StaysOff:
		state = "is off"
	case len(change.Steps) == 0:
		state = "is already on"
	case dryRun:
		state = "would be turned on"
	}
	if !dryRun {
		if err := change.Apply(cmd.Context()); err != nil {
			return nil, err
		}
	}
	printChange(cmd.OutOrStdout(), setup.Title()+" "+state+".", change)
	return change, nil
}

func printChange(w io.Writer, heading string, change *client.Change) {
	fmt.Fprintln(w, heading)
	for _, step := range change.Steps {
		fmt.Fprintln(w, "  * "+termtext.Safe(step))
	}
	for _, note := range change.Notes {
		fmt.Fprintln(w, "  "+termtext.Safe(note))
	}
	fmt.Fprintln(w)
}

func printAfterOn(cmd *cobra.Command, names []string, settings config.Settings, dryRun bool) {
	w := cmd.OutOrStdout()
	sources := config.Sources{}
	dir, _ := archive.DefaultDir()
	switch {
	case !slices.ContainsFunc(names, func(name string) bool { return slices.Contains(archivedClients, name) }):
	case settings.ArchiveSessions:
		fmt.Fprintf(w, "From now on each session is archived, unencrypted, in %s.\n", termtext.Line(dir))
		fmt.Fprintf(w, "To stop that, set automatic = false under [archive] in %s.\n", termtext.Line(sources.File()))
	default:
		fmt.Fprintf(w, "Sessions are not archived, since automatic is false in %s.\n", termtext.Line(sources.File()))
	}
	if dryRun {
		fmt.Fprintln(w, "This was a dry run: nothing was changed.")
		return
	}
	fmt.Fprintln(w, "`gobstopper doctor` tests the set-up, and `gobstopper savings` shows what it has saved.")
	fmt.Fprintln(w, "`gobstopper off` undoes it; run that before you remove gobstopper.")
	err := withArchive(briefly(cmd.Context()), openArchive, func(*archive.Archive) error { return nil })
	if err != nil && !errors.Is(err, archive.ErrBusy) {
		notice(cmd, "warning: nothing is cut or archived until the archive can be written: %v", err)
	}
}
