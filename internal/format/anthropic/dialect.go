package anthropic

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/gobstopper/gobstopper/internal/format/blocks"
	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Dialect is the Messages API.
type Dialect struct{ Format }

const (
	betaHeader     = "Anthropic-Beta"
	cacheEditBeta  = "context-management-2025-06-27"
	longWindowBeta = "context-1m"
	signInBeta     = "oauth-"
)

var endpoints = map[string]transcript.Purpose{"/messages": transcript.Turn, "/messages/count_tokens": transcript.TokenCount}

// Endpoint implements [wire.Dialect]. OpenAI has paths that end in /messages too, such as a thread's, so
// under a gateway's own prefix the headers must be Anthropic's.
func (d Dialect) Endpoint(head wire.Head) (transcript.Purpose, bool) {
	for suffix, purpose := range endpoints {
		prefix, found := strings.CutSuffix(head.Path, suffix)
		if found && (prefix == "" || strings.HasSuffix(prefix, "/v1") || d.Claims(head)) {
			return purpose, true
		}
	}
	return 0, false
}

// Claims implements [wire.Dialect].
func (Dialect) Claims(head wire.Head) bool {
	return head.Client == "claude" ||
		strings.HasPrefix(head.Path, "/api/hello") ||
		head.Header.Get("Anthropic-Version") != "" ||
		head.Header.Get("X-Api-Key") != "" ||
		strings.HasPrefix(head.Header.Get("Authorization"), "Bearer sk-ant-")
}

// versionedPath is only /v1: Anthropic's own libraries add that to a base URL that ends in any other version.
var versionedPath = regexp.MustCompile(`/v1/?$`)

// Upstream implements [wire.Dialect].
func (Dialect) Upstream(http.Header) wire.Upstream {
	return wire.Upstream{Provider: wire.Anthropic, OwnVersion: versionedPath}
}

// AsksForLongWindow implements [wire.Dialect].
func (Dialect) AsksForLongWindow(header http.Header) bool { return hasBeta(header, longWindowBeta) }

// TakesCacheEdits implements [wire.Dialect].
func (Dialect) TakesCacheEdits() bool { return true }

// AddCacheEditHeader implements [wire.Dialect].
func (Dialect) AddCacheEditHeader(header http.Header) {
	if !hasBeta(header, cacheEditBeta) {
		header.Set(betaHeader, strings.Join(append(header.Values(betaHeader), cacheEditBeta), ","))
	}
}

func hasBeta(header http.Header, beta string) bool {
	return strings.Contains(strings.Join(header.Values(betaHeader), ","), beta)
}

// Signature implements [transcript.SignedThinking].
func (Format) Signature(block []byte) []byte { return blocks.Signature(block) }

// Event implements [wire.Dialect]. A client takes only one message_start, so that counts as output.
func (Dialect) Event(data []byte) wire.Event {
	startsBlock := false
	event := wire.ReadEvent(data, "message", func(eventType []byte) wire.Stage {
		startsBlock = string(eventType) == "content_block_start"
		switch string(eventType) {
		case "ping":
			return wire.Waiting
		case "message_stop":
			return wire.Done
		}
		return wire.Output
	})
	if startsBlock {
		blockType := jsonspan.Value{Raw: data}.Get("content_block").Get("type").String()
		event.OwnTool = strings.HasSuffix(blockType, "_tool_use") || blockType == "compaction"
	}
	return event
}

// Usage implements [wire.Dialect]. The API counts a prompt in three parts: plain, written to the cache, and read from it.
func (Dialect) Usage(object jsonspan.Value) transcript.Usage {
	cached := object.Get("cache_read_input_tokens").Int()
	uncached := limits.Add(object.Get("input_tokens").Int(), object.Get("cache_creation_input_tokens").Int())
	return transcript.Usage{
		Input:     limits.Add(uncached, cached),
		Cached:    cached,
		Output:    object.Get("output_tokens").Int(),
		LongCache: object.Get("cache_creation").Get("ephemeral_1h_input_tokens").Int() > 0,
	}
}

// CacheWrites implements [wire.Dialect].
func (Dialect) CacheWrites(object jsonspan.Value) int64 {
	return object.Get("cache_creation_input_tokens").Int()
}

// SignIn implements [wire.Dialect].
func (Dialect) SignIn(header http.Header) transcript.SignIn {
	if hasBeta(header, signInBeta) || strings.HasPrefix(header.Get("Authorization"), "Bearer sk-ant-oat") {
		return transcript.ClaudeSignIn
	}
	return ""
}
