// Package openai holds what OpenAI's two APIs, Responses and Chat Completions, have in common: where their requests
// go, and how the provider and the servers that imitate it say that a prompt is too long.
package openai

import (
	"net/http"

	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Provider is the part of a [wire.Dialect] that both APIs share.
type Provider struct{}

// Claims implements [wire.Dialect]. Nothing in the head of a request shows that it is for OpenAI.
func (Provider) Claims(wire.Head) bool { return false }

// Upstream implements [wire.Dialect]. Codex is given one base URL, which ends in /v1, whichever way it is signed in.
// The ChatGPT backend has no such part.
func (Provider) Upstream(header http.Header) wire.Upstream {
	if header.Get("Chatgpt-Account-Id") != "" {
		return wire.Upstream{Provider: wire.ChatGPT, ClientPrefix: "/v1"}
	}
	return wire.Upstream{Provider: wire.OpenAI}
}

// Window implements [wire.Dialect].
func (Provider) Window(http.Header) int64 { return 0 }

// TakesCacheEdits implements [wire.Dialect].
func (Provider) TakesCacheEdits() bool { return false }

// AddCacheEditHeader implements [wire.Dialect].
func (Provider) AddCacheEditHeader(http.Header) {}

// Rejection implements [wire.Dialect].
func (Provider) Rejection(text []byte) transcript.Rejection {
	const llamaCppTooLong = "exceeds the available context size"
	if wire.Says(text, "context_length_exceeded", "maximum context length", "exceeds the context window", llamaCppTooLong) {
		return transcript.TooLong
	}
	return transcript.NotRejected
}
