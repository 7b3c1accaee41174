package admit

import (
	"github.com/gobstopper/gobstopper/internal/admit/callinput"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// When an agent reads a file again and it has not changed, Claude Code answers with a stub that says to look at the
// earlier read. If that read were cut, the stub would point at a marker, and the agent would ask for the file for ever.
// So a read stays for as long as a stub points at it.

// fileReads finds the read that each stub points at. It reads a tool's inputs only once that tool has given a stub.
type fileReads struct {
	// scanned is, for each tool, how many items have been looked at.
	scanned map[string]int
	// sameRead and sameFile hold the newest result with the text of each read, and of any read of each file.
	sameRead, sameFile map[callinput.FileRead]int
	// targets maps the stubs that have been looked at to their reads.
	targets map[int]int
}

// PointsAt returns the position of the read that the result at position i points at, if it is a "file unchanged"
// stub. That is the newest result before it that holds the same read, or else any read of the same file.
// The gate must have been told of every earlier stub that is restored.
func (g *Gate) PointsAt(i int) (read int, points bool, err error) {
	if !g.isStub(i) {
		return 0, false, nil
	}
	r := &g.reads
	if r.scanned == nil {
		*r = fileReads{
			scanned: map[string]int{}, targets: map[int]int{},
			sameRead: map[callinput.FileRead]int{}, sameFile: map[callinput.FileRead]int{},
		}
	}
	tool := g.index.Items[i].Tool
	// The stub itself is looked at again next time, since it may be restored by then.
	for next := r.scanned[tool]; next <= i; next++ {
		if err := g.scanRead(next, tool); err != nil {
			return 0, false, err
		}
	}
	r.scanned[tool] = max(r.scanned[tool], i)
	read, points = r.targets[i]
	return read, points, nil
}

// isStub reports whether an item is a "file unchanged" result that is sent as it is.
func (g *Gate) isStub(i int) bool {
	return g.index.Items[i].Unchanged && g.kept[i] != transcript.KeepRefetched
}

// scanRead notes the item at position i, if it is a result of this tool.
func (g *Gate) scanRead(i int, tool string) error {
	item := &g.index.Items[i]
	if item.Kind != transcript.Result || item.Failed || item.Tool != tool {
		return nil
	}
	input, err := g.index.CallInput(g.doc, i)
	if err != nil {
		return err
	}
	r := &g.reads
	read := callinput.ReadOf(tool, input)
	if read.Path == "" {
		return nil
	}
	if !g.isStub(i) {
		r.sameRead[read] = i
		r.sameFile[read.Whole()] = i
		return nil
	}
	if target, found := r.sameRead[read]; found {
		r.targets[i] = target
	} else if target, found := r.sameFile[read.Whole()]; found {
		r.targets[i] = target
	}
	return nil
}
