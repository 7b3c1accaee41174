package claude

import (
	"github.com/gobstopper/gobstopper/internal/format/jsonl"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// maxUncheckedItems is how many items a scan holds since the last compaction before it asks [isOversized].
const maxUncheckedItems = 2 * limits.MaxItems

// isOversized reports, in little memory, whether the record that a resume starts from has more than the limit of items
// above it. It counts only what is sure to be sent, and says no when in doubt: then the whole tree decides.
func isOversized(doc transcript.Doc) bool {
	var depths recentDepths
	// last holds the depth of the last record of the main conversation, and of a sidechain.
	last := map[bool]int{}
	pinned := none
	var r record
	var ignored transcript.Findings
	lines := jsonl.NewScanner(sinceLastCompaction(doc))
	for c := lines.Scan(); c != nil; c = lines.Scan() {
		r.read(c)
		if !lines.Whole(&ignored) {
			continue
		}
		if r.kind.Is("last-prompt") && r.leaf.IsString() {
			pinned, _ = depths.of(r.leaf.String())
		}
		if !r.uuid.IsString() || r.parent.Raw == nil {
			continue
		}
		uuid := r.uuid.String()
		if _, isRepeated := depths.of(uuid); isRepeated {
			return false
		}
		depth, _ := depths.of(r.parent.String())
		depth += r.surelySent()
		if r.subtype.Is("compact_boundary") {
			depth = 0
			pinned = none
		}
		depths.set(uuid, depth)
		last[r.sidechain] = depth
	}
	depth, hasMain := last[false]
	if !hasMain {
		depth = last[true]
	}
	if pinned != none {
		depth = min(depth, pinned)
	}
	return lines.Err() == nil && depth > limits.MaxItems
}

// sinceLastCompaction is the document from the main conversation's last compaction on, or all of it. It parses few lines.
func sinceLastCompaction(doc transcript.Doc) transcript.Doc {
	var from int64
	var r record
	lines := jsonl.NewScanner(doc)
	for c := lines.Scan(); c != nil; c = lines.Scan() {
		if !lines.Contains("_boundary") {
			continue
		}
		r.read(c)
		if c.Finish() == nil && r.subtype.Is("compact_boundary") && r.uuid.IsString() && r.parent.Raw != nil && !r.sidechain {
			from = r.whole.Off
		}
	}
	return doc.Slice(transcript.Span{Off: from, Len: doc.Size - from})
}

// surelySent counts a record's items, but for thinking and results, which the client may drop.
func (r *record) surelySent() (items int) {
	if r.apiError || !r.kind.Is("user") && !r.kind.Is("assistant") && !r.kind.Is("attachment") {
		return 0
	}
	for i := range r.items {
		if kind := r.items[i].Kind; kind != transcript.Thinking && kind != transcript.Result {
			items++
		}
	}
	return items
}

// recentDepths holds, by uuid, how many items lie above each of the last 100,000 records or more.
type recentDepths struct{ newer, older map[string]int }

func (d *recentDepths) of(uuid string) (depth int, isKnown bool) {
	depth, isKnown = d.newer[uuid]
	if !isKnown {
		depth, isKnown = d.older[uuid]
	}
	return depth, isKnown
}

func (d *recentDepths) set(uuid string, depth int) {
	if d.newer == nil || len(d.newer) == limits.MaxItems {
		d.older = d.newer
		d.newer = map[string]int{}
	}
	d.newer[uuid] = depth
}
