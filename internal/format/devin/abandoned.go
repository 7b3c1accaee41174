package devin

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Abandoned lists what a rows file holds and its export does not: retries, subagents, and the chains
// from before a compaction. The items' spans are in the rows file, in order.
func Abandoned(rows transcript.Doc) ([]transcript.Item, error) {
	var ignored transcript.Findings // Export reports these
	t, err := readTree(rows, &ignored)
	if err != nil {
		return nil, err
	}
	t.takeLiveChain(&ignored) // leaves only the dead nodes in the tree
	var items []transcript.Item
	tools := map[string]string{}
	byOffset := func(a, b node) int { return cmp.Compare(a.row.Off, b.row.Off) }
	for _, n := range slices.SortedFunc(maps.Values(t.nodes), byOffset) {
		line, err := rows.Bytes(n.row)
		if err != nil {
			return nil, err
		}
		m := readMessage(readRow(jsonspan.New(line, n.row.Off)))
		items = append(items, m.items(tools)...)
	}
	return items, nil
}

var kinds = map[string]transcript.Kind{"user": transcript.Prompt, "assistant": transcript.Text, "tool": transcript.Result}

// items lists the parts of a message. tools gives the tool of each call id so far, and the message's own calls are added to it.
func (m *message) items(tools map[string]string) (items []transcript.Item) {
	add := func(kind transcript.Kind, id string, v jsonspan.Value) {
		if v.Raw != nil {
			items = append(items, transcript.Item{Kind: kind, Span: v.Span(), ID: id, Tool: tools[id], At: m.time()})
		}
	}
	id := m.callID.String()
	if _, called := tools[id]; !called {
		id = cmp.Or(id[:strings.LastIndexByte(id, '#')+1], id)
	}
	add(kinds[m.role.String()], id, m.content)
	add(transcript.Thinking, "", m.reasoning())
	c := m.calls.Cursor()
	for range c.Elements() {
		call := c.Value()
		id := call.Get("id").String()
		if id != "" {
			tools[id] = call.Get("name").String()
		}
		add(transcript.Call, id, call.Get("arguments"))
	}
	if m.cell.IsString() { // the parts lie in decoded text, so the cell stands for them all
		items = nil
		add(kinds[m.role.String()], id, m.cell)
	}
	slices.SortFunc(items, func(a, b transcript.Item) int { return cmp.Compare(a.Span.Off, b.Span.Off) })
	return items
}
