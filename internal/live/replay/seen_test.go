package replay

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
)

func TestARequestCountsOnceHoweverManySessionsHaveIt(t *testing.T) {
	for _, format := range formattest.All[:2] {
		var seen Seen
		count := func(c sample.Conversation) Result {
			result, err := New(load(t, format, c), nil).Compare(t.Context(), plan.Default(), &seen)
			if err != nil {
				t.Fatal(err)
			}
			return result
		}
		whole := sample.Work(1, 120)
		for _, step := range whole.Steps {
			for i, call := range step.Calls { // a provider's ids are random, and the sample's are counted
				step.Calls[i].ID = fmt.Sprintf("call_%.12x", sha256.Sum256([]byte(call.ID)))
			}
		}
		parent := whole
		parent.Steps = whole.Steps[:70]
		total := count(parent).Unseen

		whole.Start = whole.Start.Add(time.Hour) // a fork may give what it copies new times
		fork := count(whole)
		total.Add(fork.Unseen)
		if math.Abs(total.Auto.SavedUSD.Amount-fork.Auto.SavedUSD.Amount) > 1e-9 || fork.Auto.SavedUSD.Amount <= 0 {
			t.Errorf("%s: $%v is saved in parts, and $%v in one", format.Name(), total.Auto.SavedUSD, fork.Auto.SavedUSD)
		}
		if fork.Unseen.Requests != 50 || total.Auto.Totals != fork.Auto.Totals || total.Auto.Cuts != fork.Auto.Cuts || total.Auto.Recall != fork.Auto.Recall {
			t.Errorf("%s: the parent and the rest of its fork come to %+v, and the fork to %+v", format.Name(), total, fork.Comparison)
		}

		hello := sample.Conversation{ID: whole.ID, Start: whole.Start, Steps: []sample.Step{{Prompt: "Hello", Text: "Hello!"}}}
		again := hello
		again.Start = hello.Start.Add(time.Hour)
		got := []int{count(hello).Unseen.Requests, count(hello).Unseen.Requests, count(again).Unseen.Requests, count(sample.Work(2, 30)).Unseen.Requests}
		if !slices.Equal(got, []int{1, 0, 1, 30}) {
			t.Errorf("%s: a greeting, its copy, the same on another day, and other work add %v requests", format.Name(), got)
		}
	}
}
