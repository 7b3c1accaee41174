package claude

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// history is what the client sends for one leaf.
type history struct {
	builder transcript.Builder
	// nodes are its records in the order in which they are sent.
	nodes []*node
	// leaf is the position of the record from which it was found, and root that of the one at which it starts.
	leaf, root int
	// lastAnswer is the last answer that reported usage.
	lastAnswer *answer
}

// liveHistory builds the history that a resume sends, and notes in the index what is irregular about it.
func (t *tree) liveHistory(index *transcript.Index) *history {
	leaf := t.leaf()
	if leaf == none {
		return &history{leaf: none}
	}
	p := t.pathTo(leaf)
	index.Meta.Subagent = t.subagent
	root := t.nodes[p.nodes[0]]
	switch {
	case p.cycle:
		index.Findings.Add(transcript.Warning, "parent-cycle", int(root.line), "the records' parents form a cycle; the client sends each of them once")
	case root.parent != 0:
		index.Findings.Add(transcript.Warning, "missing-parent", int(root.line), "this record's parent is not in the file, so the client sends nothing from before it")
	}
	for _, line := range slices.Backward(p.gaps) {
		index.Findings.Add(transcript.Warning, "missing-parent", line, "this record's parent is not in the file; the client goes on from the record that was written just before it")
	}
	h := t.build(p, &index.Findings)
	h.leaf = leaf
	if h.lastAnswer != nil {
		index.Meta.Model = t.labels.text[h.lastAnswer.model]
	}
	return h
}

// past returns the histories that came before the one that starts at root, and the results that are in none.
func (t *tree) past(root int) (earlier []transcript.Segment, abandoned []transcript.Item) {
	for root > 0 {
		leaf := t.lastBefore(root)
		if b := t.compactions[root]; b != nil {
			if logical := t.find(b.logicalParent); logical != none && logical < root {
				leaf = logical
			}
		}
		if leaf == none || t.visitedBy[leaf] > 0 && t.compactions[root] == nil {
			break
		}
		h := t.build(t.pathTo(leaf), new(transcript.Findings))
		earlier = append(earlier, h.builder.Segment())
		root = min(h.root, leaf)
	}
	slices.Reverse(earlier)
	var all transcript.Builder
	for i, n := range t.nodes {
		for k := range n.packed {
			p := &n.packed[k]
			unsent := t.visitedBy[i] == 0 || n.orphan
			if p.kind == transcript.Call || p.kind == transcript.Result && unsent {
				all.Add(t.item(n, p), false)
			}
		}
	}
	for _, item := range all.Segment().Items {
		if item.Kind == transcript.Result {
			item.Call = none
			abandoned = append(abandoned, item)
		}
	}
	return earlier, abandoned
}

// build turns a path into items.
func (t *tree) build(p path, findings *transcript.Findings) *history {
	h := &history{root: p.nodes[0], nodes: t.withSiblings(p.nodes)}
	items, answers := 0, 0
	// The client sends no thinking from before the node at this position.
	stripped := 0
	for position, n := range h.nodes {
		items += len(n.packed)
		if n.usage == 1 {
			answers++
		}
		if n.stripsThinking {
			stripped = position
		}
		for k := range n.packed {
			if p := &n.packed[k]; p.kind == transcript.Call {
				t.toolUses[p.toolUse].called = t.histories
			}
		}
	}
	h.builder.Grow(items)
	h.builder.GrowRequests(answers)
	if t.nodes[h.root].parent != 0 && !p.cycle {
		h.builder.Detach()
	}
	var open *answer
	var last transcript.Request
	for position, n := range h.nodes {
		// A preserved record's usage describes the prompt before the compaction.
		preserved := p.boundary != none && n.line <= t.nodes[p.boundary].line
		if n.usage > 0 && n.answer != h.lastAnswer && !preserved {
			h.lastAnswer = n.answer
			last = t.request(n, h.builder.Len(), last)
			h.builder.Request(last)
		}
		continues := n.answer != nil && n.answer == open
		for k := range n.packed {
			item := t.item(n, &n.packed[k])
			switch {
			case item.Kind == transcript.Thinking && position < stripped: // not sent
				h.builder.WithholdThinking()
			case item.Kind == transcript.Result && t.toolUses[n.packed[k].toolUse].called != t.histories:
				n.orphan = true
				findings.Add(transcript.Warning, "result-without-call", item.Line, "a tool result has no call; the client drops it")
			default:
				if (item.Kind == transcript.Text || item.Kind == transcript.Prompt) && item.Span.Len == int64(len(`""`)) {
					findings.Add(transcript.Warning, "empty-text", item.Line, "an empty text block, which a provider may refuse")
				}
				h.builder.Add(item, continues)
				continues = item.Kind != transcript.Result
				open = answerAfter(open, n, item.Kind)
			}
		}
	}
	return h
}

// answerAfter is the answer that later records may continue: results do not end one, and a prompt does.
func answerAfter(open *answer, n *node, kind transcript.Kind) *answer {
	if kind.Answer() || kind == transcript.Prompt {
		return n.answer
	}
	return open
}

// request describes the call that an answer's first record came from. Its last record has the final output count.
func (t *tree) request(n *node, items int, before transcript.Request) transcript.Request {
	u := n.answer.usages[n.usage-1]
	last := n.answer.usages[len(n.answer.usages)-1]
	return transcript.Request{
		Items:     items,
		At:        n.at,
		Input:     u.input,
		Cached:    u.cached,
		Output:    max(u.output, last.output),
		HourCache: u.hourCache || before.HourCache && !u.wrote,
		Model:     t.labels.text[n.answer.model],
		Rewritten: u.rewritten,
	}
}

// withSiblings adds to a path what parallel calls left beside it: the other records of each answer,
// and the results of its calls, which go among the answer's other results in the order of the file.
func (t *tree) withSiblings(onPath []int) []*node {
	for _, i := range onPath {
		n := t.nodes[i]
		if n.answer != nil {
			n.answer.last = int32(i)
		}
		for k := range n.packed {
			if p := &n.packed[k]; p.kind == transcript.Result {
				t.toolUses[p.toolUse].answered = t.histories
			}
		}
	}
	nodes := make([]*node, 0, len(onPath))
	var waiting []int // results of the open answer's calls, sorted
	var open *answer
	add := func(n *node) {
		nodes = append(nodes, n)
		waiting = t.queueResults(waiting, n)
	}
	// flush adds the waiting results that lie before this position in the file.
	flush := func(before int) {
		for ; len(waiting) > 0 && waiting[0] < before; waiting = waiting[1:] {
			nodes = append(nodes, t.nodes[waiting[0]])
		}
	}
	for _, i := range onPath {
		n := t.nodes[i]
		if n.answer != open && (len(n.packed) == 0 || n.packed[0].kind != transcript.Result) {
			flush(len(t.nodes))
			open = n.answer
		}
		flush(i)
		add(n)
		if n.answer == nil || n.answer.last != int32(i) {
			continue
		}
		for _, sibling := range n.answer.records {
			if !t.visited(int(sibling)) {
				t.visit(int(sibling))
				add(t.nodes[sibling])
			}
		}
	}
	flush(len(t.nodes))
	return nodes
}

// queueResults visits the results of a node's calls that are not on the path, and inserts their positions into the sorted queue.
func (t *tree) queueResults(queue []int, n *node) []int {
	for k := range n.packed {
		p := &n.packed[k]
		if p.kind != transcript.Call {
			continue
		}
		use := &t.toolUses[p.toolUse]
		result := int(use.result)
		if use.answered == t.histories || result == none || t.visited(result) {
			continue
		}
		t.visit(result)
		at, _ := slices.BinarySearch(queue, result)
		queue = slices.Insert(queue, at, result)
	}
	return queue
}
