package admit

import (
	"fmt"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Rule names one thing that the gate requires.
type Rule string

// The rules of the gate.
const (
	Shape         Rule = "edit-shape"
	EditLimit     Rule = "max-edits"
	ItemLimit     Rule = "max-items"
	OneSummary    Rule = "one-summary"
	SummarySize   Rule = "summary-size"
	ControlAlone  Rule = "control-alone"
	Known         Rule = "known-result"
	Live          Rule = "live-result"
	Eligible      Rule = "eligible-result"
	Protected     Rule = "protected-result"
	Recent        Rule = "recent-result"
	NamedOnce     Rule = "named-once"
	Smaller       Rule = "smaller-marker"
	MarkerText    Rule = "marker-text"
	OnlyOutput    Rule = "only-tool-output"
	Spans         Rule = "sorted-spans"
	AnthropicOnly Rule = "anthropic-only"
	Resumable     Rule = "resumable-session"
)

// Refusal is the gate's answer to a plan that breaks a rule.
type Refusal struct {
	Rule   Rule
	Detail string
}

func (r *Refusal) Error() string { return fmt.Sprintf("plan refused (%s): %s", r.Rule, r.Detail) }

func refuse(rule Rule, format string, args ...any) error {
	return &Refusal{rule, fmt.Sprintf(format, args...)}
}

// refuseEdit explains the verdict on the edit at position n.
func refuseEdit(verdict limits.Verdict, edits []transcript.Edit, n int) error {
	switch verdict {
	case limits.TooManyEdits:
		return refuse(EditLimit, "it has %d edits and the limit is %d; one elide edit may name any number of results", len(edits), limits.MaxEdits)
	case limits.ControlNotAlone:
		return refuse(ControlAlone, "a provider control or a cache edit must be its plan's only edit")
	case limits.SecondSummary:
		return refuse(OneSummary, "edit %d is a second summary, and a plan may have one", n+1)
	case limits.SummaryTooLong:
		return refuse(SummarySize, "the summary has %d bytes and the limit is %d", len(edits[n].Text), limits.MaxSummaryBytes)
	default:
		return refuse(Shape, "edit %d is of an unknown kind", n+1)
	}
}
