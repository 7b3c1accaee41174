package proxy

import (
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/session/erase"
	"github.com/gobstopper/gobstopper/internal/standin"
)

// inArchive runs work on the archive, as a command would.
func (w *world) inArchive(work func(*archive.Archive)) {
	store := sure(archive.Open(w.dir))
	work(store)
	equal(w.t, "the error in closing", store.Close(), nil)
}

func firstResult(a *agent) string { return a.last().Only(standin.ToolResult)[0].Text }

func TestAnErasedOutputKeepsItsMarkerAndGetsNoNewOne(t *testing.T) {
	t.Parallel()
	secret := "The vault opens with lanternParcel\n" + fileText(999)
	ref := marker.Ref(content.Output{Text: []byte(secret)}.Hash())
	w := newWorld(t)
	a := w.agent(w.start(), "main").call("Bash", `{"command":"vault"}`, secret).read(22)
	contains(t, firstResult(a), "lanternParcel")
	w.inArchive(func(store *archive.Archive) { sure(erase.Output(t.Context(), store, ref)) })

	from := len(a.sent) - 1
	equal(t, "breaks in the prompt while the proxy runs", breaks(a.read(2).sent[from:]), 0)
	equal(t, "dead markers", w.deadMarkers(a), 1)
	contains(t, a.via.logged(), "were erased")

	a.via.stop()
	a.via = w.start()
	equal(t, "the marker after a restart", firstResult(a.read(1)), marker.WithRef(int64(len(secret)), content.Output{Text: []byte(secret)}.Hash()))
	a.call("Bash", `{"command":"vault again"}`, secret).read(30)
	equal(t, "dead markers after it came again", w.deadMarkers(a), 1)
	equal(t, "the cuts go on", markers(a.last()) > 35, true)
	for _, cut := range w.cuts() {
		for _, r := range cut.Results {
			equal(t, "it is stored again", r.Hash.String() == ref && !r.Erased || strings.Contains(r.Marker, "lantern"), false)
			equal(t, "its command is kept", strings.Contains(r.Subject, "vault"), false)
		}
	}
}

func TestAnErasedSessionIsCutOnlyToGoOnAndIsNeverStored(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start())
	w.inArchive(func(store *archive.Archive) { sure(erase.Session(t.Context(), store, archive.Session{ID: "main"})) })
	a.via.stop()
	a.via = w.start()
	w.provider.Script(standin.Step{Text: "Done."})
	a.take(a.post("/v1/messages")).say("Go on.")
	equal(t, "refusals of thinking that was bound to the erased cuts", len(w.provider.Refusals()), 1)
	w.provider = standin.Start(t.Cleanup)
	a.via.set(func(s *config.Settings) { s.Upstreams.Anthropic = w.provider.URL })
	equal(t, "markers after a restart", markers(a.read(3).last()), 0)
	contains(t, a.via.logged(), "gets no new cuts")

	a.turn(standin.Step{Failure: standin.TooLong}, standin.Step{Text: "Done."})
	cut := markers(a.last())
	equal(t, "a refusal gets a cut, which stays", cut > 0 && markers(a.say("Go on.").read(1).last()) == cut, true)
	equal(t, "markers that offer what is not there", w.deadMarkers(a), 0)
	a.via.stop()
	w.inArchive(func(store *archive.Archive) {
		equal(t, "cuts and states", len(w.cuts())+len(sure(store.States(t.Context()))), 0)
	})
}
