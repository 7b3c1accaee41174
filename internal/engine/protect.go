package engine

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/admit/protect"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// protection remembers which results the patterns name, so that each call's input is read once.
type protection struct {
	patterns []string
	// named is keyed by the result's offset, which is the same in every history of the document.
	named map[int64]bool
}

// Protect marks the results that the patterns name, by their tool or by a path in their call's input, so that
// no strategy picks them and the gate refuses them. Propose, Step and Admit call it.
func (t *Transcript) Protect(patterns []string) error {
	if len(patterns) == 0 {
		return nil
	}
	if !slices.Equal(patterns, t.protection.patterns) {
		*t.protection = protection{patterns, map[int64]bool{}}
	}
	tools := map[string]bool{}
	for i := range t.Items {
		tools[t.Items[i].Tool] = true
	}
	matcher := protect.New(patterns, tools, t.Meta.Dir)
	for i := range t.Items {
		item := &t.Items[i]
		if item.Kind != transcript.Result || item.Keep != transcript.Eligible {
			continue
		}
		named, err := t.names(matcher, item)
		if err != nil {
			return err
		}
		if named {
			item.Keep = transcript.KeepProtected
		}
	}
	return nil
}

func (t *Transcript) names(matcher *protect.Matcher, result *transcript.Item) (bool, error) {
	if named := matcher.Tool(result.Tool); named || result.Call < 0 {
		return named, nil
	}
	named, known := t.protection.named[result.Span.Off]
	if !known {
		input, err := t.Doc.Bytes(t.Items[result.Call].Span)
		if err != nil {
			return false, err
		}
		named = matcher.Input(input)
		t.protection.named[result.Span.Off] = named
	}
	return named, nil
}
