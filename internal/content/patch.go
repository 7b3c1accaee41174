package content

import (
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Patches puts each replacement's text, as a JSON string, where its result's content was.
func Patches(items []transcript.Item, replacements []transcript.Replacement) []transcript.Patch {
	patches := make([]transcript.Patch, len(replacements))
	for i, r := range replacements {
		patches[i] = transcript.Patch{Span: items[r.Item].Span, Data: jsonspan.Quote(r.Text)}
	}
	return patches
}

// AppendDisplayPatch appends the patch that puts a bare marker in the place of display, a client's
// second copy of a result for the screen. It appends nothing if the marker would be no shorter.
func AppendDisplayPatch(patches []transcript.Patch, display transcript.Span, result *transcript.Item) []transcript.Patch {
	if display.Len <= marker.BareLen(result.Bytes) {
		return patches
	}
	return append(patches, transcript.Patch{Span: display, Data: jsonspan.Quote(marker.Bare(result.Bytes))})
}
