package live

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
)

// Summary is a conversation as a status report gives it.
type Summary struct {
	Client   string    `json:"client"`
	Session  string    `json:"session_id"`
	Model    string    `json:"model"`
	LastUsed time.Time `json:"last_used"`
	Counts
	// ContextTokens is the size of the last prompt that the provider reported.
	ContextTokens int64 `json:"context_tokens"`
	// CachedUntil is when that prompt is due to leave the provider's cache.
	CachedUntil time.Time `json:"cached_until,omitzero"`
	LastCut     *LastCut  `json:"last_cut,omitzero"`
	// Refetched counts the cut outputs that the agent fetched again. Caution says why the conversation cuts less, if it does.
	Refetched int    `json:"refetched"`
	Caution   string `json:"caution,omitzero"`
}

func (s *state) summary(name archive.Conversation) Summary {
	return Summary{
		Client: name.Client, Session: name.Session, Model: s.Model, LastUsed: s.Updated,
		Counts: s.Counts, ContextTokens: s.Context, CachedUntil: s.CachedUntil, LastCut: s.LastCut,
		Refetched: s.Planner.Refetched(), Caution: s.caution(),
	}
}

func (s *state) caution() string {
	if s.TakenBack > 0 {
		return "cutting less: the provider refused an edit, so it was taken back, and that history is cut only if it is too long"
	}
	return s.Planner.Caution()
}

// Summaries lists the conversations that the editor has served lately, newest first.
func (e *Editor) Summaries() []Summary {
	summaries := []Summary{}
	for _, c := range e.conversations.all() {
		s := c.snapshot()
		summaries = append(summaries, s.summary(c.name))
	}
	return newestFirst(summaries)
}

// StoredSummaries lists the conversations that any proxy has saved in the archive, newest first. running are those of
// a running proxy, which may be ahead of them. With an error it still lists what it could read.
func StoredSummaries(ctx context.Context, a *archive.Archive, running []Summary) ([]Summary, error) {
	all := append([]Summary{}, running...)
	states, err := a.States(ctx)
	for _, stored := range states {
		var s state
		if json.Unmarshal(stored.State, &s) != nil {
			continue
		}
		summary := s.summary(stored.Conversation)
		i := slices.IndexFunc(running, func(r Summary) bool { return r.Client == summary.Client && r.Session == summary.Session })
		switch {
		case i < 0:
			all = append(all, summary)
		case summary.LastUsed.After(running[i].LastUsed):
			all[i] = summary
		}
	}
	return newestFirst(all), err
}

// StoredSummary is what any proxy has saved of one conversation. It is empty if that is nothing.
func StoredSummary(ctx context.Context, a *archive.Archive, name archive.Conversation) (Summary, error) {
	data, err := a.State(ctx, name)
	var s state
	s.catchUp(data)
	return s.summary(name), err
}

// newestFirst also leaves out the conversations without a turn, such as the thread in which Codex asks for a title.
func newestFirst(summaries []Summary) []Summary {
	summaries = slices.DeleteFunc(summaries, func(s Summary) bool { return s.Requests+s.Cuts == 0 })
	slices.SortFunc(summaries, func(a, b Summary) int {
		return cmp.Or(b.LastUsed.Compare(a.LastUsed), cmp.Compare(a.Session, b.Session))
	})
	return summaries
}
