package engine

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/engine/outline"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// markers writes the text that replaces each of these results.
func (c *Cut) markers(r Request, items []int) ([]string, error) {
	if r.Policy.Strategy == plan.Elide {
		return c.transcript.bareMarkers(items)
	}
	o := outliner{t: c.transcript, replaced: slices.Concat(r.Earlier, r.Restored), hashes: c.hashes}
	return o.markers(len(c.transcript.Items), items)
}

func (t *Transcript) bareMarkers(items []int) ([]string, error) {
	texts := make([]string, len(items))
	for n, i := range items {
		if texts[n] = marker.Bare(t.Items[i].Bytes); t.Items[i].Reminders > 0 {
			output, err := t.Read(i)
			if err != nil {
				return nil, err
			}
			texts[n] += output.Reminders()
		}
	}
	return texts, nil
}

// outliner writes auto's markers. Over any number of cuts of a growing history, it reads once what stays for good.
type outliner struct {
	t *Transcript
	// replaced holds the replacements that it has yet to read.
	replaced []transcript.Replacement
	// hashes, unless nil, gets the hash of every output that is given a marker.
	hashes map[int][32]byte

	// lasting is what the items so far show for good. open are those of them that a cut may yet take, and gone those that one has.
	lasting outline.Prompt
	open    []int
	gone    []bool
}

// markers writes the markers of a cut of the history's first n items. The outlines together take no
// more than the planner allowed for them, so a cut saves at least what was planned. The newest come
// first to what others do not need, as their names are the likeliest to be used.
func (o *outliner) markers(n int, elided []int) ([]string, error) {
	prompt, err := o.remaining(n, elided)
	if err != nil {
		return nil, err
	}
	var spare int64
	for _, i := range elided {
		spare += plan.OutlineAllowance(&o.t.Items[i]) / 2
	}
	texts := make([]string, len(elided))
	for k, i := range slices.Backward(elided) {
		output, err := o.t.Read(i)
		if err != nil {
			return nil, err
		}
		item, hash := &o.t.Items[i], output.Hash()
		spare += plan.OutlineAllowance(item) / 2
		index := prompt.Outline(body(output.Text), item.Failed, int(min(spare, plan.LongestOutline(item))))
		spare -= int64(len(index))
		if texts[k] = marker.WithRef(item.Bytes, hash) + index + output.Reminders(); o.hashes != nil {
			o.hashes[i] = hash
		}
	}
	return texts, nil
}

// remaining is what the first n items still show once these results, given by ascending position, are elided.
func (o *outliner) remaining(n int, elided []int) (*outline.Prompt, error) {
	from := len(o.gone)
	o.gone = append(o.gone, make([]bool, n-from)...)
	for _, r := range o.replaced {
		o.lasting.Show([]byte(r.Text))
		if r.Item >= 0 && r.Item < n { // the gate refuses any other
			o.gone[r.Item] = true
		}
	}
	o.replaced = nil
	leaves := func(i int) bool { _, found := slices.BinarySearch(elided, i); return found }
	for i := from; i < n; i++ {
		if item := &o.t.Items[i]; item.Kind == transcript.Result && (item.Keep == transcript.Eligible && plan.Sizable(item) || leaves(i)) {
			o.open = append(o.open, i)
		} else if err := o.show(&o.lasting, i); err != nil {
			return nil, err
		}
	}
	o.open = slices.DeleteFunc(o.open, func(i int) bool { return o.gone[i] })
	prompt := o.lasting.Draft()
	for _, i := range o.open {
		if !leaves(i) {
			if err := o.show(prompt, i); err != nil {
				return nil, err
			}
		}
	}
	return prompt, nil
}

func (o *outliner) show(prompt *outline.Prompt, i int) error {
	if item := &o.t.Items[i]; o.gone[i] || item.Kind == transcript.Thinking || item.Bytes == 0 {
		return nil
	}
	output, err := o.t.Read(i)
	prompt.Show(output.Text)
	return err
}
