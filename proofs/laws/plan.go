package laws

import "github.com/gobstopper/gobstopper/internal/limits"

// PlanBound holds exactly for 64 edits or fewer over 100,000 items or fewer.
func PlanBound(edits, items int) {
	assert(limits.PlanFits(edits, items) == (uint(edits) <= 64 && uint(items) <= 100_000))
}

// SummaryBound lets summaries total 32,768 bytes and no more, whatever their sum would wrap to.
func SummaryBound(used, more int64) {
	assert(limits.SummaryFits(used, more) == (used >= 0 && more >= 0 && count(used)+count(more) <= 32_768))
}

// UnprotectedCount is the total less the tail, or zero. The tail of messages is eight.
func UnprotectedCount(total, tail int) {
	got := limits.Unprotected(total, tail)
	all := count(int64(total))
	kept := count(int64(tail))
	if all > kept {
		assert(uint64(got)+kept == all)
	} else {
		assert(got == 0)
	}
	assert(limits.RecentMessages == 8)
}

func valid(t limits.Tally) bool {
	return t.Edits >= 0 && t.Edits <= 64 &&
		t.Summaries >= 0 && t.Summaries <= 1 && t.Summaries <= t.Edits &&
		t.SummaryBytes >= 0 && t.SummaryBytes <= 32_768 && (t.Summaries == 1 || t.SummaryBytes == 0) &&
		(!t.Control || t.Edits == 1 && t.Summaries == 0)
}

func isControl(kind limits.EditKind) bool {
	return kind == limits.ProviderControl || kind == limits.CacheEdit
}

func isKnown(kind limits.EditKind) bool {
	return kind == limits.Elide || kind == limits.Summary || isControl(kind)
}

// AddingAnEdit to any valid plan succeeds and leaves it valid, or fails and changes nothing.
func AddingAnEdit(before limits.Tally, kind limits.EditKind, bytes int64) {
	assert(valid(limits.Tally{}))
	if !valid(before) {
		return
	}
	after, verdict := before.Add(kind, bytes)
	if verdict != limits.Accepted {
		assert(after == before)
		return
	}
	assert(valid(after))
	assert(after.Edits == before.Edits+1 && after.Control == isControl(kind))
	if kind == limits.Summary {
		assert(after.Summaries == 1 && after.SummaryBytes == bytes)
	} else {
		assert(after.Summaries == before.Summaries && after.SummaryBytes == before.SummaryBytes)
	}
}

// EditVerdict names the first rule that an edit breaks, and accepts an edit that breaks none.
// Where the two bounds lie is left to PlanBound and SummaryBound.
func EditVerdict(before limits.Tally, kind limits.EditKind, bytes int64) {
	if !valid(before) {
		return
	}
	_, verdict := before.Add(kind, bytes)
	switch {
	case !isKnown(kind):
		assert(verdict == limits.UnknownKind)
	case !limits.PlanFits(before.Edits+1, 0):
		assert(verdict == limits.TooManyEdits)
	case before.Control || isControl(kind) && before.Edits != 0:
		assert(verdict == limits.ControlNotAlone)
	case kind == limits.Summary && before.Summaries == 1:
		assert(verdict == limits.SecondSummary)
	case kind == limits.Summary && !limits.SummaryFits(0, bytes):
		assert(verdict == limits.SummaryTooLong)
	default:
		assert(verdict == limits.Accepted)
	}
}

// FourEdits of any kinds, in any order, leave at most one summary accepted, and a control alone.
func FourEdits(kinds [4]limits.EditKind, bytes [4]int64) {
	var tally limits.Tally
	var accepted, summaries, controls uint8
	for i, kind := range kinds {
		var verdict limits.Verdict
		tally, verdict = tally.Add(kind, bytes[i])
		if verdict != limits.Accepted {
			continue
		}
		accepted++
		if kind == limits.Summary {
			summaries++
		}
		if isControl(kind) {
			controls++
		}
	}
	if summaries > 0 {
		assert(summaries == 1)
	}
	if controls > 0 {
		assert(accepted == 1)
	}
}
