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
