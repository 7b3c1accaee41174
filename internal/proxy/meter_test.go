package proxy

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/gobstopper/gobstopper/internal/format/anthropic"
	"github.com/gobstopper/gobstopper/internal/format/chat"
	"github.com/gobstopper/gobstopper/internal/format/responses"
	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

var dialects = map[string]wire.Dialect{"messages": anthropic.Dialect{}, "responses": responses.Dialect{}, "chat": chat.Dialect{}}

func TestUsageIsFoundInEveryKindOfAnswer(t *testing.T) {
	events := func(data ...string) string {
		return ": ping\r\n\r\nevent: e\r\ndata: " + strings.Join(data, "\r\n\r\ndata:") + "\r\n\r\n"
	}
	reported := transcript.Answer{Usage: transcript.Usage{Input: 100, Cached: 60, Output: 7}}
	cases := map[string]struct {
		answer string
		want   transcript.Answer
	}{
		"messages, with the provider's own rounds": {events(
			`{"type":"message_start","message":{"usage":{"input_tokens":10,"cache_creation_input_tokens":30,"cache_read_input_tokens":60,`+
				`"cache_creation":{"ephemeral_1h_input_tokens":30},"output_tokens":1}}}`,
			`{"type":"content_block_start","content_block":{"type":"server_tool_use"}}`,
			`{"type":"content_block_delta","delta":{"text":"\"usage\":{\"input_tokens\":5}"}}`,
			`{"type":"message_delta","usage":{"input_tokens":900,"output_tokens":7}}`, `{"type":"message_stop"}`),
			transcript.Answer{Usage: transcript.Usage{Input: 100, Cached: 60, Output: 7, LongCache: true}}},
		"messages, from a gateway that counts last": {events(`{"message":{"usage":{"input_tokens":0}}}`,
			`{"usage":{"input_tokens":40,"cache_read_input_tokens":60,"output_tokens":7}}`), reported},
		"messages, opening with a placeholder": {events(`{"message":{"usage":{"input_tokens":700,"output_tokens":1}}}`,
			`{"usage":{"input_tokens":40,"cache_read_input_tokens":60,"output_tokens":7}}`), reported},
		"messages, closing without the cache's counts": {events(`{"message":{"usage":{"input_tokens":1,"cache_read_input_tokens":60}}}`,
			`{"usage":{"input_tokens":40,"output_tokens":7}}`), reported},
		"chat, with a count in every chunk": {events(`{"usage":{"prompt_tokens":3,"completion_tokens":1}}`,
			`{"usage":{"prompt_tokens":100,"prompt_tokens_details":{"cached_tokens":60},"completion_tokens":7}}`), reported},
		"responses": {events(`{"type":"response.created","response":{"usage":null}}`,
			`{"type":"response.completed","response":{"usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":60},"output_tokens":7}}}`), reported},
		"chat, as one object":                             {"{\n \"usage\": {\n  \"prompt_tokens\": 100, \"cache_read_input_tokens\": 60, \"completion_tokens\": 7\n }\n}", reported},
		"chat, in the fields of the API behind a gateway": {`{"usage":{"input_tokens":40,"cache_read_input_tokens":60,"output_tokens":7}}`, reported},
		"chat, with no usage":                             {events(`{"choices":[]}`, "[DONE]"), transcript.Answer{}},
		"messages, an error":                              {events(`{"type":"error","error":{"message":"Overloaded"}}`), transcript.Answer{Failed: true}},
		"chat, too long":                                  {events(`{"error":{"message":"Input is too long for requested model."}}`), transcript.Answer{Failed: true, Rejected: transcript.TooLong}},
		"responses, as one object":                        {`{"error":null,"usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":60,"cache_write_tokens":30},"output_tokens":7}}`, reported},
		"responses, with Anthropic's cache counts":        {`{"usage":{"input_tokens":40,"cache_read_input_tokens":60,"output_tokens":7}}`, reported},
		"messages, with a total under two names":          {`{"usage":{"input_tokens":100,"prompt_tokens":100,"cache_read_input_tokens":60,"output_tokens":7}}`, reported},
		"responses, with a null beside the usage":         {`{"response":{"usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":60},"output_tokens":7}},"usage":null}`, reported},
		"messages, torn":                                  {`data: {"type":"message_start","message":{"usage":{"input_tok`, transcript.Answer{}},
	}
	for name, c := range cases {
		for _, encoding := range []string{"", "gzip", "deflate", "br", "zstd"} {
			var got []transcript.Answer
			sent := encode(encoding, []byte(c.answer))
			body := meter(io.NopCloser(iotest.OneByteReader(bytes.NewReader(sent))), dialects[strings.Split(name, ",")[0]], encoding, func() {}, func(u *answerReader) {
				u.Began = false
				got = append(got, u.Answer)
			})
			equal(t, name+": the answer passes unchanged", bytes.Equal(sure(io.ReadAll(body)), sent), true)
			body.Close()
			if len(got) != 1 || got[0] != c.want {
				t.Errorf("%s in %q: got %+v, want %+v", name, encoding, got, c.want)
			}
		}
	}
}

// A client sends its next request as soon as it has the last event, without waiting for the stream to close.
func TestUsageIsKnownBeforeTheLastEventIsPassedOn(t *testing.T) {
	var got transcript.Answer
	answer := `data: {"type":"response.completed","response":{"usage":{"input_tokens":9}}}` + "\n\n"
	body := meter(io.NopCloser(strings.NewReader(answer)), responses.Dialect{}, "", func() {}, func(u *answerReader) { got = u.Answer })
	defer body.Close()
	sure(io.ReadFull(body, make([]byte, len(answer))))
	equal(t, "input", got.Input, 9)
}

// FuzzUsage checks that any answer passes unchanged, and that its usage is sane and does not depend on how it arrives.
func FuzzUsage(f *testing.F) {
	encodings := []string{"", "gzip", "deflate", "br", "zstd"}
	for n, encoding := range encodings {
		for _, answer := range []string{
			`data: {"type":"message_start","message":{"usage":{"input_tokens":1,"cache_read_input_tokens":2,"cache_creation":{}}}}` + "\n\ndata: [DONE]\n",
			`{"error":{"code":"context_length_exceeded"},"usage":{"prompt_tokens":-3,"prompt_tokens_details":{"cached_tokens":9e99}}}`,
			`{"usage":{"prompt_tokens":3,"prompt_tokens_details":{"cached_tokens":5}}}`,
		} {
			f.Add(uint8(n), encode(encoding, []byte(answer)))
		}
	}
	f.Fuzz(func(t *testing.T, n uint8, answer []byte) {
		encoding := encodings[int(n)%len(encodings)]
		dialect := dialects[[]string{"messages", "responses", "chat"}[int(n)%len(dialects)]]
		var got []transcript.Answer
		for _, r := range []io.Reader{bytes.NewReader(answer), iotest.OneByteReader(bytes.NewReader(answer))} {
			body := meter(io.NopCloser(r), dialect, encoding, func() {}, func(u *answerReader) {
				got = append(got, u.Answer)
				for _, c := range u.bill.Bill(n%2 == 0).Charges {
					equal(t, "no count in the bill is negative", min(c.Plain, c.Read, c.Written, c.WrittenLong, c.Output) >= 0, true)
				}
			})
			equal(t, "the answer passes unchanged", bytes.Equal(sure(io.ReadAll(body)), answer), true)
			body.Close()
		}
		// How much of a damaged stream is decompressed before the damage shows may depend on the pieces.
		if u := got[0]; len(got) != 2 || encoding == "" && u != got[1] || u.Cached < 0 || u.Cached > u.Input || u.Output < 0 {
			t.Errorf("the usage is %+v", got)
		}
	})
}
