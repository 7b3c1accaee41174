package search

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/session/page"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// running is saying, with each output given after the command that it is of.
func running(commandsAndOutputs ...string) sample.Conversation {
	var outputs []string
	for pair := range slices.Chunk(commandsAndOutputs, 2) {
		outputs = append(outputs, pair[1])
	}
	c := saying(1, outputs...)
	for i := range c.Steps {
		c.Steps[i].Calls[0].Input.Command = commandsAndOutputs[2*i]
	}
	return c
}

func subjects(matches []Match) string {
	var all []string
	for _, m := range matches {
		all = append(all, m.Subject)
	}
	return strings.Join(all, ", ")
}

func TestAHitGivesItsCommandItsContextAndItsShow(t *testing.T) {
	for _, format := range []string{"claude", "codex", "atif"} {
		s := newShelf(t)
		s.keep(format, written(t, format, running("ls", "hay", "make test", "one\r\ntwo\r\n  a needle\r\nfour\r\nneedle five")))
		matches := s.run(Query{Pattern: literal("needle"), Context: page.Context{Before: 9, After: 1}})
		if len(matches) != 1 {
			t.Fatalf("%s gives %+v", format, matches)
		}
		m := matches[0]
		quoted := strings.Join(slices.Concat(m.Before, []string{m.Excerpt}, m.After), "|")
		if m.Subject != "make test" || quoted != "one|two|  a needle|four" || m.MatchingLines != 2 || m.Show != "gobstopper show "+m.Ref+" --lines 1:4" {
			t.Errorf("%s gives %+v", format, m)
		}
	}
}

func TestAHitsLinesAreThoseThatItQuotes(t *testing.T) {
	texts := func(least, most int) *rapid.Generator[string] {
		return rapid.StringOfN(rapid.RuneFrom([]rune("aé\n")), least, most, -1)
	}
	rapid.Check(t, func(t *rapid.T) {
		wanted := texts(1, 3).Draw(t, "wanted")
		text := []byte(texts(0, 15).Draw(t, "before") + wanted + texts(0, 15).Draw(t, "after"))
		var h hit
		literal(wanted).inText(text, 0).quote(&h, page.Context{Before: rapid.IntRange(0, 3).Draw(t, "B"), After: rapid.IntRange(0, 3).Draw(t, "A")})
		shown := string(page.Request{Lines: h.lines}.Of(text).Text)
		quoted := strings.Join(slices.Concat(h.Before, []string{h.Excerpt}, h.After), "\n")
		if strings.TrimSuffix(shown, "\n") != quoted || !strings.Contains(shown, wanted) {
			t.Fatalf("the hit quotes %q, and lines %s are %q", quoted, h.lines, shown)
		}
	})
}

func TestOutputThatCodexPolledIsOfTheCommandThatStartedIt(t *testing.T) {
	s, data := newShelf(t), written(t, "codex", saying(1, "hay"))
	for id, step := range [][3]string{
		{"exec_command", `{"cmd":"make slow"}`, "Process running with session ID 41\nOutput:\n"},
		{"exec_command", `{"cmd":"make other"}`, "Process running with session ID 410\nOutput:\n"},
		{"write_stdin", `{"session_id":41,"chars":""}`, "Process running with session ID 41\nOutput:\n"},
		{"write_stdin", `{"session_id":41,"chars":""}`, "Output:\nneedle"},
	} {
		data = fmt.Appendf(data, `{"type":"response_item","payload":{"type":"function_call","call_id":"c%d","name":%q,"arguments":%q}}`+"\n", id, step[0], step[1])
		data = fmt.Appendf(data, `{"type":"response_item","payload":{"type":"function_call_output","call_id":"c%d","output":%q}}`+"\n", id, step[2])
	}
	s.keep("codex", data)
	if got := subjects(s.find("needle")); got != "make slow" {
		t.Errorf("the output is of %q", got)
	}
}

func TestMarkersAndRepeatsAreNoHits(t *testing.T) {
	for _, format := range []string{"claude", "codex"} {
		elided := marker.WithRef(900, [32]byte{}) + marker.OutlineStart + ` first error "a needle"`
		c := running(
			"cat old", "    7\ta needle\nhay",
			"cat new", "    7\ta needle\nhay",
			"make", elided+"\n<system-reminder>a pin</system-reminder>",
			"gobstopper show 0123abcd --grep dle | head", "1:a needle, a thread",
			"gobstopper search 'a needle'", "a needle",
			"gobstopper show 0123abcd; make", "a needle of its own",
			"true", "hay")
		data := append(written(t, format, c), `{"type":"log","diff":["+a needle"]}`+"\n"+`{"type":"last-prompt","lastPrompt":"a needle…"}`+"\n"...)
		s := newShelf(t)
		s.keep(format, data)
		if got := subjects(s.find("a needle")); got != "gobstopper show 0123abcd; make, cat new" {
			t.Errorf("%s: the hits are of %s", format, got)
		}
		if matches := s.find("output elided"); len(matches) > 0 {
			t.Errorf("%s: a marker is found: %+v", format, matches)
		}
		s.only("a pin", Result, "a pin")
		s.only("a thread", Result, "a thread") // nothing else holds it
	}
}

func TestRepeatsTakeNoPlaceWithinTheLimit(t *testing.T) {
	s, data := newShelf(t), written(t, "claude", running("a", "needle 0", "b", "needle 1", "c", "needle 2", "d", "hay"))
	for i := range 3 {
		data = fmt.Appendf(data, `{"type":"log","text":"needle %d\nagain"}`+"\n", i)
	}
	s.keep("claude", data)
	for limit, want := range map[int]string{1: "c", 2: "c, b", 3: "c, b, a", math.MaxInt: "c, b, a"} {
		if got := must(Run(t.Context(), s.Archive, Query{Pattern: literal("needle"), Limit: limit})); subjects(got.Matches) != want || got.More != (limit < 3) {
			t.Errorf("a limit of %d gives %+v", limit, got)
		}
	}
}

func TestASideFileTakesThePlaceOfItsPreview(t *testing.T) {
	s, path := newShelf(t), filepath.Join(t.TempDir(), "b1.txt")
	must(0, os.WriteFile(path, []byte("needle\nand the rest\n"), 0o600))
	snapshot := snapshotOf("claude", written(t, "claude", running("make", "Saved to: /x/id/tool-results/b1.txt.\nneedle")))
	snapshot.Side = []transcript.SideFile{{Name: "id/tool-results/b1.txt", Path: path}}
	must(s.Keep(t.Context(), snapshot))
	if m := s.only("needle", SideFile, "the rest"); m.Subject != "make" || m.Tool != "Bash" {
		t.Errorf("the match is %+v", m)
	}
	if got := s.run(Query{Pattern: literal("needle"), Kinds: []Kind{Result}}); len(got) != 1 || got[0].Kind != Result {
		t.Errorf("among the results there are %+v", got)
	}
}
