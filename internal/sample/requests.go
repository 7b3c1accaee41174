package sample

import (
	"encoding/json"
	"io"
)

const instructions = "You are a coding agent."

// sent returns the steps that a client would send, with a compaction's summary as a step of its own.
func (c Conversation) sent() []Step {
	var steps []Step
	for _, step := range c.Steps {
		if step.Compact {
			steps = []Step{{Prompt: CompactSummary}}
		}
		if !step.Dead {
			steps = append(steps, step)
		}
	}
	return steps
}

func writeRequest(w io.Writer, request any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(request)
}

// WriteAnthropic writes the conversation as a Messages request.
func WriteAnthropic(w io.Writer, c Conversation) error {
	messages := []claudeMessage{}
	add := func(role string, blocks ...Block) {
		if len(blocks) > 0 {
			messages = append(messages, claudeMessage{Role: role, Content: blocks})
		}
	}
	for _, step := range c.sent() {
		if step.Prompt != "" {
			add("user", Block{Type: "text", Text: step.Prompt})
		}
		add("assistant", step.AnswerBlocks()...)
		var results []Block
		for _, call := range step.Calls {
			results = append(results, call.ResultBlock())
		}
		add("user", results...)
	}
	return writeRequest(w, struct {
		Model    string          `json:"model"`
		Messages []claudeMessage `json:"messages"`
		System   string          `json:"system"`
		Stream   bool            `json:"stream"`
	}{Model: "claude-opus-5-5", Messages: messages, System: instructions, Stream: true})
}

// WriteResponses writes the conversation as a Responses request.
func WriteResponses(w io.Writer, c Conversation) error {
	input := []Item{}
	for _, step := range c.sent() {
		input = append(input, step.Items()...)
	}
	return writeRequest(w, struct {
		Model        string `json:"model"`
		Instructions string `json:"instructions"`
		Input        []Item `json:"input"`
		Stream       bool   `json:"stream"`
	}{Model: "gpt-5.5", Instructions: instructions, Input: input, Stream: true})
}

type chatMessage struct {
	Role      string     `json:"role"`
	CallID    string     `json:"tool_call_id,omitempty"`
	Content   string     `json:"content"`
	Reasoning string     `json:"reasoning_content,omitempty"`
	Calls     []chatCall `json:"tool_calls,omitempty"`
}

type chatCall struct {
	ID       string       `json:"id"`
	Type     string       `json:"type"`
	Function chatFunction `json:"function"`
}

type chatFunction struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// WriteChat writes the conversation as a Chat Completions request.
func WriteChat(w io.Writer, c Conversation) error {
	messages := []chatMessage{{Role: "system", Content: instructions}}
	for _, step := range c.sent() {
		if step.Prompt != "" {
			messages = append(messages, chatMessage{Role: "user", Content: step.Prompt})
		}
		answer := chatMessage{Role: "assistant", Content: step.Text, Reasoning: step.Thinking}
		for _, item := range step.Items() {
			if item.Type == "function_call" {
				answer.Calls = append(answer.Calls, chatCall{
					ID:       item.CallID,
					Type:     "function",
					Function: chatFunction{item.Name, item.Arguments},
				})
			}
		}
		if len(step.AnswerBlocks()) > 0 {
			messages = append(messages, answer)
		}
		for _, call := range step.Calls {
			messages = append(messages, chatMessage{Role: "tool", CallID: call.ID, Content: call.Output})
		}
	}
	return writeRequest(w, struct {
		Model    string        `json:"model"`
		Messages []chatMessage `json:"messages"`
		Stream   bool          `json:"stream"`
	}{Model: "gpt-5.5", Messages: messages, Stream: true})
}
