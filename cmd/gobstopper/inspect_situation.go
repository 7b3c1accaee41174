package main

import (
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/client"
	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/engine/judge"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/ui/report"
)

// situation works out the commands that would give a report's figures. They work later, and from any directory.
func (a *app) situation(s *session.Session, flags *policyFlags, assumed config.Settings) report.Situation {
	situation := report.Situation{Judged: assumed.Judge.Backend != judge.Off, MinSavings: assumed.Policy.MinSavings}
	if s.ExportOnly() == "" && !s.Meta.Subagent {
		situation.Apply = slices.Concat([]string{"gobstopper", "apply", a.lastingName(s)}, flags.arguments("mid-turn"), a.homeArguments())
	}
	if slices.Contains(client.Names, s.Client()) {
		situation.Live = a.liveSetup(s.Client(), assumed)
	}
	return situation
}

// lastingName names a session by its id if that finds this file and no other, or else by its path.
func (a *app) lastingName(s *session.Session) string {
	id := s.Meta.ID
	entry, err := a.homes.Resolve(id, "")
	if err != nil || entry.ID != id || entry.Path != s.Path || strings.HasPrefix(id, "-") {
		return s.Path
	}
	return id
}

func (a *app) liveSetup(name string, assumed config.Settings) *report.LiveSetup {
	setup := a.setupOf(name)
	sources := config.Sources{}
	live := &report.LiveSetup{Title: setup.Title(), SettingsFile: underHome(sources.File())}
	if installed, err := setup.Installed(); err != nil || installed == nil || installed.Mode == client.NeverProxy {
		live.On = slices.Concat([]string{"gobstopper", "on", name}, a.homeArguments())
	}
	standing := config.Default()
	if all, err := sources.EveryClient(); err == nil { // if the file is bad, `on` says how
		standing = all[name]
	}
	// The live figures are those of auto, whatever the settings say, and no judge has a part in them.
	assumed.Policy.Enabled = true
	assumed.Policy.Strategy = plan.Auto
	assumed.Judge = standing.Judge
	live.Settings = config.Difference(name, standing, assumed)
	return live
}
