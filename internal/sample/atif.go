package sample

import (
	"io"
	"time"
)

type atifTrajectory struct {
	Version string     `json:"schema_version"`
	ID      string     `json:"session_id"`
	Agent   atifAgent  `json:"agent"`
	Steps   []atifStep `json:"steps"`
	Final   atifTotals `json:"final_metrics"`
}

type atifAgent struct {
	Name    string            `json:"name"`
	Version string            `json:"version"`
	Model   string            `json:"model_name"`
	Extra   map[string]string `json:"extra"`
}

type atifTotals struct {
	Prompt int `json:"total_prompt_tokens"`
	Steps  int `json:"total_steps"`
}

type atifStep struct {
	ID          int                          `json:"step_id"`
	Timestamp   string                       `json:"timestamp"`
	Source      string                       `json:"source"`
	Message     string                       `json:"message"`
	Reasoning   string                       `json:"reasoning_content,omitempty"`
	Calls       []atifCall                   `json:"tool_calls,omitempty"`
	Observation atifObservation              `json:"observation,omitzero"`
	Metrics     atifMetrics                  `json:"metrics,omitzero"`
	Extra       map[string]map[string]string `json:"extra,omitempty"`
}

type atifCall struct {
	ID    string `json:"tool_call_id"`
	Tool  string `json:"function_name"`
	Input Input  `json:"arguments"`
}

type atifObservation struct {
	Results []atifResult `json:"results"`
}

type atifResult struct {
	CallID  string `json:"source_call_id"`
	Content string `json:"content"`
}

type atifMetrics struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Cached     int `json:"cached_tokens"`
}

// WriteATIF writes the conversation as a pretty-printed ATIF trajectory, which has no place for dead steps.
func WriteATIF(w io.Writer, c Conversation) error {
	rec := newRecorder(w, c.Start)
	t := atifTrajectory{
		Version: "ATIF-v1.7",
		ID:      c.ID,
		Agent:   atifAgent{Name: "sample", Version: "1.0", Model: "gpt-5.5", Extra: map[string]string{"cwd": c.Dir}},
		Steps:   []atifStep{},
	}
	add := func(s atifStep) {
		s.ID = len(t.Steps) + 1
		s.Timestamp = rec.timestamp()
		t.Steps = append(t.Steps, s)
		t.Final.Prompt += s.Metrics.Prompt
		t.Final.Steps = s.ID
	}
	for _, step := range c.Steps {
		input, cached := rec.request(step, 5*time.Minute)
		if step.Compact {
			add(atifStep{Source: "system", Extra: map[string]map[string]string{"context_management": {"type": "compaction", "boundary": "replace"}}})
			add(atifStep{Source: "user", Message: CompactSummary})
		}
		if step.Dead {
			continue
		}
		if step.Prompt != "" {
			add(atifStep{Source: "user", Message: step.Prompt})
		}
		answer := atifStep{Source: "agent", Message: step.Text, Reasoning: step.Thinking, Metrics: atifMetrics{
			Prompt:     input,
			Completion: step.outputTokens(),
			Cached:     cached,
		}}
		for _, call := range step.Calls {
			answer.Calls = append(answer.Calls, atifCall{ID: call.ID, Tool: call.Tool, Input: call.Input})
			answer.Observation.Results = append(answer.Observation.Results, atifResult{call.ID, call.Output})
		}
		add(answer)
	}
	rec.encoder.SetIndent("", "  ")
	rec.write(t)
	return rec.finish()
}
