package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/client"
	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/plan/prices"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

func (a *app) offCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "off [CLIENT...]",
		Short: "Undo `on`, and keep the archive",
		Long: "Puts back the settings of the named clients, or of all. What you have changed in them since stays.\n" +
			"A session that is open keeps its proxy until it ends, since it would break without it.\n\n" +
			"A proxied session is whole on disk, and may have outgrown its model's window. Each such session is named,\n" +
			"with the command that makes a copy which fits.",
		Example:   "gobstopper off\ngobstopper off codex",
		Args:      clientNames,
		ValidArgs: client.Names,
	}
	offerHomeFlags(cmd, a.claudeHome(), a.codexHome())
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		var failures []error
		var turnedOff []string
		for _, name := range a.chosenClients(names) {
			changed, err := a.turnOff(cmd, name)
			if err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", a.setupOf(name).Title(), err))
			} else if changed {
				turnedOff = append(turnedOff, name)
			}
		}
		if len(turnedOff) > 0 {
			fmt.Fprintln(cmd.OutOrStdout(), "The archive is kept. A session that is open keeps its proxy until it ends, so restart any that you have.")
			a.nameOutgrownSessions(cmd, turnedOff)
		} else if len(failures) == 0 {
			fmt.Fprintln(cmd.OutOrStdout(), "Nothing was on, so nothing was changed.")
		}
		return errors.Join(failures...)
	}
	return cmd
}

func (a *app) turnOff(cmd *cobra.Command, name string) (changed bool, err error) {
	setup := a.setupOf(name)
	if change, err := setup.Off(); err != nil || len(change.Steps) == 0 { // then not even the lock's file is made
		return false, err
	}
	unlock, err := lockSetup(cmd)
	if err != nil {
		return false, err
	}
	defer unlock()
	change, err := setup.Off()
	if err != nil || len(change.Steps) == 0 {
		return false, err
	}
	if err := change.Apply(cmd.Context()); err != nil {
		return false, err
	}
	printChange(cmd.OutOrStdout(), setup.Title()+" is off.", change)
	if mark, err := a.archiveMark(name); err == nil {
		_ = mark.clear() // if it stays, the next `on` also archives the sessions in between
	}
	return true, nil
}

// nameOutgrownSessions lists the sessions of these clients that fit their model's window only with their live cuts.
func (a *app) nameOutgrownSessions(cmd *cobra.Command, clients []string) {
	if len(clients) == 0 {
		return
	}
	done := showProgress(cmd, "Measuring the sessions that were cut")
	outgrown, err := a.outgrownSessions(cmd, clients)
	done()
	if err != nil {
		notice(cmd, "warning: not every session could be measured: %v", err)
	}
	if len(outgrown) == 0 {
		return
	}
	w := cmd.OutOrStdout()
	fmt.Fprintln(w, "\nWithout its cuts, each of these sessions fills its model's window. The command makes a copy that fits:")
	for _, s := range outgrown {
		fmt.Fprintf(w, "  %s  # %s, about %s of %s tokens: %s\n", termtext.Command(slices.Concat([]string{"gobstopper", "apply", s.id}, a.homeArguments())...),
			s.client, termtext.Count(s.tokens), termtext.Count(s.window), termtext.Line(s.title))
	}
}

type outgrownSession struct {
	client, id, title string
	tokens, window    int64
}

func (a *app) outgrownSessions(cmd *cobra.Command, clients []string) ([]outgrownSession, error) {
	summaries, err := storedSummaries(briefly(cmd.Context()), nil)
	proxied := map[string]bool{}
	for _, s := range summaries {
		proxied[s.Session] = s.Requests > 0
	}
	watched := config.Sources{}.WatchLeniently(func(error) {})
	var outgrown []outgrownSession
	for _, name := range clients {
		settings := watched.For(name)
		entries, findErr := a.homes.FindOf(name)
		err = errors.Join(err, findErr)
		for _, entry := range entries {
			if !proxied[entry.ID] {
				continue
			}
			found, measureErr := a.measureWhole(entry, settings)
			err = errors.Join(err, measureErr)
			outgrown = append(outgrown, found...)
		}
	}
	return outgrown, err
}

// measureWhole returns the session if it is near its window or past it, and otherwise nothing.
func (a *app) measureWhole(entry session.Entry, settings config.Settings) ([]outgrownSession, error) {
	s, err := a.homes.OpenTitled(entry, transcript.Options{})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	pricing := settings.Models.For(prices.SessionUse(s.Format, s.Index))
	count := plan.Measure(&s.Segment)
	if pricing.Window == 0 || count.Reported || count.Tokens < pricing.Near() { // a size that was reported has fitted
		return nil, nil
	}
	return []outgrownSession{{client: entry.Client, id: entry.ID, title: s.Meta.Title, tokens: count.Tokens, window: pricing.Window}}, nil
}
