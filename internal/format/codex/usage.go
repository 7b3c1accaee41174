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
	meta.Window = cmp.Or(info.Get("model_context_window").Int(), meta.Window)
	last := info.Get("last_token_usage")
	if last.Raw == nil {
		return
	}
	request := transcript.Request{
		Model:  meta.Model,
		Input:  last.Get("input_tokens").Int(),
		Cached: last.Get("cached_input_tokens").Int(),
		Output: last.Get("output_tokens").Int(),
	}
	s.encoder.usage = last.Span()
	s.encoder.output = request.Output
	if request.Input <= 0 {
		return
	}
	total := info.Get("total_token_usage")
	totalInput := total.Get("input_tokens").Int()
	// A copy leaves the running total alone, which then has not grown by the request's input.
	request.Rewritten = request.Cached == 0 && totalInput-s.totalInput != request.Input
	repeated := total.Raw != nil && bytes.Equal(total.Raw, s.totalUsage)
	s.history.recordUsage(request, last.Span(), repeated)
	s.totalUsage = append(s.totalUsage[:0], total.Raw...)
	s.totalInput = totalInput
}
