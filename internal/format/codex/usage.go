package codex

import (
	"bytes"
	"cmp"

	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// readTokenCount reads the usage in a token_count event.
func (s *scanner) readTokenCount(info jsonspan.Value) {
	meta := &s.index.Meta
	request := transcript.Request{Model: meta.Model}
	var last, total jsonspan.Value
	c := info.Cursor()
	for key := range c.Members() {
		switch string(key) {
		case "model_context_window":
			meta.Window = cmp.Or(c.Value().Int(), meta.Window)
		case "total_token_usage":
			total = c.Value()
		case "last_token_usage":
			last = readUsage(c, &request)
			s.encoder.usage = last.Span()
			s.encoder.output = request.Output
		}
	}
	if request.Input == 0 {
		return
	}
	totalInput := total.Get("input_tokens").Int()
	// A copy leaves the running total alone. In a real count it has grown by the input, or starts afresh with it.
	isCounted := totalInput == s.totalInput+request.Input || totalInput == request.Input
	request.Rewritten = request.Cached == 0 && !isCounted
	repeated := total.Raw != nil && bytes.Equal(total.Raw, s.totalUsage)
	s.history.recordUsage(request, last.Span(), repeated)
	s.totalUsage = append(s.totalUsage[:0], total.Raw...)
	s.totalInput = totalInput
}

// readUsage reads the counts at the cursor into a request, and returns their JSON value.
func readUsage(c *jsonspan.Cursor, request *transcript.Request) jsonspan.Value {
	start := c.Pos()
	for key := range c.Members() {
		switch string(key) {
		case "input_tokens":
			request.Input = c.Value().Int()
		case "cached_input_tokens":
			request.Cached = c.Value().Int()
		case "output_tokens":
			request.Output = c.Value().Int()
		}
	}
	return c.Since(start)
}
