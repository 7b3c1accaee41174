package proxy

import (
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/standin"
)

var unknownRule = &standin.Failure{Status: http.StatusBadRequest, Message: "the history breaks rule 12"}

// refuseMarkers has the provider refuse every request for a model that holds a marker.
func (w *world) refuseMarkers(model string, failure *standin.Failure) (refused *int) {
	refused = new(int)
	w.provider.Refuse(func(r standin.Request) *standin.Failure {
		if r.Model != model || markers(r.History) == 0 {
			return nil
		}
		*refused++
		return failure
	})
	return refused
}

func TestARefusedEditIsTakenBackAndNotTriedAgain(t *testing.T) {
	t.Parallel()
	for _, status := range []int{400, 403, 422} {
		w := newWorld(t)
		a := w.agent(w.start(), "main")
		refused := w.refuseMarkers(a.model, &standin.Failure{Status: status, Message: "no"})
		a.read(25)
		contains(t, a.via.logged(), "An edit was taken back")
		equal(t, "outputs that count as elided", a.via.Totals().Elided, 0)
		equal(t, "take-backs in the status", a.via.conversations()[0].TakenBack, 1)
		a.via.stop()
		a.via = w.start()
		a.read(5)
		equal(t, "refusals", *refused, 1)
		equal(t, "changes of the prefix", breaks(a.sent), 0)
		equal(t, "thinking", thoughts(a.last()), len(a.sent)-1)
	}
}

func TestATakeBackLeavesEarlierCutsOtherHistoriesAndTheCutForTooLong(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start())
	sibling, cut := a.fork("sibling").say("Another task"), markers(a.last())
	w.provider.Refuse(func(r standin.Request) *standin.Failure {
		return map[bool]*standin.Failure{true: unknownRule}[markers(r.History) > cut]
	})
	equal(t, "markers", markers(a.read(15).last()), cut)
	contains(t, a.via.logged(), "An edit was taken back")
	w.provider.Refuse(nil)
	equal(t, "the sibling is cut again", markers(sibling.read(15).last()) > cut, true)
	a.turn(standin.Step{Failure: standin.TooLong}, standin.Step{Text: "Done."})
	equal(t, "a prompt that is too long is cut again", markers(a.last()) > cut, true)
}

func TestCutsThatAnotherModelRefusesAreTakenBackForItAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start(), "main")
	a.model = "house-model"
	for range 25 {
		a.turn(standin.Step{Calls: []standin.Call{{Name: "Read", Input: "{}"}}}).answerCall(fileText(len(a.sent)))
	}
	cut := markers(a.last())
	equal(t, "it was cut", cut > 0, true)
	refused := w.refuseMarkers("picky-model", unknownRule)
	a.model = "picky-model"
	equal(t, "markers for the model that refuses them", markers(a.turn().say("Go on").turn().last()), 0)
	equal(t, "refusals", *refused, 1)
	a.model = "house-model"
	equal(t, "markers for the first model", markers(a.say("Go on").turn().last()), cut)
}

func TestAFailureThatIsNotOursReachesTheClientAndCostsNoCut(t *testing.T) {
	t.Parallel()
	for status, tries := range map[int]int{400: 2, 401: 1, 429: 1, 500: 1, 529: 1} {
		w := newWorld(t)
		a := w.agent(w.start().set(never), "main").read(22)
		a.via = w.start()
		w.provider.Script()
		w.provider.Refuse(func(standin.Request) *standin.Failure {
			return &standin.Failure{Status: status, Message: "not today"}
		})
		got := a.post("/v1/messages")
		equal(t, "status", got.status, status)
		contains(t, string(got.body), "not today")
		equal(t, fmt.Sprint("tries after a ", status), len(w.provider.Requests()), tries)
		w.provider.Refuse(nil)
		equal(t, "the next try is cut", markers(a.read(1).last()) > 0, true)

		w.provider.Script(standin.Step{Failure: unknownRule})
		a.post("/v1/messages")
		equal(t, "tries of a request whose edits were accepted before", len(w.provider.Requests()), 1)
	}
}

func TestARefusalThatComesAsAServersErrorIsSuspectedOnTheThirdTry(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start().set(never), "main").read(22)
	a.via = w.start()
	w.refuseMarkers(a.model, &standin.Failure{Status: 500, Message: "upstream error"})
	statuses := []int{a.post("/v1/messages").status, a.post("/v1/messages").status, a.post("/v1/messages").status}
	equal(t, "statuses", fmt.Sprint(statuses), "[500 500 200]")
}

// The client can answer "too long" by compacting, and can do nothing about a refusal of our edit.
func TestAClientHearsThatItsPromptIsTooLongIfTheCutForThatIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start().set(never), "main").read(22)
	w.provider.Refuse(func(r standin.Request) *standin.Failure {
		return map[bool]*standin.Failure{true: unknownRule, false: standin.TooLong}[markers(r.History) > 0]
	})
	for range 2 {
		contains(t, string(a.post("/v1/messages").body), "prompt is too long")
	}
}

func TestARefusedCacheEditIsTakenBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	refused := 0
	w.provider.Refuse(func(r standin.Request) *standin.Failure {
		if !strings.Contains(string(r.Body), "context_management") {
			return nil
		}
		refused++
		return unknownRule
	})
	w.agent(w.start().set(strategy(plan.Server)), "main").read(5)
	equal(t, "refusals", refused, 1)
}

func TestARefusalInsideAStreamIsTakenBackInEveryAPI(t *testing.T) {
	t.Parallel()
	for _, format := range requestFormats() {
		for encoding, failures := range map[string]int{"": 0, "gzip": 1} { // a compressed stream can't be continued by another
			p := newWorld(t).start().upstream(t, func(w http.ResponseWriter, r *http.Request) {
				event := `data: {"type":"response.completed"}`
				if strings.Contains(string(sure(io.ReadAll(r.Body))), "[output elided") {
					event = `data: {"type":"error","error":{"type":"invalid_request_error","message":"no"}}`
				}
				w.Header().Set("Content-Encoding", encoding)
				_ = http.NewResponseController(w).Flush()
				sure(w.Write(encode(encoding, []byte(event+"\n\n"))))
			})
			work, failed := sample.Work(7, 60), 0
			for _, steps := range [][]sample.Step{work.Steps[:50], work.Steps[:50], work.Steps} {
				work.Steps = steps
				got := p.post(paths[format.Name()], format.Bytes(t, work))
				failed += strings.Count(string(sure(decodeMeasured(encoding, got.body))), "invalid_request_error")
			}
			equal(t, fmt.Sprintf("failures that reach the client of %s in %q", format.Name(), encoding), failed, failures)
			contains(t, p.logged(), "An edit was taken back")
		}
	}
}

func TestARequestWithTooManyBytesLosesItsImagesFirst(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start().set(never), "main").read(10)
	image := `[{"type":"image","source":{"type":"base64","media_type":"image/png","data":"` + strings.Repeat("AAAA", 20_000) + `"}}]`
	for range 3 {
		a.turn(standin.Step{Calls: []standin.Call{{Name: "Screenshot", Input: "{}"}}})
		a.add(`{"type":"tool_result","tool_use_id":%q,"content":%s}`, a.lastCall(), image)
	}
	a.read(8).via.set(func(s *config.Settings) { s.Policy.MinSavings = 100_000 })
	a.turn(standin.Step{Failure: &standin.Failure{Status: 413}}, standin.Step{Text: "Done."})
	results := a.last().Only(standin.ToolResult)
	equal(t, "markers for text", markers(results[:10]), 0)
	equal(t, "markers for images", markers(results[10:]), 3)
}

func TestAnEditThatWasNeverAcceptedStaysSuspectAfterATurnWithoutIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start().set(never), "main").read(22)
	a.via.stop()
	a.via = w.start()
	w.provider.Refuse(func(standin.Request) *standin.Failure { return unknownRule })
	a.post("/v1/messages")
	a.via.stop()
	w.refuseMarkers(a.model, unknownRule)
	a.via = at(w.provider.URL[len("http://"):])
	a.read(1).via = w.start()
	w.provider.Script()
	equal(t, "markers", markers(a.take(a.post("/v1/messages")).last()), 0)
	equal(t, "markers in later requests", markers(a.say("Go on").read(2).last()), 0)
}

func TestACutWhoseAnswerAKilledProxyNeverSavedIsTakenBackWithItsThinking(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start().set(never), "main").read(22)
	a.via.stop()
	a.via = w.start()
	w.provider.Refuse(func(standin.Request) *standin.Failure { return unknownRule })
	a.post("/v1/messages")
	a.via.stop()
	db := sure(sql.Open("sqlite", w.database()))
	defer func() { _ = db.Close() }()
	sure(db.Exec(`CREATE TABLE before_the_answer AS SELECT state FROM conversations`))
	w.provider.Refuse(nil)
	a.via = w.start()
	if markers(a.read(2).last()) == 0 {
		t.Fatal("no cut was made")
	}
	a.via.stop()
	sure(db.Exec(`UPDATE conversations SET state = (SELECT state FROM before_the_answer); DROP TABLE before_the_answer`))
	a.via = w.start()
	w.refuseMarkers(a.model, unknownRule)
	equal(t, "markers", markers(a.read(1).last()), 0)
	a.via.stop()
	a.via = w.start()
	equal(t, "changes of the prefix from then on", breaks(a.read(3).sent[len(a.sent)-4:]), 0)
}

func TestACutThatWasAcceptedAsItWasStoredAgainIsNotTakenBack(t *testing.T) {
	t.Parallel()
	needRemovableArchive(t)
	w := newWorld(t)
	a := w.agent(w.start().set(never), "main").read(22)
	a.via.stop()
	a.via = w.start().set(func(s *config.Settings) { s.Policy.KeepRecent = 10 })
	w.provider.Refuse(func(standin.Request) *standin.Failure { return unknownRule })
	a.post("/v1/messages")
	equal(t, "the error in deleting the archive", os.RemoveAll(w.dir), nil)
	w.provider.Refuse(nil)
	a.turn(standin.Step{Text: "Done."})
	contains(t, a.via.logged(), "that the archive lacked")
	accepted := markers(a.last())
	a.via.set(func(s *config.Settings) {
		s.Policy.KeepRecent, s.Policy.Trigger, s.Policy.MinSavings, s.Policy.MinInterval = 1, 3_000, 0, 0
	})
	w.provider.Refuse(func(r standin.Request) *standin.Failure {
		return map[bool]*standin.Failure{true: unknownRule}[markers(r.History) > accepted]
	})
	a.rewind(1).say("Go on").read(2)
	contains(t, a.via.logged(), "An edit was taken back")
	equal(t, "markers", markers(a.last()), accepted)
}

func TestARefusalOfAnOutgrownHistoryIsNotMadeIntoTooLong(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start())
	a.model = "claude-opus-6"
	w.provider.Refuse(func(r standin.Request) *standin.Failure {
		return map[bool]*standin.Failure{true: unknownRule, false: standin.TooLong}[markers(r.History) > 0]
	})
	contains(t, string(a.post("/v1/messages").body), unknownRule.Message)
}

func TestAFailureAfterOutputIsNoRefusalOfAnEdit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start().set(never), "main").read(22)
	a.via = w.start()
	upstreams := a.via.settings.Upstreams
	a.via.upstream(t, func(w http.ResponseWriter, r *http.Request) {
		sure(io.Copy(io.Discard, r.Body))
		_, _ = io.WriteString(w, `data: {"type":"message_start"}`+"\n\n"+`data: {"type":"error","error":{"message":"Output blocked"}}`+"\n\n")
	})
	a.post("/v1/messages")
	a.via.set(func(s *config.Settings) { s.Upstreams = upstreams })
	equal(t, "the next try is cut", markers(a.read(1).last()) > 0, true)
}
