// Package openai holds what OpenAI's two APIs, Responses and Chat Completions, have in common: where their requests go.
package openai

import (
	"net/http"
	"regexp"

	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Provider is the part of a [wire.Dialect] that both APIs share.
type Provider struct{}

// Claims implements [wire.Dialect]. Nothing in the head of a request shows that it is for OpenAI.
func (Provider) Claims(wire.Head) bool { return false }

var (
	anyPath = regexp.MustCompile(`[^/]`)
	// versionedPath is the end of a base URL as OpenAI's own libraries take it, such as /v1, /paas/v4 or /v1beta/openai.
	versionedPath = regexp.MustCompile(`/v\d+[a-z\d]*(?:/openai)?/?$`)
)

// Upstream implements [wire.Dialect]. Codex is given one base URL, which ends in /v1, whichever way it is signed in.
// The ChatGPT backend has no such part.
func (Provider) Upstream(header http.Header) wire.Upstream {
	if header.Get("Chatgpt-Account-Id") != "" {
		return wire.Upstream{Provider: wire.ChatGPT, OwnVersion: anyPath}
	}
	return wire.Upstream{Provider: wire.OpenAI, OwnVersion: versionedPath}
}

// SignIn implements [wire.Dialect].
func (p Provider) SignIn(header http.Header) transcript.SignIn {
	if p.Upstream(header).Provider == wire.ChatGPT {
		return transcript.ChatGPTSignIn
	}
	return ""
}

// AsksForLongWindow implements [wire.Dialect].
func (Provider) AsksForLongWindow(http.Header) bool { return false }

// TakesCacheEdits implements [wire.Dialect].
func (Provider) TakesCacheEdits() bool { return false }

// AddCacheEditHeader implements [wire.Dialect].
func (Provider) AddCacheEditHeader(http.Header) {}
