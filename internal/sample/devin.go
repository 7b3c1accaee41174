package sample

import (
	"database/sql"
	"encoding/json"
	"io"
	"time"
)

const devinSchema = `
CREATE TABLE IF NOT EXISTS sessions (
	id TEXT PRIMARY KEY, working_directory TEXT, model TEXT, title TEXT,
	created_at INTEGER, last_activity_at INTEGER, main_chain_id INTEGER, hidden INTEGER DEFAULT 0);
CREATE TABLE IF NOT EXISTS message_nodes (
	row_id INTEGER PRIMARY KEY, session_id TEXT, node_id INTEGER, parent_node_id INTEGER,
	chat_message TEXT, created_at INTEGER, metadata TEXT, UNIQUE (session_id, node_id))`

type devinMessage struct {
	ID       string        `json:"message_id"`
	Role     string        `json:"role"`
	Content  string        `json:"content"`
	Thinking string        `json:"thinking,omitempty"`
	Calls    []devinCall   `json:"tool_calls,omitempty"`
	CallID   string        `json:"tool_call_id,omitempty"`
	Metadata devinMetadata `json:"metadata,omitzero"`
}

type devinCall struct {
	ID    string `json:"id"`
	Tool  string `json:"name"`
	Input Input  `json:"arguments"`
}

type devinMetadata struct {
	Metrics devinMetrics `json:"metrics"`
}

type devinMetrics struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
	Cached int `json:"cache_read_tokens"`
}

// SaveDevin saves the conversation in a SQLite database as Devin does: in one transaction that rewrites all of its rows.
func SaveDevin(db *sql.DB, c Conversation) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	exec := func(query string, args ...any) {
		if err == nil {
			_, err = tx.Exec(query, args...)
		}
	}
	exec(devinSchema)
	exec(`DELETE FROM message_nodes WHERE session_id = ?`, c.ID)
	rec := newRecorder(io.Discard, c.Start)
	tip := sql.Null[int]{}
	add := func(m devinMessage) {
		m.ID = rec.uuid()
		text, _ := json.Marshal(m) // a struct of strings and numbers always marshals
		exec(`INSERT INTO message_nodes VALUES (NULL, ?, ?, ?, ?, ?, NULL)`, c.ID, rec.serial, tip, string(text), rec.now.Unix())
		tip = sql.Null[int]{V: rec.serial, Valid: true}
	}
	for _, step := range c.Steps {
		input, cached := rec.request(step, 5*time.Minute)
		if step.Compact {
			tip.Valid = false
			add(devinMessage{Role: "user", Content: CompactSummary})
		}
		before := tip
		for _, m := range step.devinMessages(devinMetrics{Input: input - cached, Output: step.outputTokens(), Cached: cached}) {
			add(m)
		}
		if step.Dead {
			tip = before
		}
	}
	exec(`INSERT OR REPLACE INTO sessions VALUES (?, ?, 'gpt-5.5', NULL, ?, ?, ?, 0)`, c.ID, c.Dir, c.Start.Unix(), rec.now.Unix(), tip)
	if err != nil {
		return err
	}
	return tx.Commit()
}

func (s Step) devinMessages(usage devinMetrics) []devinMessage {
	var messages, results []devinMessage
	if s.Prompt != "" {
		messages = append(messages, devinMessage{Role: "user", Content: s.Prompt})
	}
	answer := devinMessage{Role: "assistant", Content: s.Text, Thinking: s.Thinking, Metadata: devinMetadata{usage}}
	for _, call := range s.Calls {
		answer.Calls = append(answer.Calls, devinCall{ID: call.ID, Tool: call.Tool, Input: call.Input})
		results = append(results, devinMessage{Role: "tool", Content: call.Output, CallID: call.ID})
	}
	messages = append(messages, answer)
	return append(messages, results...)
}
