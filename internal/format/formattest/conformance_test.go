package formattest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

func eachFormat(t *testing.T, test func(*testing.T, Format)) {
	for _, f := range All {
		t.Run(f.Name(), func(t *testing.T) { test(t, f) })
	}
}

// reading is a conversation of one call a step, with these outputs first and then enough others to make them stale.
func reading(outputs ...string) sample.Conversation {
	c := sample.Work(1, 0)
	for n := range len(outputs) + 8 {
		call := sample.Call{ID: fmt.Sprintf("call_%d", n), Tool: "Read", Input: sample.Input{Path: "a.go"}, Output: strings.Repeat("recent ", 100)}
		if n < len(outputs) {
			call.Output = outputs[n]
		}
		c.Steps = append(c.Steps, sample.Step{Text: "Reading.", Calls: []sample.Call{call}})
	}
	c.Steps[0].Prompt = "Look around."
	return c
}

// elideAll cuts all that the rule allows, and returns the output.
func elideAll(t testing.TB, f Format, source *engine.Transcript) *Memory {
	t.Helper()
	policy := plan.Policy{Enabled: true, Strategy: plan.Elide}
	var edits []transcript.Edit
	if calls := plan.Rule(&source.Segment, policy).Calls(source.Items); len(calls) > 0 {
		edits = []transcript.Edit{{Op: transcript.OpElide, Calls: calls}}
	}
	cut, err := source.Admit(engine.Request{Edits: edits, Policy: policy})
	if err != nil {
		t.Fatal(err)
	}
	out, err := f.Commit(cut)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// texts returns the text of each live item of these kinds.
func texts(t testing.TB, loaded *engine.Transcript, kinds ...transcript.Kind) []string {
	t.Helper()
	var all []string
	for i, item := range loaded.Items {
		if slices.Contains(kinds, item.Kind) {
			output, err := loaded.Read(i)
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, string(output.Text))
		}
	}
	return all
}

func resultsAfterCut(t *testing.T, f Format, c sample.Conversation) []string {
	t.Helper()
	return texts(t, Load(t, f, elideAll(t, f, Load(t, f, f.Bytes(t, c))).Bytes()), transcript.Result)
}

func TestOnlyWhatIsSentIsLive(t *testing.T) {
	eachFormat(t, func(t *testing.T, f Format) {
		c := sample.Work(2, 70)
		c.Steps[16].Dead = true
		c.Steps[17].Prompt = "Not that; try again."
		c.Steps[8].Compact = true
		c.Steps[8].Prompt = "Go on."
		loaded := Load(t, f, f.Bytes(t, c))
		var got, want []string
		for i, item := range loaded.Items {
			if item.Kind == transcript.Result {
				output, _ := loaded.Read(i)
				got = append(got, fmt.Sprint(item.ID, item.Tool, item.Bytes, loaded.Items[item.Call].ID, output.Hash()))
			}
		}
		for _, call := range c.Results() {
			want = append(want, fmt.Sprint(call.ID, call.Tool, int64(len(call.Output)), call.ID, sha256.Sum256([]byte(call.Output))))
		}
		if !slices.Equal(got, want) {
			t.Errorf("live results:\n%v\nwant:\n%v", got, want)
		}
	})
}

func TestParallelCallsAreOneMessageAndEachResultIsOne(t *testing.T) {
	eachFormat(t, func(t *testing.T, f Format) {
		c := sample.Work(1, 0)
		calls := []sample.Call{{ID: "a", Tool: "Read", Output: "1"}, {ID: "b", Tool: "Read", Output: "2"}, {ID: "c", Tool: "Read", Output: "3"}}
		c.Steps = []sample.Step{{Prompt: "Go.", Thinking: "Hm.", Text: "Reading.", Calls: calls}, {Text: "Done."}}
		if got := Load(t, f, f.Bytes(t, c)).Messages; got != 6 {
			t.Errorf("%d messages, want a prompt, an answer, three results and an answer", got)
		}
	})
}

func TestMarkersCountBytesOfTextAndTheNewestEightStay(t *testing.T) {
	eachFormat(t, func(t *testing.T, f Format) {
		// A cut that fell inside a character would leave half an emoji, which providers refuse.
		odd := strings.Repeat("é😀\"\\\n\u2028<\x01", 50)
		got := resultsAfterCut(t, f, reading(odd, "short"))
		want := append([]string{marker.Bare(int64(len(odd))), "short"}, slices.Repeat([]string{strings.Repeat("recent ", 100)}, 8)...)
		if !slices.Equal(got, want) {
			t.Errorf("results are %q", got)
		}
	})
}

func TestRemindersStayAfterTheMarker(t *testing.T) {
	eachFormat(t, func(t *testing.T, f Format) {
		const first, second = "<system-reminder>\nNever touch prod.\n</system-reminder>", "<system-reminder>Use tabs.</system-reminder>"
		output := first + strings.Repeat("text ", 200) + "\n\n" + second
		want := marker.Bare(int64(len(output))) + "\n\n" + first + "\n\n" + second
		if got := resultsAfterCut(t, f, reading(output))[0]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestDecisionsAndMarkersAreNeverElided(t *testing.T) {
	eachFormat(t, func(t *testing.T, f Format) {
		long := strings.Repeat(" and more", 100)
		outputs := []string{"The user doesn't want to proceed" + long, "Blue" + long, marker.Bare(12345) + long, "plain" + long}
		c := reading(outputs...)
		c.Steps[1].Calls[0].Tool = "AskUserQuestion"
		outputs[3] = marker.Bare(int64(len(outputs[3])))
		if got := resultsAfterCut(t, f, c)[:4]; !slices.Equal(got, outputs) {
			t.Errorf("results are %.60q", got)
		}
	})
}

// Some servers number their calls afresh in every turn.
func TestResultsThatShareAnIDAreCutIfEachFollowsItsOwnCall(t *testing.T) {
	eachFormat(t, func(t *testing.T, f Format) {
		outputs := []string{strings.Repeat("one ", 100), strings.Repeat("two ", 200), strings.Repeat("six ", 100), strings.Repeat("ten ", 100)}
		c := reading(outputs...)
		c.Steps[1].Calls[0].ID = c.Steps[0].Calls[0].ID
		c.Steps[3].Calls[0].ID = c.Steps[2].Calls[0].ID
		c.Steps[2].Calls = append(c.Steps[2].Calls, c.Steps[3].Calls...) // nothing says which of these two a result answers
		c.Steps = slices.Delete(c.Steps, 3, 4)
		source := Load(t, f, f.Bytes(t, c))
		if source.Items[source.Stale(8)[0]].ID != source.Items[source.Stale(8)[1]].ID {
			return // the format gave them ids of their own
		}
		want := []string{marker.Bare(400), marker.Bare(800), outputs[2], outputs[3]}
		if f.Name() == "claude" { // its client sends only one of the last two
			want = want[:2]
		}
		if got := resultsAfterCut(t, f, c)[:len(want)]; !slices.Equal(got, want) {
			t.Errorf("results are %.60q", got)
		}
	})
}

// A trimmer that shortened a call's input once handed a subagent the stub as its task.
func TestWhatThePersonAndTheAgentWroteStays(t *testing.T) {
	eachFormat(t, func(t *testing.T, f Format) {
		c := sample.Work(3, 40)
		c.Steps[0].Calls[0].Tool = "Task"
		c.Steps[0].Calls[0].Input.Command = strings.Repeat("a long brief ", 500)
		source := Load(t, f, f.Bytes(t, c))
		out := elideAll(t, f, source)
		written := []transcript.Kind{transcript.Prompt, transcript.Text, transcript.Thinking, transcript.Call}
		if !slices.Equal(texts(t, source, written...), texts(t, Load(t, f, out.Bytes()), written...)) {
			t.Error("something other than a result changed")
		}
		if !out.Published || len(out.Originals) < 20 || out.Len() > int(source.Doc.Size)*2/3 {
			t.Errorf("%d originals; %d bytes of %d", len(out.Originals), out.Len(), source.Doc.Size)
		}
		if n := invalid(f, out.Bytes()); n > 0 {
			t.Errorf("%d lines or documents are not JSON", n)
		}
	})
}

func TestNoCopyOfAnElidedOutputIsLeftForDisplay(t *testing.T) {
	eachFormat(t, func(t *testing.T, f Format) {
		if out := elideAll(t, f, Load(t, f, f.Bytes(t, reading(strings.Repeat("stale ", 100))))); bytes.Contains(out.Bytes(), []byte("stale stale")) {
			t.Error("the output is still there")
		}
	})
}

func TestACopyHasItsOwnIDAndEndsWithItsSummary(t *testing.T) {
	eachFormat(t, func(t *testing.T, f Format) {
		if !f.Saved {
			t.Skip("a request has no id and takes no summary")
		}
		const summary = "So far: <b>\"all\"</b> is well.\n"
		c := reading("one")
		cut, err := Load(t, f, f.Bytes(t, c)).Admit(engine.Request{Edits: []transcript.Edit{{Op: transcript.OpSummary, Text: summary}}})
		if err != nil {
			t.Fatal(err)
		}
		out, err := f.Commit(cut)
		if err != nil {
			t.Fatal(err)
		}
		copied := Load(t, f, out.Bytes())
		if prompts := texts(t, copied, transcript.Prompt); copied.Meta.ID != CopyID || prompts[len(prompts)-1] != summary {
			t.Errorf("id %q, prompts %q", copied.Meta.ID, prompts)
		}
		if f.Lines && bytes.Contains(out.Bytes(), []byte(c.ID)) {
			t.Error("the original's id is still in the copy, which could take the original over")
		}
	})
}

func TestFilesAsPeopleHaveThem(t *testing.T) {
	variants := map[string]func(string) string{
		"BOM":              func(s string) string { return "\ufeff" + s },
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"blank lines":      func(s string) string { return "\n" + strings.ReplaceAll(s, "\n", "\n \n") },
		"no final newline": strings.TrimSpace,
	}
	lineVariants := map[string]string{
		"torn-line":      `{"type":"user","mess`,
		"not-json":       "garbage\n[1]\n",
		"unknown-record": `{"type":"from-the-future","n":1e999}` + "\n",
		"too-deep":       `{"a":` + strings.Repeat("[", 10_000) + strings.Repeat("]", 10_000) + "}\n",
	}
	eachFormat(t, func(t *testing.T, f Format) {
		if !f.Saved {
			t.Skip("a request is not a file")
		}
		c := sample.Work(4, 24)
		clean, want := string(f.Bytes(t, c)), resultsAfterCut(t, f, c)
		check := func(name, text string) (*engine.Transcript, string) {
			source := Load(t, f, []byte(text))
			out := elideAll(t, f, source)
			copied := Load(t, f, out.Bytes())
			if !slices.Equal(texts(t, copied, transcript.Result), want) || len(copied.Findings.Fatal()) > 0 {
				t.Errorf("%s: the copy differs from the clean file's; findings: %v", name, copied.Findings)
			}
			return source, out.String()
		}
		for name, vary := range variants {
			check(name, vary(clean))
		}
		for code, line := range lineVariants {
			if !f.Lines {
				break
			}
			source, out := check(code, clean+line)
			if got := source.Findings; len(got) == 0 || got[0].Code != code || got[0].Line != strings.Count(clean, "\n")+1 || !strings.Contains(out, line) {
				t.Errorf("%s: findings are %v, or the line did not pass through", code, got)
			}
		}
	})
}
