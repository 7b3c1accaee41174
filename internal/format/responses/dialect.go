package responses

import (
	"bytes"
	"strings"

	"github.com/gobstopper/gobstopper/internal/format/openai"
	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Dialect is the Responses API.
type Dialect struct {
	Format
	openai.Provider
}

var endpoints = map[string]transcript.Purpose{
	"/responses":              transcript.Turn,
	"/responses/compact":      transcript.SideRequest,
	"/responses/input_tokens": transcript.TokenCount,
}

// Endpoint implements [wire.Dialect].
func (Dialect) Endpoint(head wire.Head) (transcript.Purpose, bool) {
	for suffix, purpose := range endpoints {
		if strings.HasSuffix(head.Path, suffix) {
			return purpose, true
		}
	}
	return 0, false
}

// Event implements [wire.Dialect]. The API may announce an answer and only then fail, and a client takes a second announcement.
func (Dialect) Event(data []byte) wire.Event { return wire.ReadEvent(data, "response", stageOf) }

func stageOf(eventType []byte) wire.Stage {
	switch string(eventType) {
	case "response.created", "response.queued", "response.in_progress":
		return wire.Waiting
	case "response.completed", "response.incomplete":
		return wire.Done
	case "response.failed":
		return wire.Failed
	}
	if bytes.HasPrefix(eventType, []byte("response.")) {
		return wire.Output
	}
	return wire.Waiting // such as news of the account's rate limits
}

// Usage implements [wire.Dialect].
func (Dialect) Usage(object jsonspan.Value) transcript.Usage {
	return transcript.Usage{
		Input:  object.Get("input_tokens").Int(),
		Cached: object.Get("input_tokens_details").Get("cached_tokens").Int(),
		Output: object.Get("output_tokens").Int(),
	}
}

// CacheWrites implements [wire.Dialect].
func (Dialect) CacheWrites(object jsonspan.Value) int64 {
	return object.Get("input_tokens_details").Get("cache_write_tokens").Int()
}
