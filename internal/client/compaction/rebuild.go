package compaction

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/client/wording"
)

// apiMessage is a message in the shape of the Messages API.
type apiMessage struct {
	Role    string `json:"role"`
	Content blocks `json:"content"`
}

type block struct {
	Type string `json:"type"`
	Text string `json:"text"`
	// ID, Name and Input are a call's.
	ID    string          `json:"id"`
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`
	// CallID, Content and IsError are a result's.
	CallID  string `json:"tool_use_id"`
	Content blocks `json:"content"`
	IsError bool   `json:"is_error"`
	// ToolName is that of a tool which a search has loaded.
	ToolName string `json:"tool_name"`
}

// blocks is a content value, which may be one string. A provider's own tools have objects there, which are left out.
type blocks []block

func (b *blocks) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		*b = blocks{{Type: "text"}}
		return json.Unmarshal(data, &(*b)[0].Text)
	case '[':
		return json.Unmarshal(data, (*[]block)(b))
	}
	return nil
}

// hasAttachment reports whether there is an image or a document among the blocks.
func (b blocks) hasAttachment() bool {
	return slices.ContainsFunc(b, func(part block) bool {
		return part.Type == "image" || part.Type == "document" || part.Content.hasAttachment()
	})
}

// modMessage is a message in the shape that a mod hands back.
type modMessage struct {
	Role    string      `json:"role"`
	Text    string      `json:"text"`
	Calls   []modCall   `json:"toolUses"`
	Results []modResult `json:"toolResults,omitzero"`
}

type modCall struct {
	ID    string          `json:"tool_use_id"`
	Tool  string          `json:"tool"`
	Input json.RawMessage `json:"input"`
}

type modResult struct {
	CallID  string `json:"tool_use_id"`
	IsError bool   `json:"isError"`
	Text    string `json:"text"`
}

// rebuild turns a request's messages into the list that a mod hands back.
func rebuild(request []byte, renewed *wording.RenewedContext) ([]byte, error) {
	var body struct {
		Messages []apiMessage `json:"messages"`
	}
	if err := json.Unmarshal(request, &body); err != nil {
		return nil, err
	}
	var rebuilt []modMessage
	for i, message := range body.Messages {
		switch {
		case message.Role == "assistant":
			rebuilt = append(rebuilt, rebuildAnswer(message.Content)...)
		case i == len(body.Messages)-1 && message.Content.hasAttachment():
			return nil, errors.New("the model has yet to see an image or a document, which a mod can't hand back")
		default:
			rebuilt = append(rebuilt, rebuildPrompt(message.Content, renewed)...)
		}
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(rebuilt)
	return encoded.Bytes(), err
}

// rebuildAnswer gives one message, or none for an answer that was only thinking.
func rebuildAnswer(content blocks) []modMessage {
	message := modMessage{Role: "assistant", Calls: []modCall{}}
	var texts []string
	for _, part := range content {
		switch part.Type {
		case "text":
			texts = append(texts, part.Text)
		case "tool_use":
			message.Calls = append(message.Calls, modCall{ID: part.ID, Tool: part.Name, Input: part.Input})
		}
	}
	message.Text = strings.Join(texts, "\n\n")
	if message.Text == "" && len(message.Calls) == 0 {
		return nil
	}
	return []modMessage{message}
}

// rebuildPrompt gives a message for the results, and one for each text, so that what a person typed stays apart from the rest.
func rebuildPrompt(content blocks, renewed *wording.RenewedContext) []modMessage {
	results := modMessage{Role: "user", Calls: []modCall{}}
	var texts []modMessage
	for _, part := range content {
		if part.Type == "tool_result" {
			results.Results = append(results.Results, modResult{CallID: part.CallID, IsError: part.IsError, Text: resultText(part.Content, renewed)})
		} else if text := textOf(part, renewed); strings.TrimSpace(text) != "" {
			texts = append(texts, modMessage{Role: "user", Text: text, Calls: []modCall{}})
		}
	}
	if results.Results == nil {
		return texts
	}
	return append([]modMessage{results}, texts...)
}

func resultText(content blocks, renewed *wording.RenewedContext) string {
	var texts []string
	for _, part := range content {
		if text := textOf(part, renewed); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

// textOf is what stays of a block in the user's role.
func textOf(part block, renewed *wording.RenewedContext) string {
	switch part.Type {
	case "text":
		return renewed.Strip(part.Text)
	case "tool_reference":
		return fmt.Sprintf("[%s was unloaded when the conversation was compacted; search for it again to use it]", part.ToolName)
	}
	return fmt.Sprintf("[%s left out when the conversation was compacted]", part.Type)
}
