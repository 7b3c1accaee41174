package main

import (
	"fmt"
	"time"

	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/plan/prices"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// cacheReport says whether resuming a copy now throws away a warm prompt cache.
type cacheReport struct {
	LosesWarmCache bool      `json:"loses_warm_cache"`
	CacheExpires   time.Time `json:"cache_expires,omitzero"`

	cacheLine string
}

// addCacheStatus fills in the cache's part of the report. A summary alone changes nothing that is cached,
// unless thinking is withheld with it.
func (p *planReport) addCacheStatus(table prices.Table, now time.Time) {
	pricing := table.For(prices.SessionUse(p.session.Format, p.session.Index))
	w := plan.CacheAt(&p.session.Segment, pricing, now, p.Live, p.After)
	p.CacheExpires = w.Expires
	switch {
	case p.Elided == 0 && (p.compaction.Summary() == "" || p.compaction.Withheld == 0):
	case w.Expires.IsZero():
		p.cacheLine = "unknown, as the session records no times"
	case !w.Warm:
		p.cacheLine = "already cold, so resuming now loses nothing"
	default:
		p.LosesWarmCache = true
		p.cacheLine = fmt.Sprintf("warm for %s more; resuming now throws it away", termtext.Plural(int(w.Expires.Sub(now)/time.Minute)+1, "minute"))
		if w.PaysAfter > 0 {
			p.cacheLine += ", which pays after about " + termtext.Plural(int(w.PaysAfter), "request")
		}
	}
}
