package standin

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

func readResponses(r *Request) error {
	var body struct {
		envelope
		Input    parts  `json:"input"`
		Previous string `json:"previous_response_id"`
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	body.fill(r)
	for _, raw := range body.Input {
		var item struct {
			Type, Role             string
			Content, Output, Input joinedText
			Arguments              joinedText
			Tools                  []json.RawMessage
			CallID                 string `json:"call_id"`
		}
		if err := json.Unmarshal(raw, &item); err != nil {
			return err
		}
		block := Block{Role: item.Role, Kind: Other, ID: item.CallID}
		block.JSON, _ = canonical(raw)
		switch {
		case item.Type == "additional_tools":
			r.Tools += len(item.Tools)
		case item.Type == "reasoning":
			block.Role = "assistant"
			block.Kind = Thinking
		case item.CallID != "" && strings.HasSuffix(item.Type, "_output"):
			block.Role = "tool"
			block.Kind = ToolResult
			block.Text = string(item.Output)
		case item.CallID != "":
			block.Role = "assistant"
			block.Kind = ToolCall
			block.Text = string(item.Arguments + item.Input)
		case item.Role != "":
			block.Kind = Text
			block.Text = string(item.Content)
		}
		r.History = append(r.History, block)
	}
	if body.Previous != "" {
		return nil // the calls are in the part of the conversation that was not sent
	}
	for i, block := range r.History {
		last := i+1 == len(r.History)
		if block.Kind == Thinking && (last || !slices.Contains([]string{"", "assistant"}, r.History[i+1].Role)) {
			return fmt.Errorf("input[%d] of type 'reasoning' was provided without its required following item", i)
		}
	}
	return checkPairs(r.History)
}

type responsesItem struct {
	Type      string          `json:"type"`
	ID        string          `json:"id"`
	Status    string          `json:"status,omitempty"`
	Role      string          `json:"role,omitempty"`
	Content   []responsesPart `json:"content,omitzero"`
	Summary   []responsesPart `json:"summary,omitempty"`
	Encrypted string          `json:"encrypted_content,omitempty"`
	CallID    string          `json:"call_id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Arguments string          `json:"arguments,omitempty"`
	Input     string          `json:"input,omitempty"`
}

type responsesPart struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type cachedTokens struct {
	Cached int `json:"cached_tokens"`
}

type responsesUsage struct {
	Input   int          `json:"input_tokens"`
	Details cachedTokens `json:"input_tokens_details"`
	Output  int          `json:"output_tokens"`
	Total   int          `json:"total_tokens"`
}

type responsesError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

type responsesAnswer struct {
	ID     string          `json:"id"`
	Object string          `json:"object"`
	Status string          `json:"status"`
	Model  string          `json:"model"`
	Output []responsesItem `json:"output"`
	Usage  responsesUsage  `json:"usage,omitzero"`
	Error  responsesError  `json:"error,omitzero"`
}

type responsesEvent struct {
	Type     string          `json:"type"`
	Response responsesAnswer `json:"response,omitzero"`
	Index    *int            `json:"output_index,omitempty"`
	ItemID   string          `json:"item_id,omitempty"`
	Delta    string          `json:"delta,omitempty"`
	Item     responsesItem   `json:"item,omitzero"`
}

func answerResponses(r Request, step Step) (any, []event) {
	var events []event
	send := func(e responsesEvent) { events = append(events, newEvent(e.Type, e)) }
	answer := responsesAnswer{ID: newID("resp_"), Object: "response", Status: "in_progress", Model: r.Model, Output: []responsesItem{}}
	send(responsesEvent{Type: "response.created", Response: answer})
	if f := step.Failure; f != nil {
		answer.Status = "failed"
		answer.Error = responsesError{f.Code, f.Message}
		send(responsesEvent{Type: "response.failed", Response: answer})
		return answer, events
	}
	answer.Output = responsesOutput(r, step)
	for i, item := range answer.Output {
		begun := item
		if item.Type == "message" {
			begun.Content = []responsesPart{}
		}
		send(responsesEvent{Type: "response.output_item.added", Index: &i, Item: begun})
		for _, part := range item.Content {
			send(responsesEvent{Type: "response.output_text.delta", Index: &i, ItemID: item.ID, Delta: part.Text})
		}
		item.Status = "completed"
		send(responsesEvent{Type: "response.output_item.done", Index: &i, Item: item})
	}
	answer.Status = "completed"
	answer.Usage = responsesUsage{
		Input:   step.Tokens,
		Details: cachedTokens{step.cached()},
		Output:  OutputTokens,
		Total:   step.Tokens + OutputTokens,
	}
	send(responsesEvent{Type: "response.completed", Response: answer})
	return answer, events
}

func responsesOutput(r Request, step Step) []responsesItem {
	if n := len(r.History); n > 0 && strings.Contains(r.History[n-1].JSON, `"type":"compaction_trigger"`) {
		return []responsesItem{{Type: "compaction", ID: newID("cmp_"), Encrypted: newID("")}}
	}
	items := []responsesItem{}
	if step.Thinking != "" {
		items = append(items, responsesItem{Type: "reasoning", ID: newID("rs_"), Encrypted: newID(""), Summary: []responsesPart{{"summary_text", step.Thinking}}})
	}
	if step.Text != "" {
		items = append(items, responsesItem{Type: "message", ID: newID("msg_"), Role: "assistant", Content: []responsesPart{{"output_text", step.Text}}})
	}
	for _, call := range step.Calls {
		item := responsesItem{Type: "function_call", ID: newID("fc_"), Arguments: call.Input}
		if call.Custom {
			item = responsesItem{Type: "custom_tool_call", ID: newID("ctc_"), Input: call.Input}
		}
		item.CallID = newID("call_")
		item.Name = call.Name
		items = append(items, item)
	}
	return items
}
