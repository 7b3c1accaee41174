package proxy

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/standin"
)

// cutOnce returns an agent that has been cut once, and has thought five times since.
func cutOnce(w *world, via *running) *agent {
	w.t.Helper()
	a := w.agent(via, "main")
	for a.read(1); markers(a.last()) == 0; a.read(1) {
		if len(a.sent) > 30 {
			w.t.Fatalf("no cut was made:\n%s", via.logged())
		}
	}
	return a.read(5)
}

// Rewriting earlier turns, even to make them smaller, loses the cache and costs more than it saves.
func TestRequestsExtendEachOtherBetweenFewCuts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.start()
	a := w.agent(p, "main").read(50)
	cuts := w.cuts()
	if len(cuts) < 2 || len(cuts) > 6 {
		t.Fatalf("%d cuts in 50 requests", len(cuts))
	}
	equal(t, "changes of the prefix", breaks(a.sent), len(cuts))
	for i, r := range a.sent {
		results := r.History.Only(standin.ToolResult)
		equal(t, "markers among the newest eight", markers(results[max(len(results)-8, 0):]), 0)
		if tokens := len(r.Body) / 4; tokens > 21_000 {
			t.Errorf("request %d has %d tokens", i, tokens)
		}
	}
	equal(t, "totals", p.Totals(), Totals{Requests: 50, Cuts: len(cuts), Elided: markers(a.last())})
	contains(t, cuts[0].Reason, "past the trigger of 20k")
	contains(t, p.logged(), fmt.Sprintf("Gobstopper elided %d stale tool outputs in the prompt; history is retained.", len(cuts[0].Results)))
}

func TestEveryFormatIsCutInEveryEncoding(t *testing.T) {
	t.Parallel()
	for _, format := range requestFormats() {
		for _, encoding := range []string{"", "gzip", "zstd"} {
			t.Run(format.Name()+"/"+encoding, func(t *testing.T) {
				w, work := newWorld(t), sample.Work(7, 60)
				p, steps := w.start(), work.Steps
				for n := 50; n <= len(steps); n++ {
					work.Steps = steps[:n]
					p.post(paths[format.Name()], encode(encoding, format.Bytes(t, work)), "Content-Encoding", encoding)
				}
				sent := w.provider.Turns()
				equal(t, "accepted requests", len(sent), len(steps)-49)
				equal(t, "encoding", sent[0].Header.Get("Content-Encoding"), encoding)
				equal(t, "the first request was cut", markers(sent[0].History) > 0, true)
				equal(t, "changes of the prefix", breaks(sent), p.Totals().Cuts-1)
				c := p.conversations()[0]
				equal(t, "last reported size", c.ContextTokens, int64(len(sent[len(sent)-1].Body)/4))
				equal(t, "uncached tokens", c.InputTokens-c.CachedTokens, int64(len(sent)*standin.FreshTokens))
				equal(t, "output tokens", c.OutputTokens, int64(len(sent)*standin.OutputTokens))
			})
		}
	}
}

func TestCutsStayWhateverHappensToTheProxy(t *testing.T) {
	t.Parallel()
	cases := map[string]func(*world, *running) *running{
		"a restart with other settings": func(w *world, p *running) *running {
			p.stop()
			return w.start().set(never).set(func(s *config.Settings) { s.Policy.Strategy, s.Policy.KeepRecent = plan.Elide, 100 })
		},
		"a second proxy, the first never stopping": func(w *world, _ *running) *running { return w.start().set(never) },
		"disabling": func(_ *world, p *running) *running {
			return p.set(func(s *config.Settings) { s.Policy.Enabled = false })
		},
		"shadow": func(w *world, _ *running) *running { return w.start(func(o *Options) { o.Shadow = true }) },
		"an archive that can only be read": func(w *world, _ *running) *running {
			store := sure(archive.OpenReadOnly(w.dir))
			w.t.Cleanup(func() { _ = store.Close() })
			return w.start(func(o *Options) { o.Archive = store })
		},
		"an archive that fails under it": func(_ *world, p *running) *running {
			p.homeless.Store(true)
			return p
		},
	}
	for name, change := range cases {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			a := cutOnce(w, w.start())
			before := len(a.sent) - 1
			a.via = change(w, a.via)
			a.read(15)
			equal(t, "changes of the prefix", breaks(a.sent[before:]), 0)
			equal(t, "cuts", len(w.cuts()), 1)
			if strings.Contains(name, "archive") {
				contains(t, a.via.logged(), "No new cut was made; earlier cuts still apply")
			}
		})
	}
}

func TestNoArchiveMeansNoCutAndNoFailedTurn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.start()
	p.homeless.Store(true)
	a := w.agent(p, "main").read(25)
	equal(t, "markers", markers(a.last()), 0)
	equal(t, "lines about it", strings.Count(p.logged(), "No new cut was made"), 1)
}

// Originals must not expire or live only in memory, and a marker must not read as damage or need a tool that an agent may lack.
func TestOriginalsOutliveTheProxy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start())
	a.via.stop()
	text := a.last().Only(standin.ToolResult)[0].Text
	contains(t, text, "intact")
	contains(t, string(a.sent[len(a.sent)-1].Body), `"tools":[{"name":"Read"}]}`)
	ref := regexp.MustCompile(`gobstopper show ([0-9a-f]+)`).FindStringSubmatch(text)[1]
	store := sure(archive.Open(w.dir))
	defer func() { _ = store.Close() }()
	sure(store.Prune(context.Background(), archive.Retention{Now: w.wait(89 * 24 * time.Hour), Exists: func(string, string) bool { return false }}))
	equal(t, "original", string(sure(store.Output(context.Background(), ref)).Text), fileText(0))
}

func TestAForkKeepsItsParentsCutsFromBeingPruned(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	fork := cutOnce(w, w.start()).fork("fork")
	fork.via.set(never)
	w.wait(80 * 24 * time.Hour)
	fork.read(1).via.stop()
	store := sure(archive.Open(w.dir))
	defer func() { _ = store.Close() }()
	sure(store.Prune(context.Background(), archive.Retention{Now: w.wait(80 * 24 * time.Hour), Exists: func(string, string) bool { return false }}))
	equal(t, "cuts", len(w.cuts()), 1)
}

func TestAnotherOutputUnderTheSameCallIDIsNotCut(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start())
	a.via.set(never)
	w.provider.Script()
	a.via.post("/v1/messages/count_tokens", bytes.ReplaceAll(a.body(), []byte("number         0"), []byte("number      zero")))
	sent := w.provider.Requests()[0].History
	equal(t, "markers", markers(sent), markers(a.last())-1)
	contains(t, sent.Only(standin.ToolResult)[0].Text, "zero")
}

func TestCountingTokensGetsTheSameEditsAndMakesNoCut(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start())
	a.via.set(func(s *config.Settings) { s.Policy.Trigger = 3_000 })
	w.provider.Script()
	equal(t, "status", a.post("/v1/messages/count_tokens?beta=true").status, 200)
	counted := w.provider.Requests()[0]
	a.via.set(never)
	equal(t, "the counted prompt is the one sent next", bytes.Equal(counted.Body, a.finish().sent[len(a.sent)-1].Body), true)
	equal(t, "requests", a.via.conversations()[0].Requests, len(a.sent))
}

func TestSubagentsThatShareASessionAreCutApart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.start()
	parent, child := w.agent(p, "main"), w.agent(p, "main")
	for i := range 30 {
		parent.read(1)
		if i%2 == 0 {
			child.read(1) // the same files, under other call ids
		}
	}
	equal(t, "the parent was cut", markers(parent.last()) > 0, true)
	equal(t, "changes of the parent's prefix", breaks(parent.sent), len(w.cuts()))
	equal(t, "changes of the child's prefix", breaks(child.sent), 0)
}

func TestConcurrentRequestsAgreeOnOneCut(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first, second := w.start().set(never), w.start()
	a := w.agent(first, "main").read(25)
	first.set(func(s *config.Settings) { s.Policy = second.settings.Policy })
	w.provider.Script()
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			twin := a.fork("main")
			twin.via = []*running{first, second}[i%2]
			equal(t, "status", twin.post("/v1/messages").status, 200)
		})
	}
	group.Wait()
	sent := w.provider.Turns()
	equal(t, "requests that differ", slices.ContainsFunc(sent, func(r standin.Request) bool { return !bytes.Equal(r.Body, sent[0].Body) }), false)
	equal(t, "at most one cut by each proxy", max(first.Totals().Cuts, second.Totals().Cuts), 1)
	for i := range 4 {
		a.via = []*running{first, second}[i%2]
		a.read(1)
	}
	equal(t, "changes of the prefix", breaks(append(sent[:1], a.sent[25:]...)), 0)
	first.stop()
	second.stop()
	store := sure(archive.OpenReadOnly(w.dir))
	defer func() { _ = store.Close() }()
	equal(t, "requests that both counted", sure(live.StoredSummaries(context.Background(), store, nil))[0].Requests, 25+8+4)
}

func TestReportedUsageAndNotBytesForcesACut(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start().set(func(s *config.Settings) { s.Policy.Trigger = 40_000 }), "main").read(22)
	a.turn(standin.Step{Text: "Done.", Tokens: 41_000})
	equal(t, "markers before", markers(a.last()), 0)
	a.via.stop()
	a.via = w.start().set(func(s *config.Settings) { s.Policy.Trigger = 40_000 })
	a.say("Go on").finish()
	contains(t, w.cuts()[0].Reason, "past the trigger")
}

func TestALargeFixedPromptCausesNoRunOfSmallCuts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start(), "main").say(strings.Repeat("A long brief. ", 8_000)).read(40)
	if n := breaks(a.sent); n < 1 || n > 3 {
		t.Errorf("%d cuts", n)
	}
}

func TestAnExpiredCacheIsCutForFree(t *testing.T) {
	t.Parallel()
	for ttl, wantCuts := range map[string]int{"5m": 1, "1h": 0} {
		w := newWorld(t)
		a := w.agent(w.start().set(func(s *config.Settings) { s.Policy.Trigger = 900_000 }), "main")
		a.add(`{"type":"text","text":"Keep this","cache_control":{"type":"ephemeral","ttl":%q}}`, ttl).say("Go").read(16)
		w.wait(10 * time.Minute)
		a.read(1)
		equal(t, "cuts with a cache of "+ttl, len(w.cuts()), wantCuts)
		if wantCuts > 0 {
			contains(t, a.via.conversations()[0].LastCut.Reason, "the cache had expired")
		}
	}
}

func TestAClientsOwnRequestsMakeNoCutAndLeaveTheCountsAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start())
	before := a.via.conversations()[0]
	a.via.set(func(s *config.Settings) { s.Policy.Trigger = 3_000 })
	a.fork("main").say("CRITICAL: Respond with TEXT ONLY. Sum up.").turn(standin.Step{Text: "Summary", Tokens: 5})
	for _, header := range [][]string{{"X-Claude-Code-Request-Class", "compaction"}, {"X-Codex-Turn-Metadata", `{"request_kind":"compaction"}`}} {
		side := a.fork("main")
		side.headers = header
		equal(t, "earlier cuts apply", side.turn(standin.Step{Text: "Summary", Tokens: 5}).last().Extends(a.last()), true)
	}
	a.via.post("/v1/messages", []byte(hello), "X-Claude-Code-Session-Id", "main", "User-Agent", "claude-cli/2") // as for a title
	a.via.post("/v1/messages", []byte(hello), "Thread-Id", "apart", "X-Codex-Turn-Metadata", `{"request_kind":"turn","thread_source":"thread_title"}`)
	equal(t, "conversations", len(a.via.conversations()), 1)
	after := a.via.conversations()[0]
	before.SideRequests = 4
	equal(t, "counts", after.Counts, before.Counts)
	equal(t, "context", after.ContextTokens, before.ContextTokens)
}

func TestTheLogHasNoKeyOrContentAndTheArchiveNoKey(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start())
	a.via.post("/v1/messages?key="+secretKey, []byte(`{"messages":[private`), "Authorization", "Bearer "+secretKey)
	a.via.set(func(s *config.Settings) { s.Upstreams.Anthropic = closedURL() })
	a.post("/v1/messages?key=" + secretKey)
	a.via.stop()
	if text := a.via.logged(); strings.Contains(text, secretKey) || strings.Contains(text, "private") || a.via.Totals().Notices != 2 {
		t.Errorf("the log is:\n%s", text)
	}
	for _, name := range sure(filepath.Glob(filepath.Join(w.dir, "*"))) {
		equal(t, name+" holds the key", bytes.Contains(sure(os.ReadFile(name)), []byte(secretKey)), false)
	}
}

func TestCutsGoOnAfterTheClockIsSetBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start())
	a.via.stop()
	w.wait(-24 * time.Hour)
	a.via = w.start()
	cut := markers(a.read(3).last())
	w.wait(10 * time.Minute)
	equal(t, "an expired cache gets a cut", markers(a.read(1).last()) > cut, true)
	contains(t, a.via.logged(), "expired after 10 minutes")
}
