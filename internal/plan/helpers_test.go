package plan

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

// history builds a segment from sizes alone.
type history struct {
	items []transcript.Item
	calls int
	// name starts the ids of the calls.
	name string
}

func (h *history) add(kind transcript.Kind, bytes int64) *history {
	h.items = append(h.items, transcript.Item{Kind: kind, Bytes: bytes, Span: transcript.Span{Len: bytes + 2}})
	return h
}

func (h *history) prompt() *history { return h.add(transcript.Prompt, 40) }

// read adds n calls, each with a result of this size.
func (h *history) read(n int, bytes int64) *history {
	for range n {
		h.add(transcript.Call, 40).add(transcript.Result, bytes)
		id := fmt.Sprint(h.name, "call", h.calls)
		h.items[len(h.items)-2].ID, h.items[len(h.items)-1].ID = id, id
		h.calls++
	}
	return h
}

func (h *history) segment() *transcript.Segment {
	var b transcript.Builder
	for _, item := range h.items {
		b.Add(item, false)
	}
	s := b.Segment()
	return &s
}

// sent is a segment as the live planner takes it.
func sent(s *transcript.Segment, p Policy) *History {
	h := new(History)
	h.Reset(p.Strategy)
	h.Grow(s.Items, s.Messages)
	return h
}

// content ranks items by a function, and gives every marker an outline of one size.
type content struct {
	items   []transcript.Item
	rank    func(i int) Rank
	outline int64
}

func (c content) Ranks(items []transcript.Item) []Rank {
	ranks := make([]Rank, len(items))
	for i := range ranks {
		ranks[i] = c.rank(i)
	}
	return ranks
}

func (c content) MarkerSizes(results []int) []int64 {
	sizes := make([]int64, len(results))
	for n, i := range results {
		sizes[n] = markerSize(&c.items[i]) + min(c.outline, OutlineAllowance(&c.items[i]))
	}
	return sizes
}

func started() *history { return new(history).prompt() }

func calls(c Choice, s *transcript.Segment) string { return strings.Join(c.Calls(s.Items), " ") }

func wantReason(t *testing.T, c Choice, cut bool, part string) {
	t.Helper()
	if cut != (len(c.Picks) > 0) || !strings.Contains(c.Reason, part) {
		t.Fatalf("%d picks because %q; want a cut: %v, because %q", len(c.Picks), c.Reason, cut, part)
	}
}

var testPricing = ModelPricing{Window: 1_000_000, Read: 0.1, Short: Cache{5 * time.Minute, 1.25}, Long: Cache{time.Hour, 2}}

// talk is a live conversation with a provider that counts fixed tokens and a token for every four bytes.
type talk struct {
	*history
	policy   Policy
	request  RequestInfo
	state    State
	evidence Evidence
	fixed    int64
	long     bool
	// keep is how many of the picks a judge keeps.
	keep int
	// cuts holds the decisions that had picks, and sent the size of the last request.
	cuts []Decision
	sent int64
}

func newTalk() *talk {
	policy := Default()
	policy.MidTurn = InNoTurn
	return &talk{history: started(), policy: policy, fixed: 20_000, request: RequestInfo{Now: time.Unix(1e9, 0), Model: "m", Pricing: testPricing}}
}

// send waits, and then makes a request and its cut.
func (k *talk) send(wait time.Duration) Decision {
	k.request.Now = k.request.Now.Add(wait)
	s := k.segment()
	d := Live(sent(s, k.policy), k.policy, &k.state, k.request, k.evidence)
	var made []transcript.Replacement
	for _, pick := range d.Picks[min(k.keep, len(d.Picks)):] {
		made = append(made, transcript.Replacement{Item: pick.Item, Text: strings.Repeat("m", 150)})
		k.items[pick.Item].Sent, k.items[pick.Item].Keep = 150, transcript.KeepMarker
	}
	if len(d.Picks) > 0 {
		k.cuts = append(k.cuts, d)
	}
	k.sent = k.fixed + sizeOf(k.segment().Items).tokens(PlainRate)
	k.state.Record(d.Receipt(s.Items, made), transcript.Usage{Input: k.sent, LongCache: k.long})
	return d
}

// work makes n requests in one turn, ten seconds apart, each after one more result.
func (k *talk) work(n int, bytes int64) *talk {
	for range n {
		k.read(1, bytes)
		k.send(10 * time.Second)
	}
	return k
}

func (k *talk) answer() *talk {
	k.add(transcript.Text, 40).prompt()
	return k
}

func (k *talk) causes() []Cause {
	var causes []Cause
	for _, d := range k.cuts {
		causes = append(causes, d.Cause)
	}
	return slices.Compact(causes)
}
