//go:build linux

package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/standin"
)

// BenchmarkStart gives the median time from a client's launch to its first request, for users who take turns.
func BenchmarkStart(b *testing.B) {
	for _, c := range []*client{claude, codex} {
		b.Run(c.name, func(b *testing.B) {
			users := map[string]*user{"off": setUpUser(b, c), "on": setUpUser(b, c), "no-proxy": setUpUser(b, c)}
			users["on"].turnOn("")
			users["no-proxy"].turnOn("--no-proxy")
			if c == claude { // what Claude Code spends on having any mod
				users["empty-mod"] = setUpUser(b, c)
				users["empty-mod"].turnOn("")
				users["empty-mod"].write(".claude/skills/gobstopper/hooks/register.js", `export const register = (on) => on("session.start", ($, e, next) => next(e));`)
			}
			times := map[string][]time.Duration{}
			for b.Loop() {
				for name, u := range users {
					times[name] = append(times[name], u.timeToFirstRequest())
				}
			}
			for name, all := range times {
				slices.Sort(all)
				b.ReportMetric(float64(all[len(all)/2].Milliseconds()), name+"-ms")
			}
		})
	}
}

func (u *user) timeToFirstRequest() time.Duration {
	arrived := make(chan time.Time, 1)
	launched := time.Now()
	u.talk(u.name, step{From: func(standin.Request) step {
		arrived <- time.Now()
		return step{Text: "Done."}
	}})
	u.awaitNoProcess()
	return (<-arrived).Sub(launched)
}
