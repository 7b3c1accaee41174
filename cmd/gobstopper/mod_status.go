package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// status answers /gobstopper.
func (m *mod) status() error {
	var event struct {
		Session string `json:"session_id"`
	}
	if err := m.read(&event); err != nil {
		return err
	}
	routing := m.process.RouteClaude(m.cmd.Context())
	lines := []string{"Requests go through a proxy on " + routing.Address + "."}
	if routing.Address == "" {
		lines[0] = "No proxy is used, because " + routing.Direct + ". Old output is cut in place of a summary."
	}
	summary, err := m.summaryOf(event.Session, routing.Status.Conversations)
	lines = append(lines, describeSession(summary)...)
	if err != nil {
		lines = append(lines, fmt.Sprintf("warning: nothing is cut or archived while the archive fails: %v", err))
	} else {
		lines = append(lines, m.describeSettings()...)
	}
	return m.answer(struct {
		Text string `json:"text"`
	}{termtext.Safe(strings.Join(lines, "\n"))})
}

// summaryOf joins what the archive and the running proxy know of a session.
func (m *mod) summaryOf(session string, running []live.Summary) (live.Summary, error) {
	all, err := storedSummaries(briefly(m.cmd.Context()), running)
	if i := slices.IndexFunc(all, func(s live.Summary) bool { return s.Client == "claude" && s.Session == session }); i >= 0 {
		return all[i], err
	}
	return live.Summary{}, err
}

func describeSession(s live.Summary) []string {
	var lines []string
	if s.InputTokens > 0 {
		lines = append(lines, fmt.Sprintf("%s so far. The last prompt had %s tokens, and %.0f%% of all input came from the cache.",
			termtext.Plural(s.Requests, "request"), termtext.Count(s.ContextTokens), 100*float64(s.CachedTokens)/float64(s.InputTokens)))
	}
	if s.LastCut == nil {
		return append(lines, "Nothing has been cut in this session.")
	}
	cuts := termtext.Plural(s.Cuts, "cut") + " took " + termtext.Plural(s.Elided, "old tool output") + " out of the prompt"
	if s.SummariesReplaced > 0 {
		cuts += fmt.Sprintf(", %d in place of a summary", s.SummariesReplaced)
	}
	lines = append(lines, cuts+". `gobstopper search TEXT` finds any of them.",
		fmt.Sprintf("The last was %s: %s.", humanize.Time(s.LastCut.At), s.LastCut.Reason))
	if s.Caution != "" {
		lines = append(lines, "Now "+s.Caution+".")
	}
	return lines
}

func (m *mod) describeSettings() []string {
	if err := m.flags.load(); err != nil {
		return []string{fmt.Sprintf("No new cuts are made until the settings are mended: %v", err)}
	}
	var lines []string
	if policy, err := m.flags.policy("claude"); err == nil && !policy.Enabled {
		lines = append(lines, "New cuts are disabled; `gobstopper config enable` allows them.")
	}
	if archives, _ := m.archivesUnasked("claude"); archives { // an error means that it does not
		return append(lines, "The session is archived when it ends.")
	}
	return append(lines, "The session is not archived by itself.")
}
