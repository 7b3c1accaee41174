package engine

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/gobstopper/gobstopper/internal/admit/callinput"
	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// lastingResults finds the results that do not go stale: a subagent's report, a loaded skill, and the newest read of an
// instruction file. It looks at each result once.
type lastingResults struct {
	// seen is how many items it has looked at.
	seen int
	of   map[int]transcript.Lasting
	// reads holds, by file, skill or report, the reads that no later one has repeated. holding counts those of each result.
	reads   map[string][]heldRead
	holding map[int]int
}

type heldRead struct {
	result int
	part   string
	// isSure is unset if the path was relative, since a shell may have changed its directory in an earlier call.
	isSure bool
}

// Lasting says why the result at position i does not go stale, as of the last call of [Cutter.FindLasting].
func (c *Cutter) Lasting(i int) transcript.Lasting { return c.lasting.of[i] }

// FindLasting looks at the results that the history has grown by. It returns the positions at which Lasting has changed.
func (c *Cutter) FindLasting() (changed []int, err error) {
	l := &c.lasting
	if c.policy.Strategy == plan.Elide {
		return nil, nil
	}
	for ; l.seen < c.items; l.seen++ {
		i := l.seen
		// A small result stays anyway, and is no stand-in for an earlier read: it may only say that the file is unchanged.
		if item := &c.t.Items[i]; item.Kind != transcript.Result || !plan.Sizable(item) || c.Keep(i) == transcript.KeepMarker {
			continue
		}
		lasting, reads, err := c.t.lastingOf(i)
		if err != nil {
			return nil, err
		}
		if lasting != transcript.Passing {
			changed = append(changed, l.add(c.t, i, lasting, reads)...)
		}
	}
	return changed, nil
}

// add notes a lasting result, and returns its position with those of the results that it takes the place of.
func (l *lastingResults) add(t *Transcript, i int, lasting transcript.Lasting, reads []callinput.InstructionRead) []int {
	if l.of == nil {
		l.of = map[int]transcript.Lasting{}
		l.reads = map[string][]heldRead{}
		l.holding = map[int]int{}
	}
	l.of[i] = lasting
	changed := []int{i}
	for _, read := range reads {
		l.holding[i]++
		newer := heldRead{result: i, part: read.Part, isSure: path.IsAbs(read.Path)}
		if !newer.isSure {
			read.Path = path.Join(filepath.ToSlash(t.Meta.Dir), read.Path)
		}
		var held []heldRead
		for _, old := range l.reads[read.Path] {
			if !t.repeats(newer, old) {
				held = append(held, old)
				continue
			}
			l.holding[old.result]--
			if l.holding[old.result] == 0 {
				delete(l.of, old.result)
				changed = append(changed, old.result)
			}
		}
		l.reads[read.Path] = append(held, newer)
	}
	return changed
}

// repeats reports whether a read has all that an older one of the same name has. Where the name is in doubt, the texts must be alike.
func (t *Transcript) repeats(newer, old heldRead) bool {
	if t.Items[newer.result].Failed || newer.part != "" && newer.part != old.part {
		return false
	}
	if newer.isSure && old.isSure {
		return true
	}
	newText, newErr := t.Read(newer.result)
	oldText, oldErr := t.Read(old.result)
	oldLines := content.LinesOf(oldText.Text)
	return newErr == nil && oldErr == nil && 2*oldLines.SharedWith(content.LinesOf(newText.Text)) >= oldLines.Size
}

// lastingOf says why a result is lasting when it is new, and which instructions it holds.
func (t *Transcript) lastingOf(i int) (transcript.Lasting, []callinput.InstructionRead, error) {
	item := &t.Items[i]
	if wording.MayGiveReport(item.Tool) {
		raw, err := t.Doc.Bytes(item.Span)
		if err != nil {
			return transcript.Passing, nil, err
		}
		if wording.IsReport(content.Opening(raw)) {
			return t.asReport(i)
		}
	}
	if callinput.IsEditor(item.Tool) && !wording.GivesReport(item.Tool) && !wording.LoadsSkill(item.Tool) {
		return transcript.Passing, nil, nil
	}
	input, err := t.CallInput(t.Doc, i)
	if err != nil {
		return transcript.Passing, nil, err
	}
	tools := []string{item.Tool}
	if bytes.HasPrefix(input, []byte(`"`)) {
		tools = append(tools, callinput.ScriptTools(string(input))...)
	}
	switch {
	case slices.ContainsFunc(tools, wording.GivesReport):
		return t.asReport(i)
	case slices.ContainsFunc(tools, wording.LoadsSkill):
		key := callinput.Key(item.Tool, input)
		return transcript.Instructions, []callinput.InstructionRead{{Path: fmt.Sprintf("/skill/%x", key)}}, nil
	}
	reads := callinput.InstructionReads(item.Tool, input)
	if len(reads) == 0 {
		return transcript.Passing, nil, nil
	}
	return transcript.Instructions, reads, nil
}

// asReport names a report by its text, so that of one that was asked for twice only the newer stays.
func (t *Transcript) asReport(i int) (transcript.Lasting, []callinput.InstructionRead, error) {
	hash, err := t.BodyHash(i)
	return transcript.Report, []callinput.InstructionRead{{Path: fmt.Sprintf("/report/%x", hash)}}, err
}

// history is all of the history as a strategy is to see it: with the gate's reasons to keep, and with what is lasting.
func (c *Cutter) history() (*transcript.Segment, error) {
	history := c.gate.History()
	if _, err := c.FindLasting(); err != nil || len(c.lasting.of) == 0 {
		return history, err
	}
	history.Items = slices.Clone(history.Items)
	for i, lasting := range c.lasting.of {
		history.Items[i].Lasting = lasting
	}
	return history, nil
}

// Lasting says, by position, why results of the live history do not go stale under a policy.
func (t *Transcript) Lasting(policy plan.Policy) (map[int]transcript.Lasting, error) {
	cutter, err := t.wholeCutter(policy)
	if err != nil {
		return nil, err
	}
	_, err = cutter.FindLasting()
	return cutter.lasting.of, err
}
