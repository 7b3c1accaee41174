package claude

import (
	"fmt"
	"testing"

	"github.com/gobstopper/gobstopper/internal/jsonspan"
)

func TestACompactionOfTheClientsOwnShowsItsWindow(t *testing.T) {
	for _, c := range []struct {
		trigger          string
		at, next, window int64
	}{
		{"auto", 167_174, 30_000, 200_000}, {"auto", 155_377, 30_000, 200_000}, {"auto", 368_000, 30_000, 400_000}, {"auto", 967_500, 30_000, 1_000_000},
		{"manual", 167_174, 30_000, 0}, {"auto", 20_000, 10_000, 0}, {"auto", 167_174, 250_000, 0},
	} {
		var w windowSeen
		w.noteCompaction(jsonspan.Value{Raw: fmt.Appendf(nil, `{"trigger":%q,"preTokens":%d}`, c.trigger, c.at)})
		w.notePrompt(c.next)
		if int64(w) != c.window {
			t.Errorf("%+v gives %d", c, w)
		}
	}
}
