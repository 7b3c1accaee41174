package formattest

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/format/anthropic"
	"github.com/gobstopper/gobstopper/internal/format/atif"
	"github.com/gobstopper/gobstopper/internal/format/chat"
	"github.com/gobstopper/gobstopper/internal/format/claude"
	"github.com/gobstopper/gobstopper/internal/format/codex"
	"github.com/gobstopper/gobstopper/internal/format/responses"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// An item can be written in three bytes and takes over a hundred in an index.
func TestTheItemLimitHoldsBeforeMemoryIsSpent(t *testing.T) {
	for _, c := range []struct {
		format              transcript.Format
		before, item, after string
	}{
		{claude.Format{}, `{"parentUuid":null,"uuid":"a","type":"user","message":{"content":[`, `{}`, `]}}`},
		{claude.Format{}, `{"parentUuid":null,"uuid":"a","type":"attachment","rendered":[`, `{"content":""}`, `]}`},
		{atif.Format{}, `{"steps":[{"source":"agent","tool_calls":[`, `{}`, `]}]}`},
		{anthropic.Format{}, `{"messages":[{"role":"assistant","content":[`, `{}`, `]}]}`},
		{chat.Format{}, `{"messages":[{"role":"assistant","tool_calls":[`, `{}`, `]}]}`},
		{responses.Format{}, `{"input":[`, `{}`, `]}`},
		{codex.Format{}, `{"type":"compacted","payload":{"replacement_history":[`, `{}`, `]}}`},
	} {
		index := func(items int) (allocated uint64, err error) {
			doc := transcript.FromBytes([]byte(c.before + strings.Repeat(c.item+",", items-1) + c.item + c.after))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err = c.format.Index(doc, transcript.Options{})
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc, err
		}
		atLimit, err := index(limits.MaxItems)
		if err != nil {
			t.Errorf("%s at the limit: %v", c.before, err)
		}
		for _, items := range []int{limits.MaxItems + 1, 10 * limits.MaxItems} {
			if allocated, err := index(items); !errors.Is(err, transcript.ErrTooManyItems) || allocated > 2*atLimit {
				t.Errorf("%s with %d items: %v, after allocating %d bytes; %d are enough at the limit", c.before, items, err, allocated, atLimit)
			}
		}
	}
}

// A history of too many short records is refused, unless a compaction or a rewind has ended it.
func TestOnlyALiveHistoryIsTooLong(t *testing.T) {
	if testing.Short() {
		t.Skip("indexes two million records")
	}
	const records = 3 * limits.MaxItems
	chain := new(strings.Builder)
	for i := range records {
		fmt.Fprintf(chain, `{"parentUuid":"%d","uuid":"%d","type":"user","message":{"content":"go"}}`+"\n", i-1, i)
	}
	prompt := `{"parentUuid":"%s","uuid":"z","type":"user","message":{"content":"go"}}` + "\n"
	boundary := `{"parentUuid":null,"uuid":"b","type":"system","subtype":"compact_boundary"}` + "\n"
	steps := `{"schema_version":"ATIF-v1.4","steps":[` + strings.Repeat(`{"source":"user","message":"go"},`, records)
	compaction := `{"source":"system","message":"so far","extra":{"context_management":{"boundary":"replace"}}}`
	for _, c := range []struct {
		name   string
		format transcript.Format
		text   string
		live   int
	}{
		{"a chain", claude.Format{}, chain.String(), 0},
		{"a compacted chain", claude.Format{}, chain.String() + boundary + fmt.Sprintf(prompt, "b"), 1},
		{"a rewound chain", claude.Format{}, chain.String() + fmt.Sprintf(prompt, "1"), 3},
		{"a pinned chain", claude.Format{}, chain.String() + `{"type":"last-prompt","leafUuid":"1","explicit":true}` + "\n", 2},
		{"steps", atif.Format{}, steps + `{}]}`, 0},
		{"compacted steps", atif.Format{}, steps + compaction + `]}`, 1},
	} {
		index, err := c.format.Index(transcript.FromBytes([]byte(c.text)), transcript.Options{Past: true})
		switch {
		case c.live == 0:
			if !errors.Is(err, transcript.ErrTooManyItems) {
				t.Errorf("%s: got %v, want it refused for its items", c.name, err)
			}
		case err != nil:
			t.Errorf("%s: %v", c.name, err)
		case len(index.Items) != c.live:
			t.Errorf("%s: %d live items, want %d", c.name, len(index.Items), c.live)
		}
	}
}
