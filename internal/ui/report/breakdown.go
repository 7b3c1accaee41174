package report

import (
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// Breakdown divides the context by where it came from. Its parts add up to the whole.
type Breakdown struct {
	// Fixed is what the first request held beside the conversation: the system prompt, tools and instructions.
	Fixed int64 `json:"fixed_prompt"`
	// Client is what the client added later, such as reminders, attachments, the output of commands and a compaction's summary.
	Client  int64 `json:"client"`
	Person  int64 `json:"person"`
	Agent   int64 `json:"agent"`
	Inputs  int64 `json:"tool_inputs"`
	Results int64 `json:"tool_results"`
	// Other is what the provider counted and the session's text does not explain: thinking, framing, tools loaded later.
	Other int64 `json:"other"`
}

// breakDown fills in the breakdown, and returns the tokens of each item. A provider counts only whole prompts, so an item is
// counted by its bytes, and all are scaled down if that gives more than there is.
func (r *Report) breakDown(t *engine.Transcript, count plan.Count) ([]int64, error) {
	b := &r.Breakdown
	s := &t.Segment
	opening := 0
	for opening < len(s.Items) && !s.Items[opening].Kind.Answer() {
		opening++
	}
	b.Fixed = min(plan.Unlisted(s, count.Rate), count.Tokens)
	b.Other = limits.Sub(count.Tokens, b.Fixed)
	scale := min(1, float64(b.Other)/float64(max(count.Rate.Items(s.Items), 1)))
	parts := map[transcript.Kind]*int64{
		transcript.Context: &b.Client, transcript.Prompt: &b.Person, transcript.Text: &b.Agent,
		transcript.Call: &b.Inputs, transcript.Result: &b.Results,
	}
	sizes := make([]int64, len(s.Items))
	for i := range s.Items {
		item := &s.Items[i]
		part := parts[item.Kind]
		if item.Kind == transcript.Context && i < opening {
			part = &b.Fixed
		}
		if part != nil {
			sizes[i] = min(int64(float64(count.Rate.Item(item))*scale), b.Other)
			*part += sizes[i]
			b.Other -= sizes[i]
		}
	}
	return sizes, r.separateUntyped(t, sizes)
}

// separateUntyped moves to the client's part what it sent in the person's name.
func (r *Report) separateUntyped(t *engine.Transcript, sizes []int64) error {
	for i := range t.Items {
		item := &t.Items[i]
		if item.Kind != transcript.Prompt || item.Bytes == 0 {
			continue
		}
		untyped := sizes[i]
		if item.Summary {
			r.Summary += sizes[i]
		} else {
			raw, err := t.Doc.Bytes(item.Span)
			if err != nil {
				return err
			}
			text := limits.Sub(sizes[i], item.ImageTokens)
			untyped = int64(float64(text) * fraction(content.UntypedBytes(raw), item.Bytes))
		}
		r.Breakdown.Person -= untyped
		r.Breakdown.Client += untyped
	}
	return nil
}

// bar is a line of the breakdown as both views draw it.
type bar struct {
	Label string
	// Kind names its colour.
	Kind   string
	Tokens int64
	// Elided is how much of it apply would replace by markers.
	Elided int64
	// Results is set on the bar of one tool.
	Results int
}

// bars lists the parts that hold anything, and then the tools: the largest by name, and the rest as one.
func (r *Report) bars(named int) []bar {
	b := r.Breakdown
	var bars []bar
	for _, part := range []bar{
		{Label: "Fixed prompt", Kind: "fixed", Tokens: b.Fixed},
		{Label: "Added by the client", Kind: "fixed", Tokens: b.Client - r.Summary},
		{Label: "Compaction summary", Kind: "fixed", Tokens: r.Summary},
		{Label: "Person", Kind: "person", Tokens: b.Person},
		{Label: "Agent", Kind: "agent", Tokens: b.Agent},
		{Label: "Thinking and other", Kind: "agent", Tokens: b.Other},
		{Label: "Tool inputs", Kind: "inputs", Tokens: b.Inputs},
	} {
		if part.Tokens > 0 {
			bars = append(bars, part)
		}
	}
	results := len(bars)
	bars = append(bars, bar{Label: "Tool results", Kind: "results", Tokens: b.Results})
	for i, tool := range r.Tools {
		if i <= named {
			bars = append(bars, bar{Label: tool.Name, Kind: "results"})
		}
		last := &bars[len(bars)-1]
		if i > named {
			last.Label = termtext.Plural(i-named+1, "other tool")
		}
		last.Tokens = limits.Add(last.Tokens, tool.Tokens)
		last.Elided = limits.Add(last.Elided, tool.Elided)
		last.Results += tool.Results
		bars[results].Elided = limits.Add(bars[results].Elided, tool.Elided)
	}
	return bars
}
