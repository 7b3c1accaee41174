package proxy

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
)

// A proxy finds the thinking and the seals in cuts that an earlier release stored only if it names them as that did.
// These are the names that the first release gives, for archive format 1.
func TestThinkingKeysAndSealsKeepTheirValues(t *testing.T) {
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
		got += fmt.Sprintf("opening %v, seal %v, %d keys %x\n", cut.Opening, cut.Seal, len(cut.Withheld), keys[:8])
	}
	equal(t, "the stored cuts", got, "opening c12c36b0e7c3f253, seal 6a7c15a7e203ad48, 46 keys 428350a633cf3f91\n"+
		"opening c12c36b0e7c3f253, seal d68aae027c35e34d, 37 keys 640852640e51d96b\n")
}
