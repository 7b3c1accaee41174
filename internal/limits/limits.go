// Package limits holds the bounds and sums that decide whether tool output may be cut from a
// session, where an overflow or an off-by-one would cut the wrong bytes.
//
// Each is a small integer function. The solver in proofs/ checks these very functions for
// every value of their inputs, so the rest of the product calls them and keeps
// no arithmetic of its own for these jobs. The sums read a negative count as zero.
package limits

// Bounds on a plan.
const (
	MaxEdits        = 64
	MaxItems        = 100_000
	MaxSummaryBytes = 32_768
)

// Bounds on a document.
const (
	MaxFileBytes = 4 << 30
	MaxLineBytes = 256 << 20
	MaxDepth     = 10_000
)

// RecentMessages is how many of the last messages are never touched.
const RecentMessages = 8

// PlanFits reports whether a plan of this many edits may be made over this many items.
func PlanFits(edits, items int) bool {
	return edits >= 0 && edits <= MaxEdits && items >= 0 && items <= MaxItems
}

// SummaryFits reports whether more bytes of summary may join those already used.
func SummaryFits(used, more int64) bool {
	return used >= 0 && more >= 0 && used <= MaxSummaryBytes && more <= MaxSummaryBytes-used
}

// FileFits reports whether a file of this size may be read.
func FileFits(bytes int64) bool { return bytes <= MaxFileBytes }

// LineFits reports whether a line, or a decoded request, of this size may be read.
func LineFits(bytes int64) bool { return bytes <= MaxLineBytes }

// DepthFits reports whether a value inside this many objects and arrays may be read.
func DepthFits(levels int) bool { return levels <= MaxDepth }
