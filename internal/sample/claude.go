package sample

import (
	"cmp"
	"io"
	"time"
)

type claudeRecord struct {
	Parent    *string        `json:"parentUuid"`
	Logical   string         `json:"logicalParentUuid,omitempty"`
	Sidechain bool           `json:"isSidechain"`
	Type      string         `json:"type"`
	Subtype   string         `json:"subtype,omitempty"`
	Message   *claudeMessage `json:"message,omitempty"`
	Summary   bool           `json:"isCompactSummary,omitempty"`
	Display   *claudeDisplay `json:"toolUseResult,omitempty"`
	UUID      string         `json:"uuid"`
	Timestamp string         `json:"timestamp"`
	Dir       string         `json:"cwd"`
	SessionID string         `json:"sessionId"`
	Version   string         `json:"version"`
}

type claudeMessage struct {
	ID      string       `json:"id,omitempty"`
	Role    string       `json:"role"`
	Model   string       `json:"model,omitempty"`
	Content []Block      `json:"content"`
	Usage   *claudeUsage `json:"usage,omitempty"`
}

// Block is a content block of an Anthropic message.
type Block struct {
	Type      string  `json:"type"`
	Text      string  `json:"text,omitempty"`
	Thinking  string  `json:"thinking,omitempty"`
	Signature string  `json:"signature,omitempty"`
	ID        string  `json:"id,omitempty"`
	Name      string  `json:"name,omitempty"`
	Input     *Input  `json:"input,omitempty"`
	CallID    string  `json:"tool_use_id,omitempty"`
	Content   *string `json:"content,omitempty"`
	Failed    bool    `json:"is_error,omitempty"`
}

type claudeUsage struct {
	Input   int `json:"input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
	Read    int `json:"cache_read_input_tokens"`
	Output  int `json:"output_tokens"`
}

type claudeDisplay struct {
	Stdout string `json:"stdout"`
}

type claudeLeaf struct {
	Type      string `json:"type"`
	Leaf      string `json:"leafUuid"`
	Explicit  bool   `json:"explicit"`
	SessionID string `json:"sessionId"`
}

// AnswerBlocks returns the step's answer as content blocks.
func (s Step) AnswerBlocks() []Block {
	var blocks []Block
	if s.Thinking != "" {
		blocks = append(blocks, Block{Type: "thinking", Thinking: s.Thinking, Signature: cmp.Or(s.Signature, "c2FtcGxl")})
	}
	if s.Text != "" {
		blocks = append(blocks, Block{Type: "text", Text: s.Text})
	}
	for _, call := range s.Calls {
		blocks = append(blocks, Block{Type: "tool_use", ID: call.ID, Name: call.Tool, Input: &call.Input})
	}
	return blocks
}

// ResultBlock returns the call's result as a content block.
func (c Call) ResultBlock() Block {
	return Block{Type: "tool_result", CallID: c.ID, Content: &c.Output, Failed: c.Failed}
}

// WriteClaude writes the conversation as a Claude Code session. Parallel results hang off their own calls, as the client's do.
func WriteClaude(w io.Writer, c Conversation) error {
	rec := newRecorder(w, c.Start)
	leaf := ""
	chain := func(parent string, r claudeRecord) {
		if parent != "" {
			r.Parent = &parent
		}
		r.UUID = rec.uuid()
		r.Timestamp = rec.timestamp()
		r.Dir = c.Dir
		r.SessionID = c.ID
		r.Version = "2.1.328"
		rec.write(r)
		leaf = r.UUID
	}
	user := func(block Block) *claudeMessage { return &claudeMessage{Role: "user", Content: []Block{block}} }
	for _, step := range c.Steps {
		input, cached := rec.request(step, 5*time.Minute)
		if step.Compact {
			chain("", claudeRecord{Type: "system", Subtype: "compact_boundary", Logical: leaf})
			chain(leaf, claudeRecord{Type: "user", Summary: true, Message: user(Block{Type: "text", Text: CompactSummary})})
		}
		if step.Dead && leaf == "" {
			chain("", claudeRecord{Type: "system", Subtype: "informational"})
		}
		before := leaf
		if step.Prompt != "" {
			chain(leaf, claudeRecord{Type: "user", Message: user(Block{Type: "text", Text: step.Prompt})})
		}
		usage := &claudeUsage{Input: 1, Written: input - cached - 1, Read: cached, Output: step.outputTokens()}
		answer := claudeMessage{ID: "msg_" + rec.uuid(), Role: "assistant", Model: "claude-opus-5-5", Usage: usage}
		callRecords := map[string]string{}
		for _, block := range step.AnswerBlocks() {
			answer.Content = []Block{block}
			chain(leaf, claudeRecord{Type: "assistant", Message: &answer})
			callRecords[block.ID] = leaf
		}
		for _, call := range step.Calls {
			chain(callRecords[call.ID], claudeRecord{Type: "user", Message: user(call.ResultBlock()), Display: &claudeDisplay{call.Output}})
		}
		if step.Dead {
			leaf = before
		}
		if step.Dead || len(step.Calls) == 0 {
			rec.write(claudeLeaf{Type: "last-prompt", Leaf: leaf, Explicit: step.Dead, SessionID: c.ID})
		}
	}
	if leaf != "" {
		rec.write(claudeLeaf{Type: "last-prompt", Leaf: leaf, Explicit: true, SessionID: c.ID})
	}
	return rec.finish()
}
