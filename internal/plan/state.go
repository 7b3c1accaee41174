package plan

import (
	"cmp"
	"slices"
	"time"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// State is what the live planner remembers of one conversation. It holds counts, times and call ids,
// never content, and is stored as JSON. The zero value is a conversation not seen before; losing a
// state costs one request counted by estimate. It is not safe for concurrent use.
//
// Histories that share a conversation, such as those of subagents or the one after a client's
// compaction, are told apart here, so the caller need not.
type State struct {
	// Threads holds the histories seen last, the newest at the end.
	Threads []thread `json:"threads,omitzero"`
}

const keptRates = 15

// thread is one history as of its last answered request.
type thread struct {
	// Position is that of the request, and First the id of the history's first tool call.
	Position transcript.Position `json:"position,omitzero"`
	First    string              `json:"first"`
	Model    string              `json:"model,omitzero"`
	At       time.Time           `json:"at"`
	// Renewed is when a request that is no turn, such as for a recap, last read the history from the cache.
	Renewed time.Time `json:"renewed,omitzero"`
	// Items and Size describe the request as it was sent, and Markers counts the results in it that were cut.
	Items   int  `json:"items"`
	Size    size `json:"size"`
	Markers int  `json:"markers,omitzero"`
	// Tokens is the request's size as reported or, if Estimated, as counted here. Peak is the most that was ever accepted.
	Tokens    int64 `json:"tokens"`
	Estimated bool  `json:"estimated,omitzero"`
	Peak      int64 `json:"peak,omitzero"`
	// Head is the tokens before the first answer: the part of the prompt that stays cached through a cut.
	Head  int64  `json:"head,omitzero"`
	Rates []Rate `json:"rates,omitzero"`
	// Output is the tokens of the request's answer.
	Output   int64         `json:"output,omitzero"`
	Thinking thinkingCount `json:"thinking,omitzero"`
	// LongCache is set if the request asked for the long cache, or wrote to it.
	LongCache bool `json:"long_cache,omitzero"`
	// Outlived is the longest pause after which the history was still cached, whatever the cache's life is said to be.
	Outlived int64 `json:"outlived_ms,omitzero"`
	// Rent is what sending stale output has cost since LastCut, in plain input tokens.
	Rent    float64   `json:"rent,omitzero"`
	LastCut time.Time `json:"last_cut,omitzero"`
	// Declined is set if little came of what was proposed at LastCut, as when a judge kept most of it.
	Declined bool `json:"declined,omitzero"`
	// Squeezed is the size of the prompt at the last small cut that the window forced, until it is well below that again.
	Squeezed int64 `json:"squeezed,omitzero"`
	Guard    Guard `json:"guard,omitzero"`
	Uncut    uncut `json:"uncut,omitzero"`
}

// lastUsed is when the thread last kept its history in the cache.
func (t *thread) lastUsed() time.Time {
	if t.Renewed.After(t.At) {
		return t.Renewed
	}
	return t.At
}

// rates returns what other histories have shown of a model's tokenizer.
func (s *State) rates(model string) []Rate {
	for _, t := range slices.Backward(s.Threads) {
		if t.Model == model && len(t.Rates) > 0 {
			return t.Rates
		}
	}
	return nil
}

// count is the size of a prompt: the last reported usage plus an estimate of what has changed since.
func (t *thread) count(now size) Count {
	rate := medianRate(t.Rates)
	if t.At.IsZero() {
		return Count{Tokens: now.tokens(rate), Rate: rate}
	}
	was, is := t.Size.tokens(rate), now.tokens(rate)
	return Count{
		Tokens: max(limits.Sub(limits.Add(t.Tokens, is), was), now.tokens(lowestRate)),
		Rate:   rate, Reported: !t.Estimated, Unreported: limits.Sub(is, was),
	}
}

// Receipt describes a request that was sent, for [State.Record]. It is small and does not hold on to the request.
type Receipt struct {
	before, after thread
	// own is set if before is an earlier request of the same history.
	own bool
	// answered is the size of the request from its first answer on.
	answered size
	// opening is the bytes before that.
	opening int64
	// unanswered is the size of what follows its last answer, and prompted is set if a person spoke last.
	unanswered size
	prompted   bool
	// cut is what markers take out of it, and made the part that its own cut does.
	cut, made size
	fetches   Fetches
	pricing   ModelPricing
	// relative is what has been measured of the history's cuts, in it or in one that shares them.
	relative uncut
}

// Record notes that the provider accepted a request. A request that was refused, or that only counted tokens,
// is simply not recorded.
func (s *State) Record(r Receipt, usage transcript.Usage) {
	t := r.after
	if t.At.IsZero() {
		return
	}
	_, t.Uncut = r.compare(Outcome{Usage: usage})
	t.Estimated = usage.Input <= 0
	if !t.Estimated {
		t.learn(&r.before, usage)
	}
	if r.before.At.IsZero() {
		t.Head = limits.Sub(t.Tokens, r.answered.tokens(medianRate(t.Rates)))
	}
	t.Peak = max(t.Peak, t.Tokens)
	t.Output = usage.Output
	t.LongCache = t.LongCache || usage.LongCache
	if t.LongCache != r.before.LongCache { // what was seen of one cache says nothing of the other
		t.Outlived = 0
	}
	var previous *thread
	if r.own {
		previous = &r.before
	}
	s.keep(t, previous)
}

// Renew notes a request that the provider accepted and whose answer does not join the history. It has read from the cache
// the histories that it goes on from or shares its start with, and so their life begins again.
func (s *State) Renew(r Receipt) {
	if r.before.At.IsZero() {
		return
	}
	s.Threads = slices.Clone(s.Threads)
	for i := range s.Threads {
		if t := &s.Threads[i]; t.isSame(&r.before) && t.Model == r.after.Model {
			t.Renewed = r.after.At
		}
	}
}

// learn puts what the provider reported in the place of what was assumed.
func (t *thread) learn(before *thread, usage transcript.Usage) {
	t.Tokens = usage.Input
	switch {
	case before.At.IsZero() || before.Estimated || t.Model != before.Model:
	case t.Markers > before.Markers:
		t.Head = cmp.Or(usage.Cached, t.Head)
	default:
		if rate, ok := t.Size.minus(before.Size).rate(t.Tokens-before.Tokens, before.Output); ok {
			t.Rates = appendWithin(slices.Clone(t.Rates), rate, keptRates)
		}
		if usage.Cached > (t.Head+before.Tokens)/2 {
			t.Outlived = max(t.Outlived, t.At.Sub(before.lastUsed()).Milliseconds())
		}
	}
}

// appendWithin appends to a list and drops its oldest entries, so that it has no more than most.
func appendWithin[T any](list []T, newest T, most int) []T {
	return append(list[limits.Unprotected(len(list), most-1):], newest)
}
