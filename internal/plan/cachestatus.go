package plan

import (
	"time"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// CacheStatus is the state of a saved session's prompt cache, as far as its times tell.
type CacheStatus struct {
	// Expires is when the cache lapses, or lapsed. It is zero if the session has no times.
	Expires time.Time
	Warm    bool
	// PaysAfter is how many requests it takes a cut to earn back the warm cache that it loses.
	PaysAfter int64
}

// CacheAt says what resuming at now, with a prompt cut from before to after tokens, does to the cache.
func CacheAt(s *transcript.Segment, pricing ModelPricing, now time.Time, before, after int64) CacheStatus {
	var last int64
	for i := range s.Items {
		if s.Items[i].Kind.Answer() {
			last = max(last, s.Items[i].At)
		}
	}
	if last == 0 {
		return CacheStatus{}
	}
	cache := pricing.Cache(len(s.Requests) > 0 && s.Requests[len(s.Requests)-1].HourCache)
	status := CacheStatus{Expires: time.UnixMilli(last).UTC().Add(cache.Life)}
	status.Warm = now.Before(status.Expires)
	if status.Warm && after < before {
		var head int64
		if len(s.Requests) > 0 {
			head = s.Requests[0].Input
		}
		status.PaysAfter = int64(pricing.rewrite(limits.Sub(after, head), after, cache)/pricing.rent(before, after)) + 1
	}
	return status
}
