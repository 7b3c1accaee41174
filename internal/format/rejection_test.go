package format

import (
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

func TestAnErrorIsKnownByItsMeaning(t *testing.T) {
	for want, texts := range map[transcript.Rejection][]string{
		transcript.TooLong: {
			"prompt is too long: 1000417 tokens > 1000000 maximum",
			"input length and `max_tokens` exceed context limit: 199000 + 8192 > 200000",
			"Input is too long for requested model.",
			`{"error":{"code":"context_length_exceeded"}}`,
			"Your input exceeds the context window of this model.",
			"This model's maximum context length is 131072 tokens. However, you requested 140000 tokens",
			"The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).",
			"This model's maximum prompt length is 131072 but the request contains 537812 tokens.",
			"Please reduce the length of the messages or completion.",
			"prompt token count of 130000 exceeds the limit of 128000",
			"the request exceeds the available context size, try increasing it",
			"The number of tokens to keep from the initial prompt is greater than the context length",
			"invalid params, context window exceeds limit (2013)",
			"Your request exceeded model token limit: 262144",
			"Prompt contains 140000 tokens, too large for model with 131072 maximum context length",
			"model_context_window_exceeded", "litellm.ContextWindowExceededError", "Prompt exceeds max length",
			"Range of input length should be [1, 129024]",
			"The model's context length is only 32768 tokens",
			"The input (70000 tokens) is longer than the model's context length (65536 tokens).",
			"The decoder prompt (length 9000) is longer than the maximum model length of 8192.",
			"Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096",
			"too many tokens: total number of tokens in the prompt cannot exceed 128000",
			"Input tokens exceed the configured limit of 272000 tokens.",
			"prompt too long; exceeded max context length by 12 tokens", "Prompt 超长", `{"message":"Prompt \u8d85\u957f"}`,
			"Messages have 139865 tokens, which exceeds the max limit of 131072 tokens.", "`inputs` must have less than 4096 tokens",
			"Prompt has 9000 tokens, but the configured context size is 8192 tokens", "max_tokens must be at least 1, got -5832",
			"Input content length exceeds threshold", "The maximum context length is 131072 tokens. See /docs/quotas",
			`{"response":{"instructions":"Mind the rate limit","error":{"code":"context_length_exceeded"}}}`,
		},
		transcript.TooLarge: {
			"Request exceeds the maximum size", `{"error":{"type":"request_too_large"}}`, "413 Request Entity Too Large", "Payload too large",
			"Request payload size exceeds the limit: 20971520 bytes.",
		},
		transcript.StaleThinking: {`{"error":{"message":"Provider returned error","metadata":{"raw":"The block is bound to a different conversation."}}}`},
		transcript.Unexplained: {
			"field required" + strings.Repeat(" ", rejectionHead) + "an echoed output says: prompt is too long",
			"max_tokens=64000 cannot be greater than max_model_len=32768", `{"error":{"code":"invalid_encrypted_content"}}`,
			`{"error":{"type":"invalid_request_error","message":"history check 7 failed"}}`, `{"error":{"code":400,"message":"no"}}`,
			`{"error":{"type":"invalid_request_error","message":"max_tokens: 64000 > 32000, which is the maximum allowed number of output tokens"}}`,
			`{"error":{"type":"invalid_request_error","message":"max_tokens is too large: 99999. This model supports at most 16384 completion tokens"}}`,
			`{"error":{"type":"invalid_request_error","message":"image dimensions exceed max allowed size: 8000 pixels"}}`,
		},
		transcript.NotRejected: {
			"Overloaded", "This request would exceed the rate limit of 30,000 input tokens per minute. Reduce the prompt length",
			"Too many tokens, please wait before trying again.", "Request too large for gpt-6 on tokens per min (TPM)",
			"You have reached your monthly token limit",
			`{"response":{"instructions":"Never exceed the context window","error":{"code":"server_error"}}}`,
		},
	} {
		for _, text := range texts {
			if got := RejectionOf([]byte(text)); got != want {
				t.Errorf("%.120q is read as %d, want %d", text, got, want)
			}
		}
	}
}
