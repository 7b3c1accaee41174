package chat

import (
	"strings"

	"github.com/gobstopper/gobstopper/internal/format/openai"
	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Dialect is the Chat Completions API.
type Dialect struct {
	Format
	openai.Provider
}

// Endpoint implements [wire.Dialect].
func (Dialect) Endpoint(head wire.Head) (transcript.Purpose, bool) {
	return transcript.Turn, strings.HasSuffix(head.Path, "/chat/completions")
}

// Event implements [wire.Dialect]. The API's events have no type.
func (Dialect) Event(data []byte) wire.Event {
	return wire.ReadEvent(data, "response", func([]byte) wire.Stage { return wire.Output })
}

// Usage implements [wire.Dialect].
func (Dialect) Usage(object jsonspan.Value) transcript.Usage {
	return transcript.Usage{
		Input:  object.Get("prompt_tokens").Int(),
		Cached: object.Get("prompt_tokens_details").Get("cached_tokens").Int(),
		Output: object.Get("completion_tokens").Int(),
	}
}

// CacheWrites implements [wire.Dialect].
func (Dialect) CacheWrites(object jsonspan.Value) int64 {
	return object.Get("prompt_tokens_details").Get("cache_write_tokens").Int()
}
