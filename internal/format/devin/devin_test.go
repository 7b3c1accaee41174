package devin

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/format/atif"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// rowsOf is a rows file. Each node is its id, its parent's and its message, with a space between.
func rowsOf(t testing.TB, tip string, nodes ...string) []byte {
	var data bytes.Buffer
	w := NewRowWriter(&data)
	err := w.Row(Sessions, []Column{{Name: "id", Value: []byte("calm-otter")}, {"main_chain_id", []byte(tip), true}})
	for _, n := range nodes {
		if cells := bytes.SplitN([]byte(n), []byte(" "), 3); err == nil {
			err = w.Row(Nodes, []Column{{"node_id", cells[0], true}, {"parent_node_id", cells[1], true}, {Name: "chat_message", Value: cells[2]}})
		}
	}
	if err != nil || w.Flush() != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

// export returns the steps of the export, and the codes of its findings.
func export(t *testing.T, rows []byte) (steps []string, codes string) {
	t.Helper()
	var out bytes.Buffer
	findings, err := Export(&out, transcript.FromBytes(rows))
	if err != nil {
		t.Fatal(err)
	}
	var parsed struct{ Steps []json.RawMessage }
	if err := json.Unmarshal(out.Bytes(), &parsed); err != nil {
		t.Fatal(err, out.String())
	}
	for _, s := range parsed.Steps {
		steps = append(steps, string(s))
	}
	for _, f := range findings {
		codes += f.Code
	}
	return steps, codes
}

func said(id, parent any, text string) string {
	return fmt.Sprintf(`%v %v {"role":"user","content":%q}`, id, parent, text)
}

func TestTheLiveChain(t *testing.T) {
	tree := []string{said(0, "null", "a"), said(1, 0, "retried"), said(2, 0, "b"), said(3, "null", "c"), said(4, 3, "d")}
	for name, test := range map[string]struct {
		tip        string
		nodes      []string
		want, code string
	}{
		"a retry is a sibling": {"2", tree, "ab", ""},
		"a new chain":          {"4", tree, "cd", ""},
		"node zero":            {"0", tree, "a", ""},
		"no tip":               {"null", tree, "cd", "no-main-chain"},
		"a tip that is gone":   {"9", tree, "cd", "no-main-chain"},
		"no messages":          {"null", nil, "", ""},
		"a missing parent":     {"2", []string{said(2, 1, "b")}, "b", "broken-chain"},
		"a cycle":              {"2", []string{said(1, 2, "a"), said(2, 1, "b")}, "ab", "broken-chain"},
		"not JSON":             {"2", []string{said(0, "null", "a"), "1 0 {torn", said(2, 1, "b")}, "ab", "unknown-message"},
		"on several lines":     {"0", []string{"0 null {\n\"role\":\"user\",\"content\":\"a\"}"}, "a", ""},
	} {
		steps, codes := export(t, rowsOf(t, test.tip, test.nodes...))
		var want []string
		for i, letter := range test.want {
			want = append(want, fmt.Sprintf(`{"step_id":%d,"source":"user","message":"%c"}`, i+1, letter))
		}
		if !slices.Equal(steps, want) || codes != test.code {
			t.Errorf("%s: steps %v, findings %q", name, steps, codes)
		}
	}
}

func chain(t testing.TB, messages ...string) []byte {
	parent := "null"
	for i := range messages {
		messages[i] = fmt.Sprint(i, " ", parent, " ", messages[i])
		parent = fmt.Sprint(i)
	}
	return rowsOf(t, parent, messages...)
}

func TestAnAnswerBecomesOneStep(t *testing.T) {
	steps, codes := export(t, chain(t,
		`{"role":"assistant","content":null,"thinking":{"thinking":"Hm."},`+
			`"tool_calls":[{"id":"a","name":"read","arguments":"{\"n\":1e999}"},{"id":"b#","name":"exec","arguments":"ls"}],`+
			`"metadata":{"created_at":"2026-03-02T10:00:00+01:00","generation_model":"m",`+
			`"metrics":{"input_tokens":5,"output_tokens":null,"cache_read_tokens":100,"cache_creation_tokens":20}}}`,
		`{"role":"tool","tool_call_id":"b#7f","content":"\ud83d \u00e9"}`,
		`{"role":"system","content":"between"}`,
		`{"role":"tool","tool_call_id":"a","content":[{"type":"text","text":"x"}]}`,
		`{"role":"tool","tool_call_id":"ab","content":"stray"}`))
	want := []string{
		`{"step_id":1,"timestamp":"2026-03-02T09:00:00.000Z","source":"agent","model_name":"m","message":"","reasoning_content":"Hm.",` +
			`"tool_calls":[{"tool_call_id":"a","function_name":"read","arguments":{"n":1e999}},{"tool_call_id":"b#","function_name":"exec","arguments":{"input":"ls"}}],` +
			`"observation":{"results":[{"source_call_id":"b#","content":"\ud83d \u00e9"},{"source_call_id":"a","content":[{"type":"text","text":"x"}]}]},` +
			`"metrics":{"prompt_tokens":125,"completion_tokens":0,"cached_tokens":100}}`,
		`{"step_id":2,"source":"system","message":"between"}`,
		`{"step_id":3,"source":"system","message":"stray"}`,
	}
	if !slices.Equal(steps, want) || codes != "result-without-call" {
		t.Errorf("findings %q, steps:\n%s", codes, strings.Join(steps, "\n"))
	}
}

func TestARepeatedCallIDTakesItsResultsLongerOne(t *testing.T) {
	const answer = `{"role":"assistant","tool_calls":[{"id":"read:0#","name":"read"}]}`
	steps, _ := export(t, chain(t, answer, `{"role":"tool","tool_call_id":"read:0#1"}`, answer, `{"role":"tool","tool_call_id":"read:0#2"}`))
	if strings.Count(steps[0], `"read:0#"`) != 2 || strings.Count(steps[1], `"read:0#2"`) != 2 {
		t.Error(steps)
	}
}

func TestARowGivesBackEveryByte(t *testing.T) {
	for _, text := range []string{"", "null", "12", `"quoted"`, `{ "a": "\ud83d", "a": 1.0 }`, " {}", "{}\n", "{\r\n}", "{torn", "\x00", "\xff", "{\"a\":\"\xff\"}", "{\"a\":\n\"\xff\"}"} {
		line := bytes.Split(rowsOf(t, "0", "0 null "+text), []byte("\n"))[1]
		var row struct {
			Plain   json.RawMessage `json:"chat_message"`
			Encoded []byte          `json:"chat_message_base64"`
		}
		err := json.Unmarshal(line, &row)
		got := string(row.Plain) + string(row.Encoded)
		if bytes.HasPrefix(row.Plain, []byte(`"`)) {
			err = json.Unmarshal(row.Plain, &got)
		}
		if err != nil || got != text {
			t.Errorf("%q came back as %q, %v", text, got, err)
		}
	}
}

// Whatever a store holds, or a rows file that was edited, the export is ATIF, and what it leaves out lies in the rows.
func FuzzExport(f *testing.F) {
	f.Add(`{"role":"assistant","content":{},"tool_calls":[{"id":"a#","name":"x","arguments":"[]"},3]}`, `{"role":"tool","tool_call_id":"a#1","content":"x"}`,
		`{"devin_table":"message_nodes","node_id":7,"chat_message":{"role":"assistant","content":"x","tool_calls":[{"id":"a","arguments":{}}]}}`)
	f.Add(`{"role":"assistant","tool_calls":[{"id":"`+"\xff"+`"}]}`, `{"role":"user","metadata":{"created_at":"0000-01-01T00:00:00+01:00"}}`,
		`{"devin_table":"message_nodes","node_id":"x","parent_node_id":1,"chat_message_base64":"e30="}`)
	f.Fuzz(func(t *testing.T, first, second, more string) {
		var out bytes.Buffer
		rows := transcript.FromBytes(append(chain(t, first, second), more...))
		if _, err := Export(&out, rows); err != nil {
			t.Fatal(err)
		}
		items, err := Abandoned(rows)
		for _, item := range items {
			if raw, err := rows.Bytes(item.Span); err != nil || !json.Valid(raw) {
				t.Fatalf("an abandoned item is %q, %v", raw, err)
			}
		}
		if err != nil {
			t.Fatal(err)
		}
		if index, err := (atif.Format{}).Index(transcript.FromBytes(out.Bytes()), transcript.Options{}); err != nil || len(index.Findings) > 0 {
			t.Fatal(err, index, out.String())
		}
	})
}
