package claude_test

import (
	"fmt"
	"github.com/gobstopper/gobstopper/internal/plan"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/claude"
	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// line is a chained record. Its uuid is also its text, its call's id, or "=" and the id of the call that it answers.
func line(uuid, parent, rest string) string {
	link := "null"
	if parent != "" {
		link = `"` + parent + `"`
	}
	return fmt.Sprintf(`{"parentUuid":%s,"uuid":%q,"sessionId":"s",%s}`+"\n", link, uuid, rest)
}

func user(uuid, parent string) string {
	return line(uuid, parent, fmt.Sprintf(`"type":"user","message":{"content":%q}`, uuid))
}

func answer(uuid, parent, id, block string) string {
	return line(uuid, parent, fmt.Sprintf(`"message":{"id":%q,"content":[%s],"usage":{"input_tokens":500}},"type":"assistant"`, id, block))
}

func call(uuid, parent, id string) string {
	return answer(uuid, parent, id, fmt.Sprintf(`{"type":"tool_use","id":%q,"name":"Bash","input":%[1]q}`, uuid))
}

func result(of, parent string) string {
	return line("="+of, parent, fmt.Sprintf(`"type":"user","message":{"content":[{"tool_use_id":%q,"content":%q,"type":"tool_result"}]}`, of, "="+of))
}

func at(second int, record string) string {
	return fmt.Sprintf(`{"timestamp":"2026-01-02T03:04:%02d.000Z",%s`, second, record[1:])
}

func boundary(metadata string) string {
	return line("cut", "", `"type":"system","subtype":"compact_boundary","compactMetadata":{`+metadata+`}`)
}

func lastPrompt(leaf string, explicit bool) string {
	return fmt.Sprintf(`{"type":"last-prompt","leafUuid":%q,"explicit":%v}`+"\n", leaf, explicit)
}

func TestWhatTheClientSends(t *testing.T) {
	start, thought := user("a", ""), answer("t", "a", "m", `{"type":"thinking","thinking":"hm"}`)
	forked := start + user("b", "a") + user("c", "a")
	before := start + call("x", "a", "m") + result("x", "x")
	for name, c := range map[string]struct{ file, sent, finding string }{
		"parallel results on sibling branches": {
			start + call("x", "a", "m") + call("y", "x", "m") + call("z", "y", "m") + result("z", "z") + result("y", "y") + result("x", "x") + user("b", "=x"),
			"a x y z =z =y =x b", ""},
		"results beside the path keep the file's order": {
			start + call("x", "a", "m") + call("y", "x", "m") + result("x", "x") + result("y", "y") + call("z", "=y", "m") + result("z", "z"), "a x y =x =y z =z", ""},
		"a missing parent is made up for within five seconds": {at(10, start) + at(15, user("b", "gone")) + at(16, user("c", "b")), "a b c", "missing-parent"},
		"and no later":                        {at(10, start) + at(16, user("b", "gone")), "b", "missing-parent"},
		"a result written before its call":    {start + result("x", "x") + call("x", "a", "m") + user("b", "=x"), "a x =x b", ""},
		"the latest leaf wins":                {forked, "a c", ""},
		"leafUuid chooses":                    {forked + lastPrompt("b", false), "a b", ""},
		"leafUuid lags behind":                {start + lastPrompt("a", false) + user("b", "a"), "a b", ""},
		"a rewind with no new prompt":         {forked + lastPrompt("a", true), "a", ""},
		"leafUuid names nothing":              {forked + lastPrompt("gone", false), "a c", ""},
		"a sidechain is not the conversation": {start + line("side", "", `"isSidechain":true,"type":"user","message":{"content":"side"}`), "a", ""},
		"progress is not a leaf":              {start + user("b", "a") + line("p", "a", `"type":"progress"`), "a b", ""},
		"a chain runs through progress":       {start + line("p", "a", `"type":"progress"`) + user("b", "p"), "a b", ""},
		"a compaction ends the history":       {before + boundary("") + user("sum", "cut"), "sum", ""},
		"preserved messages follow the summary": {
			before + boundary(`"preservedMessages":{"anchorUuid":"sum","uuids":["x","=x"]}`) + user("sum", "cut") + user("b", "sum"), "sum x =x b", ""},
		"a preserved segment, with nothing after it": {
			before + boundary(`"preservedSegment":{"headUuid":"x","anchorUuid":"sum","tailUuid":"=x"}`) + user("sum", "cut"), "sum x =x", ""},
		"stripped thinking": {
			start + thought + line("s", "t", `"type":"attachment","attachment":{"type":"thinking_stripped","scope":"all"}`) + user("b", "s"), "a b", ""},
		"the later of two records with one uuid":   {start + user("b", "gone") + user("b", "a"), "a b", ""},
		"the last of two keys":                     {line("a", "", `"type":"user","message":{"content":"old","content":"new"}`), "new", ""},
		"a parent that was never written":          {start + user("b", "gone") + user("c", "b"), "b c", "missing-parent"},
		"parents in a cycle":                       {user("a", "b") + user("b", "a"), "a b", "parent-cycle"},
		"a result whose call was compacted away":   {start + call("x", "a", "m") + boundary("") + user("sum", "cut") + result("x", "sum"), "sum", "result-without-call"},
		"a history that starts with a result":      {result("x", "") + user("b", "=x"), "b", "result-without-call"},
		"an interrupted call":                      {start + call("x", "a", "m") + user("b", "x"), "a x b", "call-without-result"},
		"an empty text block, replayed every turn": {line("a", "", `"type":"user","message":{"content":[{"type":"text","text":""}]}`), "", "empty-text"},
		"bookkeeping alone":                        {lastPrompt("a", false), "", "no-conversation"},
	} {
		loaded := formattest.Load(t, claude.Format{}, []byte(c.file))
		var sent, findings []string
		for i := range loaded.Items {
			output, _ := loaded.Read(i)
			sent = append(sent, string(output.Text))
		}
		for _, f := range loaded.Findings {
			findings = append(findings, f.Code)
		}
		if got, found := strings.Join(sent, " "), strings.Join(findings, " "); got != c.sent || found != c.finding {
			t.Errorf("%s: sends %q with findings %q, want %q and %q", name, got, found, c.sent, c.finding)
		}
	}
}

func TestThePastHoldsEveryDeadResult(t *testing.T) {
	file := user("a", "") + call("x", "a", "m") + result("x", "x") + boundary("") + user("sum", "cut") +
		call("y", "sum", "n") + result("y", "y") + user("b", "sum")
	loaded := formattest.Load(t, claude.Format{}, []byte(file))
	if len(loaded.Earlier) != 1 || loaded.Earlier[0].Items[2].ID != "x" || len(loaded.Earlier[0].Requests) != 1 {
		t.Errorf("earlier segments: %+v", loaded.Earlier)
	}
	if len(loaded.Abandoned) != 1 || loaded.Abandoned[0].ID != "y" || loaded.Abandoned[0].Tool != "Bash" {
		t.Errorf("abandoned results: %+v", loaded.Abandoned)
	}
}

func TestACopyIsCutLooseFromItsSource(t *testing.T) {
	const usage = `"usage":{"input_tokens":9,"output_tokens":3,"iterations":[{"input_tokens":5,"cache_read_input_tokens":900000}]}`
	file := user("a", "") + `{"type":"bridge-session","sessionId":"s","bridgeSessionId":"remote"}` + "\n" +
		`{"type":"agent-name","agentName":"Renamed","sessionId":"s"}` + "\n" +
		line("b", "a", `"type":"assistant","session_id":"s","message":{"id":"m","content":"hi",`+usage+`}`) +
		line("c", "b", `"type":"assistant","message":{"id":"n","model":"<synthetic>","content":"none","usage":{"input_tokens":0}}`)
	source := formattest.Load(t, claude.Format{}, []byte(file))
	if got := source.Requests; len(got) != 1 || got[0].Input != 900_005 || source.Meta.Title != "Renamed" {
		t.Fatalf("requests: %+v; title: %q", got, source.Meta.Title)
	}
	cut, err := source.Admit(engine.Request{})
	if err != nil {
		t.Fatal(err)
	}
	out := new(formattest.Memory)
	if err := cut.Commit(t.Context(), &transcript.Copy{ID: "new", Title: "Copy", Tokens: 1234}, out); err != nil {
		t.Fatal(err)
	}
	copied := formattest.Load(t, claude.Format{}, out.Bytes())
	if text := out.String(); strings.Contains(text, `"s"`) || strings.Contains(text, "remote") || strings.Contains(text, "iterations") ||
		copied.Requests[0].Input != 1234 || copied.Meta.Title != "Copy" {
		t.Errorf("the copy is:\n%s", text)
	}
}

func TestACopyKeepsWhatTheClientKnowsOfBackgroundWork(t *testing.T) {
	output := strings.Repeat("words ", 200)
	for members, stays := range map[string]bool{
		`"task_id":"b1","task_type":"local_bash"`:  true,
		`"backgroundTaskId":"b1"`:                  true,
		`"status":"async_launched","agentId":"a1"`: true,
		`"status":"completed","agentId":"a1"`:      false,
		`"task":{"task_id":"b1"}`:                  false,
	} {
		display := fmt.Sprintf(`"toolUseResult":{"stdout":%q,%s}`, output, members)
		file := user("a", "") + call("b", "a", "m") +
			line("c", "b", fmt.Sprintf(`"type":"user","message":{"content":[{"tool_use_id":"b","content":%q,"type":"tool_result"}]},%s`, output, display))
		parent := "c"
		for _, id := range strings.Fields("d e f g h i j k") { // so that it is no longer recent
			file += call(id, parent, id) + result(id, id)
			parent = "=" + id
		}
		cut, err := formattest.Load(t, claude.Format{}, []byte(file)).Admit(engine.Request{
			Edits:  []transcript.Edit{{Op: transcript.OpElide, Calls: []string{"b"}}},
			Policy: plan.Policy{Enabled: true, Strategy: plan.Elide},
		})
		if err != nil {
			t.Fatal(err)
		}
		out := new(formattest.Memory)
		if err := cut.Commit(t.Context(), &transcript.Copy{ID: "new"}, out); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(out.String(), display) != stays {
			t.Errorf("with %s, the copy should keep toolUseResult: %v", members, stays)
		}
	}
}
