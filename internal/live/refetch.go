package live

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/gobstopper/gobstopper/internal/admit/callinput"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// An agent whose fetch of a cut output is cut in its turn fetches it for ever. The planner's loop guard keeps such
// fetches, and this file finds them.

// refetches finds the results, from position from on, that fetch again an output that was cut: by
// `show`, by the same call giving the same text, or by a read that the client answered with "file unchanged".
func (h *history) refetches(from int) ([]plan.Refetch, error) {
	var found []plan.Refetch
	for i := from; i < len(h.items); i++ {
		if item := &h.items[i]; item.Kind != transcript.Result || h.planned.Items()[i].Keep == transcript.KeepMarker {
			continue
		}
		output, err := h.refetched(i)
		if err != nil {
			return nil, err
		}
		if output != "" {
			found = append(found, plan.Refetch{Output: output, Call: h.items[i].Name()})
		}
	}
	return found, nil
}

// refetched names the cut output that the result at position i fetches again, or returns "".
func (h *history) refetched(i int) (string, error) {
	item := &h.items[i]
	restored := item.Unchanged && h.planned.Items()[i].Keep == transcript.KeepRefetched
	if !restored && !plan.Sizable(item) {
		return "", nil
	}
	input, err := h.t.CallInput(h.t.Doc, i)
	if err != nil {
		return "", err
	}
	if restored || shows(item.Tool, input) { // each page of an output is a fetch of its own
		return marker.Ref(callinput.Key(item.Tool, input)), nil
	}
	return h.cutOutputs.repeated(h.t, i)
}

// cutOutputs finds the cut output that a result repeats. An output moves from each field to the next only when
// a result agrees with it so far, so few are ever read, and none twice.
type cutOutputs struct {
	unsorted []int
	bySize   map[int64][]int
	byCall   map[[32]byte][]int
	// first holds the position of the first cut result of each call and text.
	first map[fetch]int
}

// fetch is a call and the text that it gave, as hashes.
type fetch struct{ call, text [32]byte }

// add notes that the result at position i was cut.
func (c *cutOutputs) add(i int) { c.unsorted = append(c.unsorted, i) }

// headerSlack is how far the sizes of two results that say the same can differ: their headers do, by a few digits.
const headerSlack = 32

// repeated names the cut output that the same call gave before the result at position i, or returns "".
func (c *cutOutputs) repeated(t *engine.Transcript, i int) (string, error) {
	if err := c.sortByCall(t, t.Items[i].Bytes/headerSlack); err != nil || len(c.byCall) == 0 {
		return "", err
	}
	call, err := t.CallKey(i)
	waiting, called := c.byCall[call]
	if err != nil || !called {
		return "", err
	}
	for _, old := range waiting {
		text, err := t.BodyHash(old)
		if err != nil {
			return "", err
		}
		if first, known := c.first[fetch{call, text}]; !known || old < first {
			c.first[fetch{call, text}] = old
		}
	}
	c.byCall[call] = nil
	text, err := t.BodyHash(i)
	if first, known := c.first[fetch{call, text}]; err != nil || !known || first >= i {
		return "", err
	}
	return marker.Ref(text), nil
}

// sortByCall reads the calls of the outputs whose size is in this class or next to it.
func (c *cutOutputs) sortByCall(t *engine.Transcript, class int64) error {
	if c.bySize == nil {
		c.bySize = make(map[int64][]int, len(c.unsorted))
		c.byCall = map[[32]byte][]int{}
		c.first = map[fetch]int{}
	}
	for _, i := range c.unsorted {
		own := t.Items[i].Bytes / headerSlack
		c.bySize[own] = append(c.bySize[own], i)
	}
	c.unsorted = nil
	for near := class - 1; near <= class+1; near++ {
		for _, old := range c.bySize[near] {
			call, err := t.CallKey(old)
			if err != nil {
				return err
			}
			c.byCall[call] = append(c.byCall[call], old)
		}
		delete(c.bySize, near)
	}
	return nil
}

// showCommand lets flags, such as --grep and its text, come before the ref.
var showCommand = regexp.MustCompile(`gobstopper(\.exe)? +show +(-.*? )?\\?["']?[0-9a-f]{6}`)

// shows reports whether a call asks gobstopper for an output, in a shell or through MCP.
func shows(tool string, input []byte) bool {
	if strings.Contains(tool, "gobstopper") && strings.HasSuffix(tool, "show") {
		return true
	}
	return showCommand.Match(input) || bytes.Contains(input, []byte("gobstopper__show"))
}
