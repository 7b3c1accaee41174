package sample

import (
	"encoding/json"
	"io"
	"time"
)

type codexRecord struct {
	Timestamp string `json:"timestamp"`
	Ordinal   int    `json:"ordinal"`
	Type      string `json:"type"`
	Payload   any    `json:"payload"`
}

type codexMeta struct {
	SessionID  string `json:"session_id"`
	ID         string `json:"id"`
	Timestamp  string `json:"timestamp"`
	Dir        string `json:"cwd"`
	Originator string `json:"originator"`
	Version    string `json:"cli_version"`
	Source     string `json:"source"`
	Mode       string `json:"history_mode"`
}

// Item is an item of the Responses API.
type Item struct {
	Type      string  `json:"type"`
	Role      string  `json:"role,omitempty"`
	Content   []Part  `json:"content,omitempty"`
	Summary   []Part  `json:"summary,omitempty"`
	Name      string  `json:"name,omitempty"`
	Arguments string  `json:"arguments,omitempty"`
	CallID    string  `json:"call_id,omitempty"`
	Output    *string `json:"output,omitempty"`
}

// Part is a piece of an item's text.
type Part struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// codexPayload has the fields of every payload that is not an item.
type codexPayload struct {
	Type        string     `json:"type,omitempty"`
	Model       string     `json:"model,omitempty"`
	CallID      string     `json:"call_id,omitempty"`
	Output      string     `json:"aggregated_output,omitempty"`
	Turns       int        `json:"num_turns,omitempty"`
	Info        *codexInfo `json:"info,omitempty"`
	Message     string     `json:"message,omitempty"`
	Replacement []Item     `json:"replacement_history,omitempty"`
}

type codexInfo struct {
	Total  codexUsage `json:"total_token_usage"`
	Last   codexUsage `json:"last_token_usage"`
	Window int        `json:"model_context_window"`
}

type codexUsage struct {
	Input     int `json:"input_tokens"`
	Cached    int `json:"cached_input_tokens"`
	Output    int `json:"output_tokens"`
	Reasoning int `json:"reasoning_output_tokens"`
	Total     int `json:"total_tokens"`
}

func promptItem(text string) Item {
	return Item{Type: "message", Role: "user", Content: []Part{{"input_text", text}}}
}

// Items returns the step as items: its prompt, its answer and its results.
func (s Step) Items() []Item {
	var items []Item
	if s.Prompt != "" {
		items = append(items, promptItem(s.Prompt))
	}
	if s.Thinking != "" {
		items = append(items, Item{Type: "reasoning", Summary: []Part{{"summary_text", s.Thinking}}})
	}
	if s.Text != "" {
		items = append(items, Item{Type: "message", Role: "assistant", Content: []Part{{"output_text", s.Text}}})
	}
	for _, call := range s.Calls {
		arguments, _ := json.Marshal(call.Input) // a struct of strings always marshals
		items = append(items, Item{Type: "function_call", Name: call.Tool, Arguments: string(arguments), CallID: call.ID})
	}
	for _, call := range s.Calls {
		items = append(items, Item{Type: "function_call_output", CallID: call.ID, Output: &call.Output})
	}
	return items
}

// WriteCodex writes the conversation as a Codex session.
func WriteCodex(w io.Writer, c Conversation) error {
	rec := newRecorder(w, c.Start)
	ordinal := 0
	write := func(kind string, payload any) {
		rec.write(codexRecord{Timestamp: rec.timestamp(), Ordinal: ordinal, Type: kind, Payload: payload})
		ordinal++
	}
	write("session_meta", codexMeta{
		SessionID:  c.ID,
		ID:         c.ID,
		Timestamp:  rec.timestamp(),
		Dir:        c.Dir,
		Originator: "codex_cli_rs",
		Version:    "0.169.0",
		Source:     "cli",
		Mode:       "paginated",
	})
	write("turn_context", codexPayload{Model: "gpt-5.5"})
	info := codexInfo{Window: 258_400}
	for _, step := range c.Steps {
		input, cached := rec.request(step, 30*time.Minute)
		if step.Compact {
			write("compacted", codexPayload{Message: CompactSummary, Replacement: []Item{promptItem(CompactSummary)}})
		}
		for _, item := range step.Items() {
			if item.Output != nil {
				write("event_msg", codexPayload{Type: "exec_command_end", CallID: item.CallID, Output: *item.Output})
			}
			write("response_item", item)
		}
		info.Last = codexUsage{Input: input, Cached: cached, Output: step.outputTokens(), Total: input + step.outputTokens()}
		info.Total.Input += input
		info.Total.Total += info.Last.Total
		write("event_msg", codexPayload{Type: "token_count", Info: &info})
		if step.Dead {
			write("event_msg", codexPayload{Type: "thread_rolled_back", Turns: 1})
		}
	}
	return rec.finish()
}
