package atif

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// step is what an index needs of one step.
type step struct {
	id, source, timestamp, model, reasoning, metrics, modelCalls, extra jsonspan.Value

	message content.Shape
	calls   []transcript.Item
	// results have the id that their source_call_id gives, which may be none.
	results []transcript.Item
}

func readStep(c *jsonspan.Cursor) *step {
	s := new(step)
	for key := range c.Members() {
		switch string(key) {
		case "step_id":
			s.id = c.Value()
		case "source":
			s.source = c.Value()
		case "timestamp":
			s.timestamp = c.Value()
		case "model_name":
			s.model = c.Value()
		case "reasoning_content":
			s.reasoning = c.Value()
		case "metrics":
			s.metrics = c.Value()
		case "llm_call_count":
			s.modelCalls = c.Value()
		case "extra":
			s.extra = c.Value()
		case "message":
			s.message = content.Measure(c)
		case "tool_calls":
			s.calls = readList(c, readCall)
		case "observation":
			s.results = nil
			for key := range c.Members() {
				if string(key) == "results" {
					s.results = readList(c, readResult)
				}
			}
		}
	}
	return s
}

func readList(c *jsonspan.Cursor, read func(*jsonspan.Cursor) transcript.Item) []transcript.Item {
	var items []transcript.Item
	for range c.Elements() {
		if limits.PlanFits(0, len(items)) { // one more is enough to have the history refused
			items = append(items, read(c))
		}
	}
	return items
}

func readCall(c *jsonspan.Cursor) transcript.Item {
	var id, tool, arguments jsonspan.Value
	for key := range c.Members() {
		switch string(key) {
		case "tool_call_id":
			id = c.Value()
		case "function_name":
			tool = c.Value()
		case "arguments":
			arguments = c.Value()
		}
	}
	call := content.Call(id.String(), tool.String(), arguments)
	if arguments.IsString() {
		return call
	}
	// The file's indentation and line ends were no part of what the model wrote.
	compact := jsontext.Value(bytes.Clone(arguments.Raw))
	if err := compact.Compact(); err == nil {
		call.Bytes = int64(len(compact))
	}
	return call
}

func readResult(c *jsonspan.Cursor) transcript.Item {
	var id, extra jsonspan.Value
	var shape content.Shape
	for key := range c.Members() {
		switch string(key) {
		case "source_call_id":
			id = c.Value()
		case "content":
			shape = content.Measure(c)
		case "extra":
			extra = c.Value()
		}
	}
	result := shape.Result(id.String())
	result.Failed = extra.Get("is_error").Bool()
	if shape.Raw == nil { // such as a reference to a subagent's trajectory
		result.Keep = transcript.KeepUnknownContent
	}
	return result
}

// linkResults gives an id to each result that names no call. Where as many of the step's calls lack a result,
// they are paired in order; otherwise the id comes from the result's position, which a copy keeps.
// It returns how many results name a call that the step does not make.
func (s *step) linkResults(number int) (unmatched int) {
	answered := make(map[string]bool, len(s.calls))
	for _, call := range s.calls {
		answered[call.ID] = false
	}
	var unlinked []int
	for i, result := range s.results {
		if result.ID == "" {
			unlinked = append(unlinked, i)
		} else if _, called := answered[result.ID]; called {
			answered[result.ID] = true
		} else {
			unmatched++
		}
	}
	if len(unlinked) == 0 {
		return unmatched
	}
	open := slices.DeleteFunc(slices.Clone(s.calls), func(call transcript.Item) bool { return answered[call.ID] })
	asked := slices.ContainsFunc(open, func(call transcript.Item) bool { return transcript.AsksAPerson(call.Tool) })
	for n, i := range unlinked {
		result := &s.results[i]
		if len(open) == len(unlinked) {
			result.ID = open[n].ID
		}
		if result.ID == "" {
			result.ID = fmt.Sprintf("step-%d-result-%d", number, i+1)
		}
		if asked { // any of them may be the answer
			result.Keep = transcript.KeepDecision
		}
	}
	return unmatched
}

// compacts reports whether the step replaces all of the history before it.
func (s *step) compacts() bool {
	return s.source.Is("system") && s.extra.Get("context_management").Get("boundary").Is("replace")
}
