package replay

import (
	"cmp"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/thinking"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/plan/prices"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// segment is the history between two of the client's compactions.
type segment struct {
	whole    *engine.Transcript
	requests []request
	// head is the tokens that start every request and stay cached through a cut.
	head  int64
	needs func() ([]need, error)
	// edits are those that the agent made to files.
	edits func() ([]edit, error)
	rate  plan.Rate
}

// request is a recorded request, with an estimate in the place of usage that is missing or can't be right.
type request struct {
	transcript.Request
	messages int
	live     live.Request
	tariff   *prices.Tariff
	// missed is set if the history was not found in the cache.
	missed bool
	// recapAt is when the client last had the history summed up since the request before, or zero.
	recapAt time.Time
}

const (
	noUsage   = "no usage is recorded, so tokens are estimated from bytes, and cache hits from the time between requests"
	noTimes   = "no times are recorded, so the cache is taken never to expire, and only one cut is made that the prompt's size does not force"
	usageFell = "the recorded usage falls with no compaction to explain it, so from there on tokens are estimated from bytes where that gives more"
)

func (r *Recording) notice(text string) {
	if !slices.Contains(r.Notices, text) {
		r.Notices = append(r.Notices, text)
	}
}

func (r *Recording) add(t *engine.Transcript, history transcript.Segment, models modelPrices, reported bool) {
	recorded, estimated := history.Requests, false
	if len(recorded) == 0 && !reported {
		recorded = slices.Collect(answers(history.Items))
		estimated = true
	}
	if len(recorded) == 0 {
		return
	}
	if estimated {
		r.notice(noUsage)
	}
	if !slices.ContainsFunc(recorded, func(request transcript.Request) bool { return request.At != 0 }) {
		r.notice(noTimes)
	}
	s := &segment{whole: t.Over(history), rate: plan.MeasureRate(&history)}
	s.edits = sync.OnceValues(s.findEdits)
	s.needs = sync.OnceValues(s.findNeeds)
	var last request
	rate, estimate := plan.PlainRate, int64(0)
	for n, rec := range recorded {
		now := request{Request: rec, messages: last.messages}
		now.Items = max(rec.Items, last.Items)
		added := history.Items[last.Items:now.Items]
		for i := range added {
			now.messages = max(now.messages, added[i].Message+1)
		}
		now.live = asLive(now.Request, added, cmp.Or(rec.Model, last.live.Model, t.Meta.Model), last.live, models)
		now.tariff = last.tariff
		if n == 0 || now.live.Model != last.live.Model {
			now.tariff = r.tariff(models, now.live)
		}
		if n > 0 {
			now.recapAt = lastBetween(t.Recaps, last.live.At, now.live.At)
		}
		if !estimated && !rec.Rewritten && plan.Fell(last.Input, rec.Input) {
			before := transcript.Segment{Items: history.Items, Requests: recorded[:n]}
			estimated = true
			rate = plan.MeasureRate(&before)
			estimate = limits.Add(recorded[0].Input, rate.Items(history.Items[s.requests[0].Items:last.Items]))
			if rec.Removed == 0 && history.LastRewritten() < n { // otherwise a cut of our own explains it
				r.notice(usageFell)
			}
		}
		if estimated {
			estimate = limits.Add(estimate, rate.Items(added))
			now.Input = max(now.Input, estimate)
		}
		now.missed = n == 0 || rec.Cached < min(rec.Input, last.Input)/2
		if rec.Input == 0 {
			now.missed = n == 0 || now.live.At.Sub(last.live.At) > now.live.Pricing.Short.Life
		}
		s.requests = append(s.requests, now)
		last = now
	}
	s.head = s.requests[0].Input
	if len(r.segments) > 0 {
		s.head = min(s.head, r.segments[len(r.segments)-1].head)
	}
	r.segments = append(r.segments, s)
}

// lastBetween returns the last of the times, in Unix milliseconds and in order, that lies between two others. It is zero if none does.
func lastBetween(times []int64, from, to time.Time) time.Time {
	n, _ := slices.BinarySearch(times, to.UnixMilli())
	if n == 0 || times[n-1] <= from.UnixMilli() {
		return time.Time{}
	}
	return time.UnixMilli(times[n-1])
}

// modelPrices prices the models of one session.
type modelPrices struct {
	table prices.Table
	use   prices.Use
}

func (p modelPrices) useOf(model string, at time.Time) prices.Use {
	use := p.use
	use.Model = model
	if at.UnixMilli() > 0 {
		use.At = at
	}
	return use
}

// tariff returns a request's prices in dollars, and notes a model that has none. Saved sessions seldom say how they were served.
func (r *Recording) tariff(models modelPrices, request live.Request) *prices.Tariff {
	tariff := models.table.Tariff(models.useOf(request.Model, request.At), transcript.Service{})
	if !tariff.Known() {
		r.Unpriced[request.Model] = tariff.Missing
	}
	return &tariff
}

// asLive describes a request to the live editor. It was sent once the last of the added items was there.
func asLive(r transcript.Request, added []transcript.Item, model string, last live.Request, models modelPrices) live.Request {
	now := live.Request{At: time.UnixMilli(r.At), Purpose: transcript.Turn, Model: model, Pricing: last.Pricing, BindsThinking: last.BindsThinking}
	if len(added) > 0 && added[len(added)-1].At > 0 && !added[len(added)-1].Kind.Answer() {
		now.At = time.UnixMilli(added[len(added)-1].At)
	}
	if now.At.Before(last.At) {
		now.At = last.At
	}
	if last.At.IsZero() || model != last.Model {
		now.Pricing = models.table.For(models.useOf(model, now.At))
		now.BindsThinking = thinking.RuleOf(model) == transcript.ThinkingBound
	}
	return now
}

func reportsUsage(index *transcript.Index) bool {
	return len(index.Requests) > 0 || slices.ContainsFunc(index.Earlier, func(s transcript.Segment) bool { return len(s.Requests) > 0 })
}

// answers yields a request, with no usage, for each of the model's answers.
func answers(items []transcript.Item) iter.Seq[transcript.Request] {
	return func(yield func(transcript.Request) bool) {
		message := -1
		for i := range items {
			if item := &items[i]; item.Kind.Answer() && item.Message != message {
				message = item.Message
				if !yield(transcript.Request{Items: i, At: item.At}) {
					return
				}
			}
		}
	}
}
