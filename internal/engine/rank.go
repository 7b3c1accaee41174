package engine

import (
	"path"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/admit/callinput"
	"github.com/gobstopper/gobstopper/internal/engine/outline"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// workingCalls is how many of the last calls tell which files are being worked on.
const workingCalls = 20

// ranker ranks a history's results, from the newest to the oldest, by what comes after each.
type ranker struct {
	t *Transcript
	// sizes counts the results of each size: only where two share one can they be the same.
	sizes map[int64]int
	// outputs, calls and files hold what later results gave, were asked for, and read whole.
	outputs, calls map[[32]byte]bool
	files          map[callinput.FileRead]bool
	// working holds the names of the files that the last calls touched.
	working map[string]bool
	seen    int
}

// ranks gives the rank of each item. items are the history's as they are sent.
func (t *Transcript) ranks(items []transcript.Item) (_ []plan.Rank, err error) {
	r := ranker{t: t, sizes: map[int64]int{}, outputs: map[[32]byte]bool{}, calls: map[[32]byte]bool{}, files: map[callinput.FileRead]bool{}, working: map[string]bool{}}
	for i := range items {
		if items[i].Kind == transcript.Result {
			r.sizes[items[i].Bytes]++
		}
	}
	ranks := make([]plan.Rank, len(items))
	for i := len(items) - 1; i >= 0 && err == nil; i-- {
		if items[i].Kind == transcript.Result && items[i].Keep != transcript.KeepMarker {
			ranks[i], err = r.rank(i)
		}
	}
	return ranks, err
}

func (r *ranker) rank(i int) (plan.Rank, error) {
	item := &r.t.Items[i]
	input, err := r.t.CallInput(r.t.Doc, i)
	if err != nil {
		return 0, err
	}
	call := callinput.Describe(item.Tool, input)
	working := r.touch(call)
	duplicate, err := r.duplicate(i)
	superseded := r.superseded(item, input, call)
	switch {
	case superseded || duplicate:
		return plan.Redundant, err
	case working:
		return plan.Working, err
	}
	return plan.Ordinary, err
}

// touch notes the files of one of the last calls, and reports whether a call read a file that a later one of them touched.
func (r *ranker) touch(call callinput.Description) bool {
	name := func(file string) string { return path.Base(strings.ReplaceAll(file, `\`, "/")) }
	working := slices.ContainsFunc(call.Reads, func(file string) bool { return r.working[name(file)] })
	r.seen++
	if r.seen <= workingCalls {
		r.working[name(call.Subject)] = true
		for file := range outline.Paths([]byte(call.Subject)) {
			r.working[name(string(file))] = true
		}
	}
	return working
}

func (r *ranker) duplicate(i int) (bool, error) {
	if item := &r.t.Items[i]; !plan.Sizable(item) || r.sizes[item.Bytes] < 2 {
		return false, nil
	}
	hash, err := r.t.BodyHash(i)
	later := r.outputs[hash]
	r.outputs[hash] = true
	return later, err
}

// superseded reports whether a later result answers the same call, or holds the whole of the file that this one read.
func (r *ranker) superseded(item *transcript.Item, input []byte, call callinput.Description) bool {
	key := callinput.Key(item.Tool, input)
	read := callinput.ReadOf(item.Tool, input)
	later := r.calls[key] || r.files[read.Whole()]
	if input != nil && !item.Unchanged && !item.Failed {
		r.calls[key] = true
		if len(call.Reads) > 0 && read.Path != "" && read == read.Whole() {
			r.files[read] = true
		}
	}
	return later
}
