package admit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

type patches []transcript.Patch

func (p patches) Encode(transcript.Change) ([]transcript.Patch, error) { return p, nil }

// history has 80 calls, r0 to r79, each followed by its result. Item i lies at offset 1000i and is 900 bytes long.
func history() *transcript.Index {
	var b transcript.Builder
	for n := range 160 {
		item := transcript.Item{Kind: transcript.Call, ID: fmt.Sprint("r", n/2), Bytes: 898, Span: transcript.Span{Off: int64(n) * 1000, Len: 900}}
		if n%2 == 1 {
			item.Kind = transcript.Result
		}
		b.Add(item, false)
	}
	return &transcript.Index{Segment: b.Segment(), Abandoned: []transcript.Item{{Kind: transcript.Result, ID: "rewound"}}}
}

// size is that of the document that history describes.
const size = 160_000

func gate(t *testing.T, index *transcript.Index) *Gate {
	t.Helper()
	g, err := Whole(transcript.Doc{Size: size}, index, Rules{})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func request(index *transcript.Index, edits ...transcript.Edit) Request {
	return Request{Edits: edits, Markers: func(items []int) (texts []string, _ error) {
		for _, i := range items {
			texts = append(texts, marker.Bare(index.Items[i].Bytes))
		}
		return texts, nil
	}}
}

func elide(calls ...string) transcript.Edit {
	return transcript.Edit{Op: transcript.OpElide, Calls: calls}
}

func summary(bytes int) transcript.Edit {
	return transcript.Edit{Op: transcript.OpSummary, Text: strings.Repeat("s", bytes)}
}

func ruleOf(err error) Rule {
	if refusal := new(Refusal); errors.As(err, &refusal) {
		return refusal.Rule
	}
	if err != nil {
		return Rule(err.Error())
	}
	return ""
}

func TestEachRefusalNamesItsOwnRule(t *testing.T) {
	var many []transcript.Edit
	for n := range 65 {
		many = append(many, elide(fmt.Sprint("r", n+4)))
	}
	type edits = []transcript.Edit
	compact, cache := transcript.Edit{Op: transcript.OpProviderCompact}, transcript.Edit{Op: transcript.OpCacheEdit, Calls: []string{"r0"}}
	for name, c := range map[string]struct {
		edits edits
		want  Rule
	}{
		"nothing":                   {nil, ""},
		"64 edits":                  {many[:64], ""},
		"65 edits":                  {many, EditLimit},
		"the longest summary":       {edits{summary(32_768)}, ""},
		"a longer summary":          {edits{summary(32_769)}, SummarySize},
		"two summaries":             {edits{summary(1), summary(1)}, OneSummary},
		"an empty summary":          {edits{summary(0)}, Shape},
		"a summary in Latin-1":      {edits{{Op: transcript.OpSummary, Text: "caf\xe9"}}, Shape},
		"an unknown op":             {edits{{Op: "drop"}}, Shape},
		"an elision of nothing":     {edits{elide()}, Shape},
		"a control alone":           {edits{compact}, ""},
		"a cache edit alone":        {edits{cache}, ""},
		"a control after an edit":   {edits{elide("r0"), compact}, ControlAlone},
		"an edit after a control":   {edits{cache, elide("r4")}, ControlAlone},
		"an unknown result":         {edits{elide("nothing")}, Known},
		"a dead result":             {edits{elide("rewound")}, Live},
		"a result named twice":      {edits{elide("r0"), elide("r0")}, NamedOnce},
		"a decision":                {edits{elide("r1")}, Eligible},
		"a protected result":        {edits{elide("r2")}, Protected},
		"a result under its marker": {edits{elide("r3")}, Smaller},
		"the newest stale result":   {edits{elide("r71")}, ""},
		"the oldest recent result":  {edits{elide("r72")}, Recent},
	} {
		index := history()
		index.Items[3].Keep, index.Items[5].Keep, index.Items[7].Sent = transcript.KeepDecision, transcript.KeepProtected, 20
		if _, err := gate(t, index).Select(request(index, c.edits...)); ruleOf(err) != c.want {
			t.Errorf("%s: %v, want the rule %q", name, err, c.want)
		}
	}
}

func TestAResultWhoseIDRecursIsNamedByItsNumber(t *testing.T) {
	var b transcript.Builder
	for _, item := range history().Items {
		item.ID = cmp.Or(map[string]string{"r1": "r0", "r2": "r0", "r3": "r0#3", "r79": "r0"}[item.ID], item.ID)
		b.Add(item, false)
	}
	index := &transcript.Index{Segment: b.Segment()}
	for name, want := range map[string]Rule{"r0": Eligible, "r0#4": Recent, "r0#5": Known, "r4#1": Known} {
		if _, err := gate(t, index).Select(request(index, elide(name))); ruleOf(err) != want {
			t.Errorf("%s: %v, want the rule %q", name, err, want)
		}
	}
	for name, want := range map[string]int{"r0#1": 1, "r0#2": 3, "r0#3": 7} { // a real id comes before a numbered one
		if selection, err := gate(t, index).Select(request(index, elide(name))); err != nil || selection.Elided()[0].Item != want {
			t.Errorf("%s does not name item %d: %v", name, want, err)
		}
	}
}

func TestTheItemLimitFromBothSides(t *testing.T) {
	for items, want := range map[int]Rule{limits.MaxItems: "", limits.MaxItems + 1: ItemLimit} {
		index := &transcript.Index{Segment: transcript.Segment{Items: make([]transcript.Item, items)}}
		if _, err := gate(t, index).Select(request(index, summary(1))); ruleOf(err) != want {
			t.Errorf("%d items: %v, want the rule %q", items, err, want)
		}
	}
}

func TestWhatWasDecidedBeforeIsCheckedToo(t *testing.T) {
	const newest = 159
	cut := func(item int, text string) []transcript.Replacement {
		return []transcript.Replacement{{Item: item, Text: text}}
	}
	for name, c := range map[string]struct {
		change func(*Prior)
		want   Rule
	}{
		"a cut stays cut among the newest": {func(r *Prior) { r.Earlier = cut(newest, marker.Bare(898)) }, ""},
		"an earlier cut of a call":         {func(r *Prior) { r.Earlier = cut(0, marker.Bare(898)) }, OnlyOutput},
		"an earlier cut with no marker":    {func(r *Prior) { r.Earlier = cut(newest, "gone") }, OnlyOutput},
		"a result cut again":               {func(r *Prior) { r.Earlier = cut(1, marker.Bare(898)) }, NamedOnce},
		"restoring an ordinary result":     {func(r *Prior) { r.Restored = cut(newest, "text") }, OnlyOutput},
		"withholding a call":               {func(r *Prior) { r.Withhold = []int{0} }, OnlyOutput},
	} {
		index := history()
		var prior Prior
		c.change(&prior)
		selection, err := gate(t, index).Select(request(index, elide("r0")))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := selection.With(prior); ruleOf(err) != c.want {
			t.Errorf("%s: %v, want the rule %q", name, err, c.want)
		}
	}
}

func TestATextThatIsNoMarkerIsRefused(t *testing.T) {
	r := Request{Edits: []transcript.Edit{elide("r0")}, Markers: func([]int) ([]string, error) { return []string{"gone"}, nil }}
	if _, err := gate(t, history()).Select(r); ruleOf(err) != MarkerText {
		t.Error(err)
	}
}

func TestAGateThatIsShownAStartOfTheHistoryGoesByThatAlone(t *testing.T) {
	index := history()
	g := NewGate(transcript.Doc{Size: size}, index, Rules{})
	for _, c := range []struct {
		items int
		want  Rule
	}{{20, Known}, {22, Recent}, {36, Recent}, {38, ""}} {
		if _, err := g.Grow(c.items, c.items); err != nil {
			t.Fatal(err)
		}
		if _, err := g.Select(request(index, elide("r10"))); ruleOf(err) != c.want {
			t.Errorf("with %d items: %v, want the rule %q", c.items, err, c.want)
		}
	}
}

func TestAFormatCanPatchOnlyWhatWasNamed(t *testing.T) {
	at := func(off, length int64) transcript.Patch {
		return transcript.Patch{Span: transcript.Span{Off: off, Len: length}}
	}
	for name, c := range map[string]struct {
		patches patches
		want    Rule
	}{
		"the result, the gaps around it and the end": {patches{at(size, 0), at(1000, 900), at(900, 100), at(1900, 100)}, ""},
		"the last byte of its call":                  {patches{at(899, 1)}, OnlyOutput},
		"the first byte of the next call":            {patches{at(1000, 1001)}, OnlyOutput},
		"an insertion into another result":           {patches{at(3001, 0)}, OnlyOutput},
		"overlapping":                                {patches{at(1000, 10), at(1009, 10)}, Spans},
		"past the end":                               {patches{at(size, 1)}, Spans},
	} {
		index := history()
		index.Encoder = slices.Clone(c.patches)
		selection, err := gate(t, index).Select(request(index, elide("r0")))
		if err == nil {
			_, err = selection.Encode(nil)
		}
		if ruleOf(err) != c.want {
			t.Errorf("%s: %v, want the rule %q", name, err, c.want)
		}
	}
}
