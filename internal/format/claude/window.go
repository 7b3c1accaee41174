package claude

import "github.com/gobstopper/gobstopper/internal/jsonspan"

// windowSeen is the window that a session's client used, or 0 if nothing shows it. No record gives it, and the client's
// settings can make it smaller than the model's. But the client compacts by itself a fixed way below it.
type windowSeen int64

const (
	smallestWindow = 100_000
	usualWindow    = 200_000
	// compactionMargin is how far below its window the client compacts. Older versions left up to twice as much.
	compactionMargin = 33_000
)

// noteCompaction takes in a record's compactMetadata.
func (w *windowSeen) noteCompaction(metadata jsonspan.Value) {
	tokens := windowSeen(metadata.Get("preTokens").Int())
	switch {
	case !metadata.Get("trigger").Is("auto") || tokens < smallestWindow-compactionMargin:
	case tokens > usualWindow-2*compactionMargin && tokens <= usualWindow:
		*w = usualWindow
	default:
		const step = 10_000
		*w = (tokens + compactionMargin + step/2) / step * step
	}
}

// notePrompt takes in the size of a prompt. One that is larger than the window shows that the window has changed.
func (w *windowSeen) notePrompt(tokens int64) {
	if tokens > int64(*w) {
		*w = 0
	}
}
