package proxy

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"testing"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// A proxy finds the cuts that an earlier release stored, and the thinking and seals in them, only if it names them as that did.
func TestPositionsThinkingKeysAndSealsKeepTheirValues(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.start().set(strategy(plan.Elide)).upstream(t, summing)
	work := sample.Work(1, 90)
	steps := work.Steps
	for _, n := range []int{50, 90} {
		work.Steps = steps[:n]
		p.post("/v1/messages", requestFormats()[0].Bytes(t, work))
	}
	var got string
	for _, cut := range w.cuts() {
		keys := sha256.Sum256(fmt.Appendf(nil, "%x", cut.Withheld))
		got += fmt.Sprintf("position %x, opening %v, seal %v, %d keys %x\n", cut.Position[:], cut.Opening, cut.Seal, len(cut.Withheld), keys[:8])
	}
	equal(t, "the stored cuts", got, "position d3409faa28bf0f8c11add45ff1702b40, opening c12c36b0e7c3f253, seal 6a7c15a7e203ad48, 46 keys 428350a633cf3f91\n"+
		"position c9c50f040739f06a1813cc6a869b02bd, opening c12c36b0e7c3f253, seal d68aae027c35e34d, 37 keys 640852640e51d96b\n")
}

// withoutPositions gives the world an archive with the same cuts as format 1 has them.
func (w *world) withoutPositions() {
	ctx := w.t.Context()
	from := sure(archive.OpenReadOnly(w.dir))
	w.dir = w.t.TempDir()
	to := sure(archive.Open(w.dir))
	for _, cut := range sure(from.CutsAfter(ctx, 0)) {
		var originals []transcript.Original
		for i, span := range cut.Spans() {
			r := cut.Results[i]
			originals = append(originals, transcript.Original{Hash: r.Hash, Marker: r.Marker, Item: &transcript.Item{ID: r.Call, Span: span}})
		}
		cut.Name, cut.Position, cut.Model = archive.Hash{}, transcript.Position{}, ""
		sure(to.AddCut(ctx, cut, sure(from.Read(ctx, cut.File.Hash)), originals))
	}
	equal(w.t, "the errors in closing", errors.Join(from.Close(), to.Close()), nil)
}

func TestACutWithoutAPositionAppliesWhereverItsResultsAre(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := cutOnce(w, w.start())
	a.via.stop()
	w.withoutPositions()
	a.via = w.start().set(never)
	equal(t, "changes of the prefix", breaks(a.read(2).sent), 1)

	a.rewind(len(a.sent) - 6).sent = nil
	a.say("Try again").read(1)
	equal(t, "markers after a rewind, though they are among the newest eight", markers(a.last()), 6)
	a.via.stop()
	a.via = w.start()
	equal(t, "changes of the prefix since", breaks(a.read(3).sent), 0)
	equal(t, "blocks sent", thoughts(a.last()), 1+3)
}

func TestACutWithoutAPositionOnCountedIDsStaysInItsFamily(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := func(n int) string { return fmt.Sprint("functions.read:", n) }
	p := w.start()
	sendCounted(w, p, "first", "Fix it", id, 25)
	p.stop()
	w.withoutPositions()
	p = w.start().set(never)
	equal(t, "markers in a fork", markers(sendCounted(w, p, "fork", "Fix it", id, 2)), 2)
	equal(t, "markers in another session", markers(sendCounted(w, p, "second", "Explain it", id, 2)), 0)
}

// A client such as opencode keeps no session file in which a search could look the call up.
func TestACutKeepsTheCommandOfEachOutputForASearch(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.agent(w.start(), "main").call("Bash", `{"command":"deploy --password=correctHorse7 now"}`, "Deployed to staging\n"+fileText(999)).read(22)
	equal(t, "the subject", w.cuts()[0].Results[0].Subject, "deploy --password=*** now")
}
