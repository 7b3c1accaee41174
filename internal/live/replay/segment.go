package replay

import (
	"cmp"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/limits"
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
}

// request is a recorded request, with an estimate in the place of usage that is missing or can't be right.
type request struct {
	transcript.Request
	messages int
	moment   plan.RequestInfo
	// missed is set if the history was not found in the cache.
	missed bool
}

const (
	noUsage   = "the session records no usage, so tokens are estimated from bytes and cache hits from the time between requests"
	noTimes   = "the session records no times, so its cache never expires, and min_interval_ms allows one cut that size does not force"
	usageFell = "the recorded usage falls with no compaction to explain it, so from there on an estimate from bytes is used where it is larger"
)

func (r *Recording) notice(text string) {
	if !slices.Contains(r.Notices, text) {
		r.Notices = append(r.Notices, text)
	}
}

func (r *Recording) add(t *engine.Transcript, history transcript.Segment, table prices.Table, reported bool) {
	recorded, estimated := history.Requests, false
	if len(recorded) == 0 && !reported {
		recorded, estimated = slices.Collect(answers(history.Items)), true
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
	s := &segment{whole: t.Over(history)}
	s.needs = sync.OnceValues(s.findNeeds)
	var last request
	rate, estimate := plan.PlainRate, int64(0)
	for n, rec := range recorded {
		now := request{Request: rec, messages: last.messages}
		now.Items, now.HourCache = max(rec.Items, last.Items), rec.HourCache || last.HourCache
		added := history.Items[last.Items:now.Items]
		for i := range added {
			now.messages = max(now.messages, added[i].Message+1)
		}
		now.moment = moment(now.Request, added, cmp.Or(rec.Model, last.moment.Model, t.Meta.Model), last.moment, table)
		if !estimated && plan.Fell(last.Input, rec.Input) {
			before := transcript.Segment{Items: history.Items, Requests: recorded[:n]}
			estimated, rate = true, plan.MeasureRate(&before)
			estimate = limits.Add(recorded[0].Input, rate.Items(history.Items[s.requests[0].Items:last.Items]))
			r.notice(usageFell)
		}
		if estimated {
			estimate = limits.Add(estimate, rate.Items(added))
			now.Input = max(now.Input, estimate)
		}
		if now.missed = n == 0 || rec.Cached < min(rec.Input, last.Input)/2; rec.Input == 0 {
			now.missed = n == 0 || now.moment.Now.Sub(last.moment.Now) > now.moment.Pricing.Short.Life
		}
		s.requests, last = append(s.requests, now), now
	}
	s.head = s.requests[0].Input
	if len(r.segments) > 0 {
		s.head = min(s.head, r.segments[len(r.segments)-1].head)
	}
	r.segments = append(r.segments, s)
}

// moment is the circumstances of a request. It was sent once the last of the added items was there.
func moment(r transcript.Request, added []transcript.Item, model string, last plan.RequestInfo, table prices.Table) plan.RequestInfo {
	m := plan.RequestInfo{Now: time.UnixMilli(r.At), Model: model, Pricing: last.Pricing}
	if len(added) > 0 && added[len(added)-1].At > 0 && !added[len(added)-1].Kind.Answer() {
		m.Now = time.UnixMilli(added[len(added)-1].At)
	}
	if m.Now.Before(last.Now) {
		m.Now = last.Now
	}
	if last.Now.IsZero() || model != last.Model {
		m.Pricing = table.For(model)
	}
	return m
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
				if message = item.Message; !yield(transcript.Request{Items: i, At: item.At}) {
					return
				}
			}
		}
	}
}
