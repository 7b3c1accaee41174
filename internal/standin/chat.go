package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
)

type chatMessage struct {
	Role      string     `json:"role,omitempty"`
	Content   joinedText `json:"content,omitempty"`
	Reasoning string     `json:"reasoning_content,omitempty"`
	Calls     []chatCall `json:"tool_calls,omitempty"`
	CallID    string     `json:"tool_call_id,omitempty"`
}

type chatCall struct {
	Index    int    `json:"index"`
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

func readChat(r *Request) error {
	var body struct {
		envelope
		Messages []json.RawMessage `json:"messages"`
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	body.fill(r)
	var refusal error
	for i, raw := range body.Messages {
		var message chatMessage
		if err := json.Unmarshal(raw, &message); err != nil {
			return err
		}
		block := Block{Role: message.Role, Kind: Text, ID: message.CallID, Text: string(message.Content)}
		block.JSON, _ = canonical(raw)
		if message.Role == "tool" {
			block.Kind = ToolResult
		}
		if message.Role == "assistant" && message.Content == "" && len(message.Calls) == 0 {
			refusal = fmt.Errorf("messages[%d]: an assistant message needs content or tool_calls", i)
		}
		r.History = append(r.History, block)
		for _, call := range message.Calls {
			r.History = append(r.History, Block{Role: message.Role, Kind: ToolCall, ID: call.ID, Text: call.Function.Arguments})
		}
	}
	return cmp.Or(refusal, checkPairs(r.History), checkResultsFollow(r.History))
}

type chatChoice struct {
	Index   int          `json:"index"`
	Message *chatMessage `json:"message,omitempty"`
	Delta   *chatMessage `json:"delta,omitempty"`
	Finish  string       `json:"finish_reason,omitempty"`
}

type chatUsage struct {
	Prompt     int          `json:"prompt_tokens"`
	Details    cachedTokens `json:"prompt_tokens_details"`
	Completion int          `json:"completion_tokens"`
	Total      int          `json:"total_tokens"`
}

type chatAnswer struct {
	ID      string       `json:"id"`
	Object  string       `json:"object"`
	Model   string       `json:"model"`
	Choices []chatChoice `json:"choices"`
	Usage   chatUsage    `json:"usage,omitzero"`
}

func answerChat(r Request, step Step) (any, []event) {
	message := &chatMessage{Role: "assistant", Content: joinedText(step.Text), Reasoning: step.Thinking}
	finish := "stop"
	for i, call := range step.Calls {
		made := chatCall{Index: i, ID: newID("call_"), Type: "function"}
		made.Function.Name = call.Name
		made.Function.Arguments = call.Input
		message.Calls = append(message.Calls, made)
		finish = "tool_calls"
	}
	id := newID("chatcmpl-")
	usage := chatUsage{
		Prompt:     step.Tokens,
		Details:    cachedTokens{step.cached()},
		Completion: OutputTokens,
		Total:      step.Tokens + OutputTokens,
	}
	chunk := func(usage chatUsage, choices ...chatChoice) event {
		return newEvent("", chatAnswer{
			ID:      id,
			Object:  "chat.completion.chunk",
			Model:   r.Model,
			Choices: append([]chatChoice{}, choices...),
			Usage:   usage,
		})
	}
	whole := chatAnswer{
		ID:      id,
		Object:  "chat.completion",
		Model:   r.Model,
		Choices: []chatChoice{{Message: message, Finish: finish}},
		Usage:   usage,
	}
	return whole, []event{
		chunk(chatUsage{}, chatChoice{Delta: message}),
		chunk(chatUsage{}, chatChoice{Delta: &chatMessage{}, Finish: finish}),
		chunk(usage),
		{data: "[DONE]"},
	}
}
