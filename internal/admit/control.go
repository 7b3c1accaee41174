package admit

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// limitCacheEdit holds a provider that clears results itself to the gate's rules, as far as its API can say them.
// It can spare only whole tools, so a tool is excluded if one of its results must stay.
func (g *Gate) limitCacheEdit(edit transcript.CacheEdit) *transcript.CacheEdit {
	edit.KeepRecent = max(edit.KeepRecent, limits.MinKeepRecent)
	edit.Exclude = slices.Clone(edit.Exclude)
	mustStay := []transcript.Keep{transcript.KeepDecision, transcript.KeepToolReference, transcript.KeepProtected}
	for _, i := range g.results {
		tool := g.shown.Items[i].Tool
		if slices.Contains(mustStay, g.Keep(i)) && tool != "" && !slices.Contains(edit.Exclude, tool) {
			edit.Exclude = append(edit.Exclude, tool)
		}
	}
	return &edit
}

// Client is what the program that saved a session can do for a plan that leaves the work to it or to its provider.
type Client struct {
	Name string
	// Anthropic is set if it speaks Anthropic's API, and Resumes if it can open this session again.
	Anthropic, Resumes bool
}

// CheckControl refuses a plan's provider control or cache edit if the session's client can't perform it.
func (s *Selection) CheckControl(client Client) error {
	switch {
	case s.control == transcript.OpCacheEdit && !client.Anthropic:
		return refuse(AnthropicOnly, "only Anthropic's API takes a cache edit, and this session's client is %s", client.Name)
	case s.control != "" && !client.Resumes:
		return refuse(Resumable, "a control needs a session that its client can resume")
	}
	return nil
}
