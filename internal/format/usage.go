package format

import (
	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// UsageReader follows the usage through the events of one answer. Some providers open a stream with a placeholder, so
// the last count of the prompt holds. The zero value is ready to use.
type UsageReader struct {
	transcript.Usage
	// apart is what the count so far has beside its input_tokens, which in Anthropic's API leave out the cache.
	apart int64
	// rounds is set once the provider has run a tool of its own. Later counts add up the prompts of all its rounds.
	rounds bool
}

// Add takes in an event.
func (u *UsageReader) Add(event wire.Event) {
	u.rounds = u.rounds || event.OwnTool
	if event.Usage.Raw == nil {
		return
	}
	later := usageOf(event.Usage)
	u.Output = max(u.Output, later.Output)
	if later.Input == 0 || u.rounds && u.Input > 0 {
		return
	}
	u.LongCache = u.LongCache || later.LongCache
	plain := event.Usage.Get("input_tokens").Int()
	if later.Input == plain && later.Cached == 0 && u.apart > 0 { // the cache's counts were not repeated
		u.Input = limits.Add(plain, u.apart)
		return
	}
	u.Input = later.Input
	u.Cached = later.Cached
	u.apart = later.Input - plain
}

// usageOf reads a usage object. Each count is that of the first dialect that finds one.
func usageOf(object jsonspan.Value) transcript.Usage {
	var usage transcript.Usage
	for _, d := range dialects {
		other := d.Usage(object)
		if usage.Input == 0 {
			usage.Input = other.Input
		}
		if usage.Cached == 0 {
			usage.Cached = other.Cached
		}
		if usage.Output == 0 {
			usage.Output = other.Output
		}
		usage.LongCache = usage.LongCache || other.LongCache
	}
	usage.Cached = min(usage.Cached, usage.Input)
	return usage
}
