package devin

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gobstopper/gobstopper/internal/format/jsonl"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/limits"
)

// step is a step of ATIF.
type step struct {
	ID          int            `json:"step_id"`
	Timestamp   string         `json:"timestamp,omitzero"`
	Source      string         `json:"source"`
	Model       string         `json:"model_name,omitzero"`
	Message     jsontext.Value `json:"message"`
	Reasoning   jsontext.Value `json:"reasoning_content,omitzero"`
	Calls       []call         `json:"tool_calls,omitzero"`
	Observation observation    `json:"observation,omitzero"`
	Metrics     metrics        `json:"metrics,omitzero"`
}

type call struct {
	ID        string         `json:"tool_call_id"`
	Tool      string         `json:"function_name"`
	Arguments jsontext.Value `json:"arguments"`
	answered  bool
}

type observation struct {
	Results []result `json:"results"`
}

type result struct {
	CallID  string         `json:"source_call_id"`
	Content jsontext.Value `json:"content"`
}

type metrics struct {
	Prompt     int64 `json:"prompt_tokens"`
	Completion int64 `json:"completion_tokens"`
	Cached     int64 `json:"cached_tokens"`
}

// message is a node's chat_message.
type message struct {
	row
	role, content, calls, callID, thinking, metadata jsonspan.Value
}

func readMessage(r row) *message {
	m := &message{row: r}
	c := r.message.Cursor()
	for key := range c.Members() {
		switch string(key) {
		case "role":
			m.role = c.Value()
		case "content":
			m.content = c.Value()
		case "tool_calls":
			m.calls = c.Value()
		case "tool_call_id":
			m.callID = c.Value()
		case "thinking":
			m.thinking = c.Value()
		case "metadata":
			m.metadata = c.Value()
		}
	}
	return m
}

// text is the content as ATIF takes it: a string or a list of parts.
func (m *message) text() jsontext.Value {
	raw := m.content.Raw
	switch {
	case raw == nil || string(raw) == "null":
		return jsontext.Value(`""`)
	case raw[0] == '"' || raw[0] == '[':
		return raw
	}
	return jsonspan.Quote(string(m.content.Raw))
}

// time is when the message was made, in Unix milliseconds, or 0 if that is not known or RFC 3339 can't express it.
func (m *message) time() int64 {
	// A row's own time is that of the save that last wrote it.
	at := time.UnixMilli(m.metadata.Get("created_at").Time())
	if at.UnixMilli() == 0 {
		at = time.Unix(m.created.Int(), 0)
	}
	at = at.UTC()
	if at.Unix() <= 0 || at.Year() <= 0 || at.Year() > 9999 {
		return 0
	}
	return at.UnixMilli()
}

// reasoning is the message's thinking as a string, or the zero value.
func (m *message) reasoning() jsonspan.Value {
	for _, thinking := range []jsonspan.Value{m.thinking, m.thinking.Get("thinking")} {
		if thinking.IsString() {
			return thinking
		}
	}
	return jsonspan.Value{}
}

func (m *message) step(source string) *step {
	s := &step{Source: source, Message: m.text()}
	if at := m.time(); at != 0 {
		s.Timestamp = time.UnixMilli(at).UTC().Format(jsonl.TimeLayout)
	}
	return s
}

func (m *message) answer() *step {
	s := m.step("agent")
	s.Model = m.metadata.Get("generation_model").String()
	s.Reasoning = m.reasoning().Raw
	c := m.calls.Cursor()
	for range c.Elements() {
		v := c.Value()
		s.Calls = append(s.Calls, call{ID: v.Get("id").String(), Tool: v.Get("name").String(), Arguments: arguments(v.Get("arguments"))})
	}
	// Devin counts the cache apart from the input, and ATIF within it.
	usage := m.metadata.Get("metrics")
	s.Metrics = metrics{Completion: usage.Get("output_tokens").Int(), Cached: usage.Get("cache_read_tokens").Int()}
	uncached := limits.Add(usage.Get("input_tokens").Int(), usage.Get("cache_creation_tokens").Int())
	s.Metrics.Prompt = limits.Add(uncached, s.Metrics.Cached)
	return s
}

// arguments is a call's input as the object that ATIF requires.
func arguments(v jsonspan.Value) jsontext.Value {
	if v.Raw == nil || string(v.Raw) == "null" {
		return jsontext.Value("{}")
	}
	if v.Raw[0] == '{' {
		return v.Raw
	}
	if object := asObject(v.Text()); object.Raw != nil {
		return object.Raw
	}
	return slices.Concat([]byte(`{"input":`), v.Raw, []byte("}"))
}
