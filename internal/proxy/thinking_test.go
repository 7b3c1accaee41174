package proxy

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/test/providertest"
)

// In each of these tests the provider checks every signature, and agent.turn fails on a refusal.

// A signature is tied to all that came before it, so an edit must withhold the blocks after it, and no others.
func TestOnlyInvalidatedThinkingIsWithheld(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start())
	equal(t, "blocks sent: the one before the first marker, and those made after the cut", thoughts(a.last()), 1+5)
}

func TestAForkAfterACutKeepsItsCacheAndThinking(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start())
	a.via.set(never)
	fork := a.fork("fork").read(3)
	equal(t, "changes of the prefix", breaks(fork.sent[len(a.sent)-1:]), 0)
}

func TestAForkFromBeforeACutLosesOnlyThinkingMadeWithoutIt(t *testing.T) {
	t.Parallel()
	for _, prompt := range []string{"Go on", "Go elsewhere"} {
		w := newWorld(t)
		p := w.start().set(never)
		a := w.agent(p, "main").read(22).finish()
		fork := a.fork("fork").say(prompt).read(2)
		a.via = w.start()
		a.say("Go on").read(2)
		fork.read(4)
		equal(t, "markers", markers(fork.last()), markers(a.last()))
		equal(t, "changes of the fork's prefix", breaks(fork.sent), 1)
		equal(t, "blocks that the fork sends", thoughts(fork.last()), 1+3)
		equal(t, "changes of the parent's prefix", breaks(a.read(1).sent), 1)
	}
}

func TestARewindStaysCutAndKeepsItsNewThinking(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start())
	a.messages, a.sent = a.messages[:1+2*6], nil
	a.say("Try again").read(1)
	equal(t, "markers, though they are among the newest eight", markers(a.last()), 6)
	a.via.stop()
	a.via = w.start()
	a.read(3)
	equal(t, "changes of the prefix", breaks(a.sent), 0)
	equal(t, "blocks sent", thoughts(a.last()), 1+3)
}

func TestAMessageLeftEmptyGoes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start(), "main").read(3).turn(providertest.Step{Thinking: "interrupted"}).say("Go on").read(22)
	equal(t, "the request was cut", markers(a.last()) > 0, true)
}

// An older model refuses a request whose newest answer has lost or changed its thinking.
func TestAnOlderModelKeepsItsThinking(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start().set(never), "main")
	a.model = "claude-sonnet-4-5"
	a.read(22).via = w.start()
	w.provider.Script()
	a.post("/v1/messages/count_tokens")
	a.post("/v1/messages")
	sent := w.provider.Requests()
	equal(t, "the request was cut", markers(sent[1].History) > 0, true)
	equal(t, "thinking is as the client sent it", slices.Equal(sent[1].History.Only(providertest.Thinking), sent[0].History.Only(providertest.Thinking)), true)
}

func TestThinkingMadeWithoutTheProxyIsWithheldOnceRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start().set(never), "main").read(22)
	a.via = w.start()
	a.turn(providertest.Step{Text: "Done."})
	through := a.via
	a.via = at(w.provider.URL[len("http://"):])
	a.say("Directly").finish().via = through
	w.provider.Script()
	a.take(a.say("Back again").post("/v1/messages"))
	equal(t, "refusals", len(w.provider.Refusals()), 1)
	contains(t, through.logged(), "The provider refused thinking that an edit had invalidated; the request was edited and sent once more.")
	equal(t, "blocks made since", thoughts(a.say("Go on").read(3).last()), 2)
}

func TestARefusalThatIsNoneOfOurDoingPassesThrough(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start(), "main").read(3)
	a.messages[0] = w.agent(a.via, "changed").messages[0]
	w.provider.Script()
	equal(t, "status", a.post("/v1/messages").status, 400)
	equal(t, "tries", len(w.provider.Requests()), 1)
}

func TestNoMixOfForksRewindsAndProxiesEarnsARefusal(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		w, random := newWorld(t), rand.New(rand.NewPCG(seed, 0))
		small := func(s *config.Settings) { s.Policy.Trigger, s.Policy.MinSavings = 12_000, 0 }
		proxies := []*running{w.start().set(small), w.start().set(small), w.start().set(never)}
		agents := []*agent{w.agent(proxies[0], "main").read(10)}
		for i := range 60 {
			a := agents[random.IntN(len(agents))]
			a.via = proxies[random.IntN(len(proxies))]
			switch random.IntN(6) {
			case 0:
				agents = append(agents, a.fork(fmt.Sprint("fork", i)).say(fmt.Sprint("Fork ", i)))
			case 1:
				for keep := len(a.messages) - random.IntN(12); len(a.messages) > 1 && (len(a.messages) > keep || a.messages[len(a.messages)-1].Role != "user"); {
					a.messages = a.messages[:len(a.messages)-1]
				}
				a.say(fmt.Sprint("Rewind ", i))
			case 2:
				a.finish().say("Go on")
			default:
				a.read(2)
			}
		}
		equal(t, "cuts were made", proxies[0].Totals().Cuts+proxies[1].Totals().Cuts > 1, true)
	}
}
