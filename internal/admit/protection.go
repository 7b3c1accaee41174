package admit

import (
	"github.com/gobstopper/gobstopper/internal/admit/protect"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// newMatcher returns nil if nothing is protected.
func newMatcher(items []transcript.Item, rules Rules) *protect.Matcher {
	if len(rules.Protect) == 0 {
		return nil
	}
	tools := map[string]bool{}
	for i := range items {
		tools[items[i].Tool] = true
	}
	return protect.New(rules.Protect, tools, rules.Dirs)
}

// isProtected reports whether the protect setting names a result, by its tool or by a path in its call's input.
func (g *Gate) isProtected(result int) (bool, error) {
	if g.matcher == nil || g.Keep(result) != transcript.Eligible {
		return false, nil
	}
	if g.matcher.Tool(g.index.Items[result].Tool) {
		return true, nil
	}
	input, err := g.index.CallInput(g.doc, result)
	return g.matcher.Input(input), err
}
