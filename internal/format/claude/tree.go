package claude

import (
	"cmp"
	"slices"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

const none = -1

// tree links a file's nodes, which it knows by their position in the file.
type tree struct {
	*file
	// byUUID holds one more than the position of the last node with each uuid.
	byUUID []int32
	// subagent is set if no record belongs to a main conversation, so that the sidechain is the conversation.
	subagent   bool
	boundaries []int64
	// histories counts the histories that have been walked, and so is the number of the current one.
	histories int32
	// visitedBy holds, for each node, the number of the last history that it was part of, or 0.
	visitedBy []int32
	// byTime holds the nodes that may stand in for a missing parent, oldest first, once one is needed.
	byTime []int
}

func newTree(f *file) *tree {
	t := &tree{
		file:      f,
		byUUID:    make([]int32, f.uuids.count+1),
		visitedBy: make([]int32, len(f.nodes)),
		subagent:  len(f.nodes) > 0 && !slices.ContainsFunc(f.nodes, func(n *node) bool { return !n.sidechain }),
	}
	f.uuids = nil
	for i, n := range f.nodes {
		t.byUUID[n.uuid] = int32(i + 1)
	}
	for i, n := range f.nodes {
		n.superseded = t.byUUID[n.uuid] != int32(i+1)
		if !t.inConversation(i) {
			continue
		}
		if f.compactions[i] != nil {
			t.boundaries = append(t.boundaries, int64(i))
		}
		if n.answer != nil {
			n.answer.records = append(n.answer.records, int32(i))
		}
		for k := range n.packed {
			if p := &n.packed[k]; p.kind == transcript.Result {
				t.toolUses[p.toolUse].result = int32(i)
			}
		}
	}
	return t
}

func (t *tree) find(uuid symbol) int {
	if uuid == 0 {
		return none
	}
	return int(t.byUUID[uuid]) - 1
}

func (t *tree) parent(i int) int { return t.find(t.nodes[i].parent) }

// inConversation reports whether a node can be part of the conversation.
func (t *tree) inConversation(i int) bool {
	n := t.nodes[i]
	return n.sidechain == t.subagent && !n.progress && !n.superseded
}

// lastBefore returns the last node before position end that can be part of the conversation, or none.
func (t *tree) lastBefore(end int) int {
	i := end - 1
	for i >= 0 && !t.inConversation(i) {
		i--
	}
	return i
}

// leaf returns the node from which the client resumes: the latest leaf under the pinned
// record or, with none pinned, the latest leaf of all.
func (t *tree) leaf() int {
	pinned := t.find(t.pinned)
	if pinned != none && !t.inConversation(pinned) {
		pinned = none
	}
	if pinned != none && t.pinnedExactly {
		return pinned
	}
	hasChild := make([]bool, len(t.nodes))
	for i := range t.nodes {
		for p := t.parent(i); t.inConversation(i) && p != none && !hasChild[p]; p = t.parent(p) {
			hasChild[p] = true
			if !t.nodes[p].progress {
				break
			}
		}
	}
	tried := make([]bool, len(t.nodes))
	for leaf := len(t.nodes) - 1; leaf >= 0; leaf-- {
		if hasChild[leaf] || !t.inConversation(leaf) {
			continue
		}
		for i := leaf; i != none && !tried[i]; i = t.parent(i) {
			tried[i] = true
			if pinned == none || i == pinned {
				return leaf
			}
		}
	}
	return t.lastBefore(len(t.nodes))
}

// path is the chain of records that ends at one leaf, oldest first.
type path struct {
	nodes []int
	// boundary is the last compaction before the leaf, or none.
	boundary int
	cycle    bool
	// gaps are the lines, newest first, of the records whose parent is missing and for which another record stands in.
	gaps []int
}

// pathTo walks up from a leaf, through the records that its compaction preserved, and marks each node as visited.
func (t *tree) pathTo(leaf int) path {
	t.histories++
	p := path{boundary: none}
	anchor := none
	var preserved []int
	if n := limits.Find(t.boundaries, int64(leaf)); n > 0 {
		p.boundary = int(t.boundaries[n-1])
		anchor, preserved = t.preservedBy(t.compactions[p.boundary])
	}
	for i := leaf; i != none; i = t.predecessor(i, &p) {
		if len(preserved) > 0 && (i == anchor || i == preserved[len(preserved)-1]) {
			for _, kept := range slices.Backward(preserved) {
				if !t.visited(kept) {
					t.visit(kept)
					p.nodes = append(p.nodes, kept)
				}
			}
			i = anchor
			preserved = nil
		}
		if t.visited(i) {
			p.cycle = true
			break
		}
		t.visit(i)
		p.nodes = append(p.nodes, i)
	}
	slices.Reverse(p.nodes)
	return p
}

// maxGap is how much older than a record, in milliseconds, a stand-in for its parent may be.
const maxGap = 5000

// predecessor returns a node's parent or, if that is not in the file, the newest record that was written shortly before the node.
func (t *tree) predecessor(i int, p *path) int {
	n := t.nodes[i]
	if t.parent(i) != none || n.parent == 0 || n.at == 0 {
		return t.parent(i)
	}
	if t.byTime == nil {
		for k := range t.nodes {
			if t.inConversation(k) {
				t.byTime = append(t.byTime, k)
			}
		}
		slices.SortFunc(t.byTime, func(a, b int) int { return cmp.Or(cmp.Compare(t.nodes[a].at, t.nodes[b].at), cmp.Compare(b, a)) })
	}
	// Walks go back in time, so what one has passed over is not looked at again.
	for ; len(t.byTime) > 0; t.byTime = t.byTime[:len(t.byTime)-1] {
		k := t.byTime[len(t.byTime)-1]
		gap := n.at - t.nodes[k].at
		if gap > maxGap {
			break
		}
		if gap >= 0 && !t.visited(k) {
			p.gaps = append(p.gaps, int(n.line))
			return k
		}
	}
	return none
}

// visit marks a node as part of the current history.
func (t *tree) visit(i int) { t.visitedBy[i] = t.histories }

func (t *tree) visited(i int) bool { return t.visitedBy[i] == t.histories }

// preservedBy returns a compaction's anchor and the records that are sent after it, oldest first.
func (t *tree) preservedBy(b *boundary) (anchor int, preserved []int) {
	anchor = t.find(b.anchor)
	if anchor == none {
		return none, nil
	}
	for _, uuid := range b.preserved {
		if i := t.find(uuid); i != none {
			preserved = append(preserved, i)
		}
	}
	if len(b.preserved) > 0 {
		return anchor, preserved
	}
	head := t.find(b.head)
	for i := t.find(b.tail); i != none && len(preserved) < len(t.nodes); i = t.parent(i) {
		preserved = append(preserved, i)
		if i == head {
			slices.Reverse(preserved)
			return anchor, preserved
		}
	}
	return none, nil
}
