package codex

import (
	"github.com/gobstopper/gobstopper/internal/format/respitem"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// record holds the members of one line. Its values are valid until the next line is read.
type record struct {
	whole, payload, timestamp, ordinal jsonspan.Value
	// outer holds the line's own type. In the old flat layout, which has no envelope, it is the item.
	outer respitem.Fields
	// inner is the payload as an item; an event has its type and call id there too.
	inner               respitem.Fields
	threadID, sessionID jsonspan.Value
	// display holds the outputs that an event repeats for the screen, and displayID the id of the item that has them.
	display   []transcript.Span
	displayID jsonspan.Value
	// sendLimit is the most tokens of this record's output that the client sends, or 0.
	sendLimit int64

	info, replacement, message, model, window, turns, truncation jsonspan.Value
	// plan names the ChatGPT plan that the usage counts against.
	plan                    jsonspan.Value
	flatState, instructions bool
}

func (r *record) kind() jsonspan.Value { return r.outer.Type }

// flatHeader reports whether this is the first line of the old flat layout.
func (r *record) flatHeader() bool {
	return r.kind().Raw == nil && r.outer.ID.IsString() && r.timestamp.IsString() && r.instructions
}

func (r *record) read(c *jsonspan.Cursor) {
	*r = record{display: r.display[:0]}
	start := c.Pos()
	for key := range c.Members() {
		switch string(key) {
		case "timestamp":
			r.timestamp = c.Value()
		case "ordinal":
			r.ordinal = c.Value()
		case "payload":
			r.readPayload(c)
		case "metadata":
			r.sendLimit = c.Value().Get("fallback_token_limit_override").Int()
		case "record_type":
			r.flatState = true
		case "instructions":
			r.instructions = true
		default:
			r.outer.Member(key, c)
		}
	}
	r.whole = c.Since(start)
}

func (r *record) readPayload(c *jsonspan.Cursor) {
	start := c.Pos()
	for key := range c.Members() {
		switch string(key) {
		case "thread_id":
			r.threadID = c.Value()
		case "session_id":
			r.sessionID = c.Value()
		case "info":
			r.info = c.Value()
		case "rate_limits":
			r.plan = c.Value().Get("plan_type")
		case "replacement_history":
			r.replacement = c.Value()
		case "message":
			r.message = c.Value()
		case "model":
			r.model = c.Value()
		case "thread_settings":
			r.model = c.Value().Get("model")
		case "model_context_window":
			r.window = c.Value()
		case "num_turns":
			r.turns = c.Value()
		case "truncation_policy":
			r.truncation = c.Value()
		case "item":
			for key := range c.Members() {
				switch {
				case isDisplayKey(key):
					r.readDisplay(c)
				case string(key) == "id":
					r.displayID = c.Value()
				}
			}
		default:
			if isDisplayKey(key) {
				r.readDisplay(c)
			} else {
				r.inner.Member(key, c)
			}
		}
	}
	r.payload = c.Since(start)
}

// isDisplayKey reports whether key is one under which an event repeats a tool's output.
func isDisplayKey(key []byte) bool {
	switch string(key) {
	case "stdout", "stderr", "aggregated_output", "formatted_output":
		return true
	}
	return false
}

func (r *record) readDisplay(c *jsonspan.Cursor) {
	if text := c.Value(); text.IsString() {
		r.display = append(r.display, text.Span())
	}
}
