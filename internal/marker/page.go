package marker

import "strconv"

// A client shortens a long result before the model sees it: Claude Code past 30,000 characters, Codex past
// 40,000 bytes, and opencode past 2,000 lines or 51,200 bytes. So a large output is read back in pages.
const (
	// PageBytes and PageLines bound a page that every client passes whole, with room for a note after it.
	PageBytes = 24_000
	PageLines = 1_900

	// largestUnpaged is the size up to which a marker's command asks for the whole output. It is well under
	// PageBytes because a marker does not know the count of lines: a numbered listing has 2,000 in about 13,000 bytes.
	largestUnpaged = 12_000
)

// PageFlags follow `gobstopper show REF` to ask for one page.
var PageFlags = " --max-bytes " + strconv.Itoa(PageBytes) + " --max-lines " + strconv.Itoa(PageLines)

// showFlags are the flags of the command in the marker for an output of this size.
func showFlags(size int64) string {
	if size > largestUnpaged {
		return PageFlags
	}
	return ""
}
