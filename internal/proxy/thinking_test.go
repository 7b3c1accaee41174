package proxy

import (
	"regexp"
	"slices"
	"testing"

	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/standin"
	"github.com/gobstopper/gobstopper/internal/transcript"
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

func TestAMessageLeftEmptyGoes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start(), "main").read(3).turn(standin.Step{Thinking: "interrupted"}).say("Go on").read(22)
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
	equal(t, "thinking is as the client sent it", slices.Equal(sent[1].History.Only(standin.Thinking), sent[0].History.Only(standin.Thinking)), true)
}

func TestThinkingMadeWithoutTheProxyIsWithheldOnceRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start().set(never), "main").read(22)
	a.via = w.start()
	a.turn(standin.Step{Text: "Done."})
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

func TestThinkingIsHandledByModelInEveryAPI(t *testing.T) {
	t.Parallel()
	work := sample.Work(3, 60)
	for _, format := range requestFormats() {
		for model, withheld := range map[string]bool{"anthropic/claude-opus-5.5": true, "deepseek-v4-pro": false, "kimi-k3": false, "gpt-6": false} {
			body := regexp.MustCompile(`"model":"[^"]*"`).ReplaceAll(format.Bytes(t, work), []byte(`"model":"`+model+`"`))
			p := newWorld(t).start().upstream(t, echo)
			count := func(body []byte) (blocks int) {
				for _, item := range formattest.Load(t, format, body).Items {
					if item.Kind == transcript.Thinking {
						blocks++
					}
				}
				return blocks
			}
			sent := p.post(paths[format.Name()], body).body
			contains(t, string(sent), "[output elided")
			equal(t, format.Name()+", "+model+": thinking is withheld", count(sent) < count(body), withheld)
			equal(t, "the same request again", string(p.post(paths[format.Name()], body).body), string(sent))
		}
	}
}

func TestAModelUnderAnUnknownNameLosesItsThinkingOnceItRefusesIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start().set(never), "main")
	a.model = "our-deployment"
	a.read(22).via = w.start()
	w.provider.Script()
	a.take(a.post("/v1/messages"))
	equal(t, "refusals", len(w.provider.Refusals()), 1)
	equal(t, "it stays cut", markers(a.say("Go on").read(3).last()) > 0, true)
}
