package formattest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/splice"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

func conversations(t *rapid.T) sample.Conversation {
	c := sample.Work(1, 0)
	for n := range rapid.IntRange(1, 30).Draw(t, "steps") {
		step := sample.Step{Text: "Next.", Compact: rapid.IntRange(0, 25).Draw(t, "compact") == 25}
		if n == 0 || step.Compact || c.Steps[n-1].Dead || len(c.Steps[n-1].Calls) == 0 || rapid.Bool().Draw(t, "prompt") {
			step.Prompt = "Go on."
			step.Dead = n > 0 && !step.Compact && rapid.IntRange(0, 5).Draw(t, "dead") == 5
		}
		for k := range rapid.IntRange(0, 3).Draw(t, "calls") {
			output := strings.Repeat(rapid.String().Draw(t, "output"), rapid.IntRange(1, 60).Draw(t, "times"))
			step.Calls = append(step.Calls, sample.Call{ID: fmt.Sprintf("call_%d_%d", n, k), Tool: "Bash", Output: output})
		}
		c.Steps = append(c.Steps, step)
	}
	return c
}

// spliceAndUndo cuts all that it can. It checks that the bytes between the patches are
// unchanged and that putting the replaced spans back gives the source, and returns the output.
func spliceAndUndo(f Format, source *engine.Transcript, data []byte) ([]byte, error) {
	policy := plan.Policy{Enabled: true, Strategy: plan.Auto}
	request := engine.Request{Policy: policy}
	if calls := plan.Saved(&source.Segment, plan.Measure(&source.Segment), policy).Calls(source.Items); len(calls) > 0 {
		request.Edits = []transcript.Edit{{Op: transcript.OpElide, Calls: calls}}
	}
	cut, err := source.Admit(request)
	if err != nil {
		return nil, fmt.Errorf("the gate refused the planner's own plan: %w", err)
	}
	var as *transcript.Copy
	if f.Saved {
		as = &transcript.Copy{ID: CopyID, Tokens: 100}
	}
	admitted, err := cut.Encode(as)
	if err != nil {
		return nil, errors.Join(errNoCopy, err)
	}
	var out bytes.Buffer
	if err := splice.Write(context.Background(), &out, admitted); err != nil {
		return nil, err
	}
	var undone []byte
	rest := out.Bytes()
	for patch := range admitted.Patches() {
		between := int(patch.Span.Off) - len(undone)
		undone = append(append(undone, rest[:between]...), data[patch.Span.Off:patch.Span.End()]...)
		var found bool
		rest, found = bytes.CutPrefix(rest[between:], patch.Data)
		if !found {
			return nil, fmt.Errorf("the patch at %d is not in the output", patch.Span.Off)
		}
	}
	if !bytes.Equal(append(undone, rest...), data) {
		return nil, errors.New("undoing the patches does not give the source")
	}
	return out.Bytes(), nil
}

var errNoCopy = errors.New("the format declined to write it")

func TestUndoingThePatchesGivesTheSource(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	eachFormat(t, func(t *testing.T, f Format) {
		rapid.Check(t, func(rt *rapid.T) {
			c := conversations(rt)
			data := f.Bytes(t, c)
			source := Load(t, f, data)
			out, err := spliceAndUndo(f, source, data)
			if err != nil {
				rt.Fatal(err)
			}
			got, want := texts(t, Load(t, f, out), transcript.Result), c.Results()
			if len(got) != len(want) {
				rt.Fatalf("%d results, want %d", len(got), len(want))
			}
			for n, call := range want {
				if got[n] != call.Output && (n >= len(want)-8 || !strings.HasPrefix(got[n], fmt.Sprintf("[output elided by gobstopper: %d bytes;", len(call.Output)))) {
					rt.Fatalf("result %d of %d became %q", n, len(want), got[n])
				}
			}
		})
	})
}

// FuzzFormats feeds every format damaged documents: no panic, valid output from valid input, and an exact undo.
func FuzzFormats(fuzz *testing.F) {
	c := reading(strings.Repeat("stale ", 60))
	for n := 1; n < len(c.Steps); n++ {
		c.Steps[n].Text = ""
		c.Steps[n].Calls[0].Output = "x"
	}
	c.Steps[3].Thinking = "Hm."
	rewound := c
	rewound.Steps = slices.Concat([]sample.Step{{Prompt: "a", Text: "b"}, {Prompt: "c", Text: "d", Compact: true}, {Prompt: "e", Text: "f", Dead: true}}, c.Steps)
	for n, f := range All {
		fuzz.Add(uint8(n), f.Bytes(fuzz, c))
		fuzz.Add(uint8(n), f.Bytes(fuzz, rewound))
	}
	fuzz.Fuzz(func(t *testing.T, n uint8, data []byte) {
		f := All[int(n)%len(All)]
		source, err := engine.Load(f, transcript.FromBytes(data), transcript.Options{Past: true})
		if err != nil {
			return
		}
		out, err := spliceAndUndo(f, source, data)
		if errors.Is(err, errNoCopy) {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		if before, after := invalid(f, data), invalid(f, out); after > before {
			t.Errorf("%d invalid documents became %d:\n%s", before, after, out)
		}
	})
}

// invalid counts the lines, or the one document, that are not JSON.
func invalid(f Format, data []byte) int {
	documents := [][]byte{data}
	if f.Lines {
		documents = slices.Collect(bytes.Lines(data))
	}
	return len(slices.DeleteFunc(documents, json.Valid))
}
