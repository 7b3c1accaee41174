package devin

import (
	"bytes"
	"errors"
	"slices"

	"github.com/gobstopper/gobstopper/internal/format/jsonl"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// node is a message's place in the tree and in the rows file.
type node struct {
	parent string
	row    transcript.Span
}

// tree is every node of a session: retries, compacted chains and subagents too.
type tree struct {
	session jsonspan.Value
	nodes   map[string]node
	// newest is the id of the last node.
	newest string
}

// nodeKey is a node's id, whether the store holds it as a number or as text, or "" for none.
func nodeKey(v jsonspan.Value) string {
	switch {
	case v.IsString():
		return v.String()
	case string(v.Raw) == "null":
		return ""
	}
	return string(v.Raw)
}

func readTree(rows transcript.Doc, findings *transcript.Findings) (*tree, error) {
	t := &tree{nodes: map[string]node{}}
	lines := jsonl.NewScanner(rows)
	for c := lines.Scan(); c != nil; c = lines.Scan() {
		start := c.Pos()
		r := readRow(c)
		whole := c.Since(start)
		if !lines.Whole(findings) {
			continue
		}
		switch {
		case r.table.Is(Sessions):
			t.session = jsonspan.Value{Raw: bytes.Clone(whole.Raw)}
		case r.table.Is(Nodes):
			t.newest = nodeKey(r.id)
			t.nodes[t.newest] = node{nodeKey(r.parent), whole.Span()}
		default:
			lines.Unknown(findings, r.table.Text())
		}
	}
	if lines.Err() == nil && t.session.Raw == nil {
		return nil, errors.New("the row of the session itself is missing or incomplete")
	}
	return t, lines.Err()
}

// takeLiveChain returns the rows of the chain that Devin would send, oldest first. It takes them out of the tree.
func (t *tree) takeLiveChain(findings *transcript.Findings) []transcript.Span {
	id := nodeKey(t.session.Get("main_chain_id"))
	if _, known := t.nodes[id]; !known {
		id = t.newest
		if id != "" {
			findings.Add(transcript.Warning, "no-main-chain", 0, "main_chain_id names no message; the chain of the newest message was read")
		}
	}
	var chain []transcript.Span
	for id != "" {
		n, known := t.nodes[id]
		if !known {
			findings.Add(transcript.Fatal, "broken-chain", 0, "a message's parent is missing or comes after it; the chain was read from there on")
			break
		}
		delete(t.nodes, id) // so that a cycle ends
		chain = append(chain, n.row)
		id = n.parent
	}
	slices.Reverse(chain)
	return chain
}
