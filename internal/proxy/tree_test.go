package proxy

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"testing"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/standin"
)

// tree drives random forks, rewinds, restarts and refusals through several proxies on one archive.
type tree struct {
	*world
	random   *rand.Rand
	proxies  []*running
	branches []*agent
	// events counts what has happened, by kind.
	events map[string]int
	// followed holds the markers whose originals have been read back.
	followed map[string]bool
}

// The provider checks every signature, so a request that kept thinking after a changed prefix fails the test too.
func TestEveryBranchOfARandomTreeKeepsThePromises(t *testing.T) {
	t.Parallel()
	events := map[string]int{}
	for seed := range uint64(8) {
		tr := &tree{world: newWorld(t), random: rand.New(rand.NewPCG(seed, 0)), events: events, followed: map[string]bool{}}
		tr.proxies = []*running{tr.startProxy(0), tr.startProxy(1), tr.startProxy(2)}
		tr.branches = []*agent{tr.agent(tr.proxies[2], "main").read(9)}
		for step := 0; step < 90 && !t.Failed(); step++ {
			tr.step(step)
		}
		if t.Failed() {
			t.Fatalf("with the seed %d", seed)
		}
	}
	for _, kind := range []string{"cut", "fork", "rewind", "rewind to before a cut", "restart", "take-back", "another's refusal", "another's refusal of a cut"} {
		if events[kind] == 0 {
			t.Errorf("no %s happened: %v", kind, events)
		}
	}
}

// startProxy starts the nth proxy. The last one makes no cut of its own.
func (tr *tree) startProxy(n int) *running {
	if n == 2 {
		return tr.start().set(never)
	}
	return tr.start().set(func(s *config.Settings) { s.Policy.Trigger, s.Policy.MinSavings = 11_000, 0 })
}

func (tr *tree) step(step int) {
	a := tr.branches[tr.random.IntN(len(tr.branches))]
	n := tr.random.IntN(len(tr.proxies))
	a.via = tr.proxies[n]
	switch roll := tr.random.IntN(30); {
	case roll < 2:
		tr.events["fork"]++
		session := []string{a.session, fmt.Sprint("fork", step)}[roll] // a subagent has its parent's id
		tr.branches = append(tr.branches, branchOff(a.fork(session), 1, fmt.Sprint("Fork ", step)))
	case roll < 4:
		tr.events["rewind"]++
		had := markers(a.last())
		branchOff(a, 1+tr.random.IntN(min(len(a.sent), 6)), fmt.Sprint("Rewind ", step))
		if markers(a.last()) < had {
			tr.events["rewind to before a cut"]++
		}
	case roll < 6:
		tr.events["restart"]++
		tr.proxies[n].stop()
		tr.proxies[n] = tr.startProxy(n)
	case roll < 9:
		tr.refuseWhateverIsSent(a)
	case roll < 11:
		tr.turn(a, true, func() { a.read(1) })
	case roll < 14:
		tr.turn(a, false, func() { a.finish().say(fmt.Sprint("Go on ", step)) })
	default:
		tr.turn(a, false, func() { a.read(1) })
	}
}

// branchOff has a history go on from one of its last requests, with a prompt in the place of the answer.
func branchOff(a *agent, back int, prompt string) *agent {
	from, end := a.sent[len(a.sent)-back], a.ends[len(a.sent)-back]
	a.rewind(back).say(prompt)
	a.sent, a.ends = append(a.sent, from), append(a.ends, end)
	return a
}

// turn makes one request, which must be answered. If picky is set, the provider refuses any marker that is new to the branch.
func (tr *tree) turn(a *agent, picky bool, request func()) {
	if picky { // until a proxy has saved that its cut was answered, another may suspect that cut too
		stopped, stop := context.WithCancel(tr.t.Context())
		stop()
		for _, p := range tr.proxies {
			p.editor.KeepSaved(stopped)
		}
	}
	before, cuts, refused := a.last(), a.via.Totals().Cuts, false
	tr.provider.Refuse(func(r standin.Request) *standin.Failure {
		if !picky || markers(r.History) <= markers(before) {
			return nil
		}
		refused = true
		return unknownRule
	})
	request()
	after := a.last()
	switch {
	case refused:
		tr.events["take-back"]++
		equal(tr.t, "a request whose cut was taken back extends the one before", after.Extends(before), true)
	case a.via.Totals().Cuts > cuts || a.hasUntriedCut:
		tr.events["cut"]++
		for i, old := range before.Only(standin.ToolResult) {
			if markers(standin.History{old}) > 0 {
				equal(tr.t, "a marker after another cut", after.Only(standin.ToolResult)[i].Text, old.Text)
			}
		}
		equal(tr.t, "a cut adds markers", markers(after) > markers(before), true)
	default:
		equal(tr.t, "a request without a cut extends the one before", after.Extends(before), true)
	}
	a.hasUntriedCut = false
	tr.follow(a)
}

// refuseWhateverIsSent has a request refused for a reason that is none of ours. The branch then tries again.
func (tr *tree) refuseWhateverIsSent(a *agent) {
	tr.events["another's refusal"]++
	cuts := a.via.Totals().Cuts
	tr.provider.Refuse(func(standin.Request) *standin.Failure { return unknownRule })
	got := a.post("/v1/messages")
	equal(tr.t, "the status of a refusal", got.status, http.StatusBadRequest)
	contains(tr.t, string(got.body), unknownRule.Message)
	if a.via.Totals().Cuts > cuts {
		tr.events["another's refusal of a cut"]++
		a.hasUntriedCut = true
	}
	tr.turn(a, false, func() { a.read(1) })
}

var shownRef = regexp.MustCompile(`gobstopper show ([0-9a-f]+)`)

// follow reads back the original of each marker in a branch's last request.
func (tr *tree) follow(a *agent) {
	results := slices.DeleteFunc(a.last().Only(standin.ToolResult), func(b standin.Block) bool { return tr.followed[b.Text] })
	if markers(results) == 0 {
		return
	}
	store := sure(archive.OpenReadOnly(tr.dir))
	defer func() { _ = store.Close() }()
	for _, result := range results {
		if ref := shownRef.FindStringSubmatch(result.Text); ref != nil {
			output, err := store.Output(tr.t.Context(), ref[1])
			equal(tr.t, "the error in following a marker", err, nil)
			equal(tr.t, "what a marker leads to", string(output.Text), a.outputOf(result.ID))
			tr.followed[result.Text] = true
		}
	}
}
