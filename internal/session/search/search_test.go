package search

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/format/devin"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

func TestEveryPartOfASessionIsFoundOnce(t *testing.T) {
	for _, format := range []string{"claude", "codex"} {
		t.Run(format, func(t *testing.T) {
			const output = "first\nsaid \"naïve\" in C:\\tmp\tand <left>\nlast"
			c := saying(1, "before the summary", "on a dead branch", output)
			c.Steps[1].Dead = true
			c.Steps[2].Compact = true
			c.Steps[2].Prompt = "what a person asked"
			c.Steps[2].Text = "what the model said"
			c.Steps[2].Calls[0].Input.Command = `echo "a call"`
			data := append(written(t, format, c), "{\"type\":\"new\",\"note\":[\"an unknown record\"]}\r\n\nno JSON at all\n{\"torn\":\"a torn li"...)
			s := newShelf(t)
			for _, size := range []int{len(data) / 3, len(data) / 2} {
				s.keep(format, data[:bytes.LastIndexByte(data[:size], '\n')+1])
			}
			last := s.keep(format, data)

			m := s.only("\"naïve\" in C:\\tmp\tand <", Result, output)
			if m.Tool != "Bash" || m.Line != 2 || m.Excerpt != strings.Split(output, "\n")[1] || m.Snapshot != last || m.Session != c.ID {
				t.Errorf("the match is %+v", m)
			}
			s.only("left>\nlast", Result, output)
			s.only("before the summary", Result, "before the summary")
			s.only("dead branch", Result, "on a dead branch")
			s.only("person asked", Prompt, "what a person asked")
			s.only("model said", Answer, "what the model said")
			s.only(`echo "a call"`, Call, "echo")
			s.only("unknown record", Record, `{"type":"new","note":["an unknown record"]}`)
			s.only("no JSON", Record, "no JSON at all")
			s.only("torn li", Record, `{"torn":"a torn li`)
			for _, spelling := range []string{`first\nsaid`, "nlast", "timestamp"} {
				if matches := s.find(spelling); len(matches) > 0 {
					t.Errorf("%q, which is only in the JSON, gives %+v", spelling, matches)
				}
			}
		})
	}
}

func TestALargeSessionWithLinesLongerThanAChunk(t *testing.T) {
	for _, format := range []string{"claude", "codex", "atif"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			c, planted := sample.Work(2, 700), map[string]sample.Call{}
			for i := 1; i < len(c.Steps); i += 96 {
				call, word := &c.Steps[i].Calls[0], fmt.Sprintf("needle%dx", i)
				call.Output += word
				if i == 385 {
					call.Output = strings.Repeat("a long line ", 100_000) + call.Output
				}
				planted[word] = *call
			}
			s := newShelf(t)
			s.keep(format, written(t, format, c))
			matches := s.find("needle")
			for _, m := range matches {
				text := s.text(m)
				_, number, _ := strings.Cut(text, "needle")
				if call := planted["needle"+number]; m.Tool != call.Tool || text != call.Output {
					t.Errorf("%+v is not the output that was planted", m)
				}
			}
			if len(matches) != len(planted) {
				t.Errorf("%d of %d were found", len(matches), len(planted))
			}
		})
	}
}

func TestFiltersOrderAndLimit(t *testing.T) {
	s, day := newShelf(t), func(n int) time.Time { return time.Date(2026, 3, n, 0, 0, 0, 0, time.UTC) }
	// The first session pauses, so that its results lie on both sides of the second's.
	a, b := saying(1, "fault 1", "Fault 4"), saying(2, "fault 2", "fault 3")
	a.Start = day(1)
	a.Steps[1].Wait = 96 * time.Hour
	a.Dir = "/work/a/sub"
	b.Start = day(2)
	b.Steps[1].Wait = 24 * time.Hour
	b.Dir = "/work/ab"
	b.Steps[1].Calls[0].Tool = "Read"
	s.keep("claude", written(t, "claude", a))
	s.keep("codex", written(t, "codex", b))
	anyCase := must(Compile("FAULT", false, true))
	for want, q := range map[string]Query{
		"4321":   {Pattern: anyCase},
		"321":    {Pattern: literal("fault")},
		"43more": {Pattern: anyCase, Limit: 2},
		"42":     {Pattern: must(Compile(`^.ault [24]$`, true, false)), Limit: 2},
		"41":     {Pattern: anyCase, Project: Under(filepath.FromSlash("/work/a"))},
		"32":     {Pattern: anyCase, Scope: &Scope{Session: archive.Session{ID: b.ID}}},
		"3":      {Pattern: anyCase, Tool: "read"},
		"":       {Pattern: anyCase, Kinds: []Kind{Call, Prompt}},
		"2":      {Pattern: anyCase, Since: day(2), Until: day(3)},
	} {
		results, got := must(Run(t.Context(), s.Archive, q)), ""
		for _, m := range results.Matches {
			got += m.Excerpt[len("fault "):]
		}
		if results.More {
			got += "more"
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCutsAndSideFiles(t *testing.T) {
	s := newShelf(t)
	request := []byte("[\n{\"type\": \"text\",\n \"text\": \"only the proxy saw this\"}\n]\"in both\"")
	c := saying(1, "in both")
	var originals []transcript.Original
	for _, span := range []transcript.Span{{Len: int64(len(request) - 9)}, {Off: int64(len(request) - 9), Len: 9}} {
		item := &transcript.Item{ID: c.Steps[0].Calls[0].ID, Tool: "Bash", Span: span}
		originals = append(originals, transcript.Original{Item: item, Subject: "make", Hash: content.Decode(request[span.Off:span.End()]).Hash()})
	}
	must(s.AddCut(t.Context(), archive.Cut{}, transcript.FromBytes(request), originals))

	snapshot := snapshotOf("claude", written(t, "claude", c))
	for name, data := range map[string][]byte{"out.txt": []byte("a \"huge\"\noutput\n"), "agent.jsonl": written(t, "claude", saying(2, "a subagent saw this"))} {
		path := filepath.Join(t.TempDir(), name)
		must(0, os.WriteFile(path, data, 0o600))
		snapshot.Side = append(snapshot.Side, transcript.SideFile{Name: "id/" + name, Path: path})
	}
	must(s.Keep(t.Context(), snapshot))

	if m := s.only("proxy saw", Result, "only the proxy saw this"); m.Ref != archive.Hash(originals[0].Hash).String() || m.Tool != "Bash" || m.Subject != "make" {
		t.Errorf("the match is %+v, want the marker's ref", m)
	}
	s.only("in both", Result, "in both")
	s.only("\"huge\"\nout", SideFile, "a \"huge\"\noutput\n")
	if m := s.only("subagent saw", Result, "a subagent saw this"); m.File != "id/agent.jsonl" {
		t.Errorf("the match is in %q", m.File)
	}
}

func TestDamageIsReportedBesideWhatIsWhole(t *testing.T) {
	s := newShelf(t)
	s.keep("claude", written(t, "claude", saying(1, "needle one")))
	s.keep("claude", written(t, "claude", saying(2, "needle two")))
	db := must(sql.Open("sqlite", s.Path()))
	must(db.Exec(`DELETE FROM chunks WHERE rowid = 2`))
	must(0, db.Close())
	results, err := Run(t.Context(), s.Archive, Query{Pattern: literal("needle")})
	if !errors.Is(err, archive.ErrDamaged) || len(results.Matches) != 1 {
		t.Errorf("search gives %+v and %v", results, err)
	}
}

func TestDates(t *testing.T) {
	now := time.Date(2026, 3, 20, 12, 0, 0, 0, time.UTC)
	var q Query
	if err := q.Between("2w", "2026-03-10", now); err != nil || q.Since.Day() != 6 || !q.Until.Equal(time.Date(2026, 3, 11, 0, 0, 0, 0, time.UTC)) {
		t.Errorf("the range is %v to %v, %v", q.Since, q.Until, err)
	}
	for _, text := range []string{"", "-3h", "-3d", "30", "yesterday", "2026-13-01"} {
		if got, err := ParseTime(text, now); err == nil {
			t.Errorf("%q is read as %v", text, got)
		}
	}
}

func TestResultsOfRealSessionsAreFound(t *testing.T) {
	paths := must(filepath.Glob("../../../../shared/corpus/c*/*.jsonl"))
	if len(paths) == 0 {
		t.Skip("../shared/corpus is not here")
	}
	t.Parallel()
	for _, path := range paths {
		s, format := newShelf(t), filepath.Base(filepath.Dir(path))
		snapshot := snapshotOf(format, must(os.ReadFile(path)))
		must(s.Keep(t.Context(), snapshot))
		index := must(session.FormatNamed(format).Index(snapshot.Doc, transcript.Options{Past: true}))
		results := slices.DeleteFunc(index.EveryItem(), func(item transcript.Item) bool { return item.Kind != transcript.Result || item.Bytes < 100 })
		for i := 0; i < len(results); i += 1 + len(results)/3 {
			text := string(must(content.Read(snapshot.Doc, &results[i])).Text)
			phrase := strings.ToValidUTF8(text[len(text)/2:][:40], "")
			if !slices.ContainsFunc(s.find(phrase), func(m Match) bool { return s.text(m) == text && m.Tool == results[i].Tool }) {
				t.Errorf("%s: the result on line %d is not found", path, results[i].Line)
			}
		}
	}
}

// A session that is archived while its client writes has chunks that end anywhere in a line.
func TestChunksMayEndAnywhere(t *testing.T) {
	outputs := []string{"needle one", "hay", "needle two", "needle three", "hay", "needle four"}
	data, random := written(t, "claude", saying(1, outputs...)), rand.New(rand.NewPCG(5, 6))
	for _, step := range []int{40, 700, 2500} {
		s, size := newShelf(t), bytes.Index(data, []byte("needle"))
		for size < len(data) {
			size = min(size+3+random.IntN(step)*(1+size/1500), len(data))
			s.keep("claude", data[:size])
		}
		var got []string
		for _, m := range s.find("needle") {
			got = append(got, s.text(m))
		}
		if want := []string{"needle four", "needle three", "needle two", "needle one"}; !slices.Equal(got, want) {
			t.Errorf("with steps of up to %d bytes, search gives %q", step, got)
		}
	}
}

func TestRecordsThatRepeatACommandsProgressAreOneMatch(t *testing.T) {
	s, data := newShelf(t), written(t, "claude", saying(1, "done"))
	for second, soFar := range []string{"FAIL one", "FAIL one", "FAIL one, two"} {
		data = fmt.Appendf(data, `{"type":"progress","timestamp":"2026-03-02T10:00:0%dZ","output":%q}`+"\n", second, soFar)
	}
	s.keep("claude", data)
	s.only("FAIL one", Record, "FAIL one, two")
	if earlier := s.run(Query{Pattern: literal("FAIL one"), Until: time.Date(2026, 3, 2, 10, 0, 2, 0, time.UTC)}); len(earlier) != 1 {
		t.Errorf("before the last record there are %+v", earlier)
	}
}

func TestDevinsEarlierChainsAreFoundOnce(t *testing.T) {
	rows := `{"devin_table":"sessions","id":"calm-otter","main_chain_id":9}` + "\n"
	for _, node := range []string{
		`0,"chat_message":{"role":"user","content":"an old prompt"}`,
		`1,"chat_message":{"role":"assistant","thinking":"an old thought","tool_calls":[{"id":"a#","name":"exec","arguments":{"command":"an old call"}}]}`,
		`2,"created_at":1772442000,"chat_message":{"role":"tool","tool_call_id":"a#1","content":"an old\nerror"}`,
		`3,"chat_message":{"role":"tool","tool_call_id":"b","content":"carried over"}`,
		`4,"chat_message":"{\n\"role\":\"user\",\"content\":\"on two lines\"}"`,
		`8,"chat_message":{"role":"assistant","tool_calls":[{"id":"b","name":"read"}]}`,
		`9,"parent_node_id":8,"chat_message":{"role":"tool","tool_call_id":"b","content":"carried over"}`,
	} {
		rows += `{"devin_table":"message_nodes","node_id":` + node + "}\n"
	}
	var export bytes.Buffer
	must(devin.Export(&export, transcript.FromBytes([]byte(rows))))
	s, snapshot := newShelf(t), snapshotOf("atif", export.Bytes())
	snapshot.Client = "devin"
	snapshot.Source = transcript.FromBytes([]byte(rows))
	snapshot.Derived = true
	must(s.Keep(t.Context(), snapshot))

	if m := s.only("old\nerror", Result, "an old\nerror"); m.Tool != "exec" || m.Time.Unix() != 1772442000 {
		t.Errorf("the match is %+v", m)
	}
	s.only("old prompt", Prompt, "an old prompt")
	s.only("old thought", Thinking, "an old thought")
	s.only("old call", Call, "an old call")
	s.only("carried over", Result, "carried over")
	s.only("two lines", Prompt, "on two lines")
}
