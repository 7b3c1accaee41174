package main

import (
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/session"
)

func TestAPlanSaysWhenItWouldLoseAWarmCache(t *testing.T) {
	f := formattest.All[0]
	s := &session.Session{Transcript: formattest.Load(t, f, f.Bytes(t, sample.Work(1, 2)))}
	s.Meta.Model = "claude-opus-4-5"
	now := s.Meta.Updated.Add(90 * time.Second)
	p := planReport{session: s, Live: 100_000, After: 34_000, Elided: 9}
	p.addCacheStatus(nil, now)
	if !p.LosesWarmCache || p.cacheLine != "warm for 4 minutes more; resuming now throws it away, which pays after about 4 requests" {
		t.Errorf("%+v", p.cacheReport)
	}
}
