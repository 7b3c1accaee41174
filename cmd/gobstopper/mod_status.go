package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/session/archived"
	"github.com/gobstopper/gobstopper/internal/transcript"
	"github.com/gobstopper/gobstopper/internal/ui/savingsreport"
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
	lines = append(lines, describeSession(summary, m.savedSize(event.Session))...)
	if status, _ := storedStatus(briefly(m.cmd.Context()), event.Session); status.Figures.SavedTokens != 0 {
		lines = append(lines, savingsreport.Headline(status.Figures)+" `gobstopper savings` has more.")
	}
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

// savedSize is the size of a session's prompt as list and inspect give it. The zero value stands for no saved session.
type savedSize struct {
	live, uncut int64
	// markers is how many outputs the proxy sends as markers.
	markers int
}

// savedSize reads the session's file. The proxy's own last count may be that of a subagent, and knows nothing of a fork's past.
func (m *mod) savedSize(id string) savedSize {
	entry, err := m.homes.Resolve(id, m.process.Dir)
	if err != nil || entry.ID != id {
		return savedSize{} // the client writes no file before the first prompt
	}
	s, err := m.homes.Open(entry, transcript.Options{})
	if err != nil {
		return savedSize{}
	}
	defer s.Close()
	archived.Describe(m.cmd.Context(), readArchive, s) // the caller warns of an archive that fails
	size := savedSize{live: s.LiveTokens(), uncut: plan.Measure(&s.Segment).Tokens}
	if s.Live.InForce {
		size.markers = s.Live.Results()
	}
	return size
}

// describePrompt gives the size of the prompt, or "" if nothing says it.
func describePrompt(s live.Summary, saved savedSize) string {
	switch {
	case saved.live < saved.uncut:
		return fmt.Sprintf("The prompt has %s tokens, and would have about %s with no cuts.", termtext.Count(saved.live), termtext.Count(saved.uncut))
	case saved.live > 0:
		return "The prompt has " + termtext.Count(saved.live) + " tokens."
	case s.ContextTokens > 0:
		return "The last prompt had " + termtext.Count(s.ContextTokens) + " tokens."
	}
	return ""
}

func describeSession(s live.Summary, saved savedSize) []string {
	var lines []string
	if prompt := describePrompt(s, saved); prompt != "" {
		lines = append(lines, prompt)
	}
	if s.InputTokens > 0 {
		lines = append(lines, fmt.Sprintf("%s so far, and %.0f%% of all input came from the cache.",
			termtext.Plural(s.Requests, "request"), 100*float64(s.CachedTokens)/float64(s.InputTokens)))
	}
	if s.LastCut == nil && saved.markers > 0 {
		return append(lines, "The cuts of the session that this one came from keep "+termtext.Plural(saved.markers, "old tool output")+" out of the prompt.")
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
