package standin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const maxCacheMarks = 4

type messagesBody struct {
	envelope
	System   parts `json:"system"`
	Messages []struct {
		Role    string `json:"role"`
		Content parts  `json:"content"`
	} `json:"messages"`
	Thinking struct {
		Type    string `json:"type"`
		Binding *struct {
			OnMismatch string `json:"prefix_mismatch_behavior"`
		} `json:"block_binding"`
	} `json:"thinking"`
	ContextManagement json.RawMessage `json:"context_management"`
}

func readMessages(r *Request) error {
	var body messagesBody
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	body.fill(r)
	var marks int
	var refusal error
	r.preamble, marks = canonical(slices.Concat(body.System, body.Tools)...)
	for i, message := range body.Messages {
		if len(message.Content) == 0 && message.Role != "system" {
			refusal = fmt.Errorf("messages.%d: all messages must have non-empty content", i)
		}
		for j, raw := range message.Content {
			block, marked, err := readBlock(message.Role, raw)
			if err != nil {
				refusal = fmt.Errorf("messages.%d.content.%d: %w", i, j, err)
			}
			r.History = append(r.History, block)
			marks += marked
		}
	}
	if marks > maxCacheMarks {
		refusal = fmt.Errorf("a maximum of %d blocks with cache_control may be provided, found %d", maxCacheMarks, marks)
	}
	refusal = cmp.Or(refusal, checkPairs(r.History), checkResultsFollow(r.History), body.checkBetas(r))
	if binding := body.Thinking.Binding; refusal != nil || binding != nil && binding.OnMismatch == "drop_block" {
		return refusal
	}
	return checkBinding(r)
}

func readBlock(role string, raw json.RawMessage) (Block, int, error) {
	var b struct {
		Type, ID, Text, Thinking, Signature string
		Input                               json.RawMessage
		Content                             joinedText
		CallID                              string `json:"tool_use_id"`
	}
	err := json.Unmarshal(raw, &b)
	text, marks := canonical(raw)
	block := Block{Role: role, Kind: Other, JSON: text}
	switch b.Type {
	case "text":
		block.Kind = Text
		block.Text = b.Text
		if b.Text == "" && role != "system" {
			err = errors.New("text content blocks must be non-empty")
		}
	case "thinking", "redacted_thinking":
		block.Kind = Thinking
		block.Text = b.Thinking
		block.signature = b.Signature
		if marks > 0 || b.Type == "thinking" && b.Signature == "" {
			err = errors.New("a thinking block needs its signature, and takes no cache_control")
		}
	case "tool_use":
		block.Kind = ToolCall
		block.ID = b.ID
		block.Text = string(b.Input)
	case "tool_result":
		block.Kind = ToolResult
		block.ID = b.CallID
		block.Text = string(b.Content)
	}
	return block, marks, err
}

func (b messagesBody) checkBetas(r *Request) error {
	betas := strings.Join(r.Header.Values("Anthropic-Beta"), ",")
	switch {
	case b.ContextManagement != nil && !strings.Contains(betas, "context-management-2025-06-27"):
		return errors.New("context_management: Extra inputs are not permitted")
	case b.Thinking.Binding == nil:
		return nil
	case !strings.Contains(betas, "thinking-binding-controls-2026-08-01"), b.Thinking.Type == "disabled", b.Thinking.Type == "":
		return errors.New("thinking.block_binding: Extra inputs are not permitted")
	}
	return nil
}

type messagesUsage struct {
	Input   int `json:"input_tokens,omitempty"`
	Written int `json:"cache_creation_input_tokens,omitempty"`
	Read    int `json:"cache_read_input_tokens,omitempty"`
	Output  int `json:"output_tokens,omitempty"`
}

type messagesAnswer struct {
	ID         string          `json:"id"`
	Type       string          `json:"type"`
	Role       string          `json:"role"`
	Model      string          `json:"model"`
	Content    []messagesBlock `json:"content"`
	StopReason *string         `json:"stop_reason"`
	Usage      messagesUsage   `json:"usage"`
}

// messagesBlock is a content block or a delta.
type messagesBlock struct {
	Type        string          `json:"type,omitempty"`
	ID          string          `json:"id,omitempty"`
	Name        string          `json:"name,omitempty"`
	Input       json.RawMessage `json:"input,omitempty"`
	Text        *string         `json:"text,omitempty"`
	Thinking    *string         `json:"thinking,omitempty"`
	Signature   *string         `json:"signature,omitempty"`
	PartialJSON string          `json:"partial_json,omitempty"`
	StopReason  string          `json:"stop_reason,omitempty"`
}

type messagesEvent struct {
	Type    string         `json:"type"`
	Message messagesAnswer `json:"message,omitzero"`
	Index   *int           `json:"index,omitempty"`
	Block   messagesBlock  `json:"content_block,omitzero"`
	Delta   messagesBlock  `json:"delta,omitzero"`
	Usage   messagesUsage  `json:"usage,omitzero"`
}

func answerMessages(r Request, step Step) (any, []event) {
	var events []event
	send := func(e messagesEvent) { events = append(events, newEvent(e.Type, e)) }
	fresh := step.Tokens - step.cached()
	answer := messagesAnswer{
		ID: newID("msg_"), Type: "message", Role: "assistant", Model: r.Model, Content: []messagesBlock{},
		Usage: messagesUsage{Input: min(fresh, 10), Written: max(fresh-10, 0), Read: step.cached(), Output: 1},
	}
	send(messagesEvent{Type: "message_start", Message: answer})
	add := func(whole, start messagesBlock, deltas ...messagesBlock) {
		index := new(len(answer.Content))
		answer.Content = append(answer.Content, whole)
		start.Type = whole.Type
		send(messagesEvent{Type: "content_block_start", Index: index, Block: start})
		for _, delta := range deltas {
			send(messagesEvent{Type: "content_block_delta", Index: index, Delta: delta})
		}
		send(messagesEvent{Type: "content_block_stop", Index: index})
	}
	if step.Thinking != "" {
		signature := sign(r, step.Thinking)
		add(messagesBlock{Type: "thinking", Thinking: &step.Thinking, Signature: &signature}, messagesBlock{Thinking: new(""), Signature: new("")},
			messagesBlock{Type: "thinking_delta", Thinking: &step.Thinking}, messagesBlock{Type: "signature_delta", Signature: &signature})
	}
	if step.Text != "" {
		add(messagesBlock{Type: "text", Text: &step.Text}, messagesBlock{Text: new("")}, messagesBlock{Type: "text_delta", Text: &step.Text})
	}
	stop := "end_turn"
	for _, call := range step.Calls {
		id := newID("toolu_")
		add(messagesBlock{Type: "tool_use", ID: id, Name: call.Name, Input: []byte(call.Input)}, messagesBlock{ID: id, Name: call.Name, Input: []byte("{}")},
			messagesBlock{Type: "input_json_delta", PartialJSON: call.Input})
		stop = "tool_use"
	}
	send(messagesEvent{Type: "message_delta", Delta: messagesBlock{StopReason: stop}, Usage: messagesUsage{Output: OutputTokens}})
	send(messagesEvent{Type: "message_stop"})
	answer.StopReason = &stop
	answer.Usage.Output = OutputTokens
	return answer, events
}
