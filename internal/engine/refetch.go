package engine

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/gobstopper/gobstopper/internal/admit/callinput"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// refetches finds the results, from position from on, that fetch again an output that was cut: by
// `show`, by the same call giving the same text, or by a read that the client answered with "file unchanged".
func (c *Course) refetches(from int) ([]plan.Refetch, error) {
	var found []plan.Refetch
	for i := from; i < len(c.sent.Items()); i++ {
		if item := &c.t.Items[i]; item.Kind != transcript.Result || c.sent.Items()[i].Keep == transcript.KeepMarker {
			continue
		}
		output, err := c.refetched(i)
		if err != nil {
			return nil, err
		}
		if output != "" {
			found = append(found, plan.Refetch{Output: output, Call: c.t.Items[i].ID})
		}
	}
	return found, nil
}

// refetched names the cut output that the result at position i fetches again, or returns "".
func (c *Course) refetched(i int) (string, error) {
	item := &c.t.Items[i]
	restored := item.Unchanged && c.sent.Items()[i].Keep == transcript.KeepRefetched
	if !restored && !plan.Sizable(item) {
		return "", nil
	}
	input, err := c.t.input(i)
	if err != nil {
		return "", err
	}
	if restored || shows(item.Tool, input) { // each page of an output is a fetch of its own
		return marker.Ref(callinput.Key(item.Tool, input)), nil
	}
	return c.cut.repeated(c.t, i)
}

// cutOutputs finds the cut output that a result repeats. An output moves from each field to the next only when
// a result agrees with it so far, so few are ever read, and none twice.
type cutOutputs struct {
	unsorted []transcript.Replacement
	bySize   map[int64][]int
	byCall   map[[32]byte][]int
	// first holds the position of the first cut result of each call and text.
	first map[[2][32]byte]int
}

// headerSlack is how far the sizes of two results that say the same can differ: their headers do, by a few digits.
const headerSlack = 32

// repeated names the cut output that the same call gave before the result at position i, or returns "".
func (c *cutOutputs) repeated(t *Transcript, i int) (string, error) {
	if err := c.sortByCall(t, t.Items[i].Bytes/headerSlack); err != nil || len(c.byCall) == 0 {
		return "", err
	}
	call, err := t.callKey(i)
	waiting, called := c.byCall[call]
	if err != nil || !called {
		return "", err
	}
	for _, old := range waiting {
		text, err := t.bodyHash(old)
		if err != nil {
			return "", err
		}
		if first, known := c.first[[2][32]byte{call, text}]; !known || old < first {
			c.first[[2][32]byte{call, text}] = old
		}
	}
	c.byCall[call] = nil
	text, err := t.bodyHash(i)
	if first, known := c.first[[2][32]byte{call, text}]; err != nil || !known || first >= i {
		return "", err
	}
	return marker.Ref(text), nil
}

// sortByCall reads the calls of the outputs whose size is in this class or next to it.
func (c *cutOutputs) sortByCall(t *Transcript, class int64) error {
	if c.bySize == nil {
		c.bySize, c.byCall, c.first = make(map[int64][]int, len(c.unsorted)), map[[32]byte][]int{}, map[[2][32]byte]int{}
	}
	for _, r := range c.unsorted {
		own := t.Items[r.Item].Bytes / headerSlack
		c.bySize[own] = append(c.bySize[own], r.Item)
	}
	c.unsorted = nil
	for near := class - 1; near <= class+1; near++ {
		for _, old := range c.bySize[near] {
			call, err := t.callKey(old)
			if err != nil {
				return err
			}
			c.byCall[call] = append(c.byCall[call], old)
		}
		delete(c.bySize, near)
	}
	return nil
}

var showCommand = regexp.MustCompile(`gobstopper(\.exe)? +show +\\?["']?[0-9a-f]{6}`)

// shows reports whether a call asks gobstopper for an output, in a shell or through MCP.
func shows(tool string, input []byte) bool {
	return showCommand.Match(input) || strings.Contains(tool, "gobstopper") && strings.HasSuffix(tool, "show") || bytes.Contains(input, []byte("gobstopper__show"))
}
