package engine

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/engine/outline"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// markers writes the text that replaces each of these results.
func (c *Cutter) markers(items []int) ([]string, error) {
	if c.policy.Strategy == plan.Elide || c.bare {
		return c.t.bareMarkers(items)
	}
	return c.outliner.markers(c.items, items)
}

func (t *Transcript) bareMarkers(items []int) ([]string, error) {
	texts := make([]string, len(items))
	for n, i := range items {
		texts[n] = marker.Bare(t.Items[i].Bytes)
		if t.Items[i].Reminders > 0 {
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
	t    *Transcript
	gate *admit.Gate
	// replaced holds the replacements that it has yet to read.
	replaced []transcript.Replacement

	// lasting is what the items so far show for good. open are those of them that a cut may yet take, and gone those that one has.
	lasting outline.Prompt
	open    []int
	gone    []bool
	reader  content.Reader
	spans   transcript.SpanReader
}

// markers writes the markers of a cut of the history's first n items. The outlines together take no
// more than the planner allowed for them, so a cut saves at least the bytes that were planned. The newest come
// first to what others do not need, as their names are the likeliest to be used.
func (o *outliner) markers(n int, elided []int) ([]string, error) {
	readings, stop := o.t.readBackward(elided)
	defer stop()
	prompt, err := o.remaining(n, elided)
	if err != nil {
		return nil, err
	}
	var spare int64
	for _, i := range elided {
		spare += plan.OutlineAllowance(&o.t.Items[i]) - plan.OwnOutline(&o.t.Items[i])
	}
	texts := make([]string, len(elided))
	for k, i := range slices.Backward(elided) {
		r, err := readings()
		if err != nil {
			return nil, err
		}
		item := &o.t.Items[i]
		o.t.noteHash(i, r.hash, r.hasHeader)
		spare += plan.OwnOutline(item)
		index := prompt.Outline(r.Reading, int(min(spare, plan.LongestOutline(item))))
		spare -= int64(len(index))
		texts[k] = marker.WithRef(item.Bytes, r.hash) + index + r.reminders
	}
	return texts, nil
}

// remaining is what the first n items still show once these results, given by ascending position, are elided.
func (o *outliner) remaining(n int, elided []int) (*outline.Prompt, error) {
	from := len(o.gone)
	o.gone = append(o.gone, make([]bool, n-from)...)
	for _, r := range o.replaced {
		o.lasting.Show([]byte(r.Text))
		o.gone[r.Item] = true
	}
	o.replaced = nil
	leaves := func(i int) bool { _, found := slices.BinarySearch(elided, i); return found }
	for i := from; i < n; i++ {
		o.open = append(o.open, i)
	}
	var stillOpen, lasting []int
	for _, i := range o.open {
		item := &o.t.Items[i]
		if item.Kind == transcript.Result && (o.gate.Keep(i) == transcript.Eligible && plan.Sizable(item) || leaves(i)) {
			stillOpen = append(stillOpen, i)
		} else {
			lasting = append(lasting, i)
		}
	}
	if err := o.show(&o.lasting, lasting); err != nil {
		return nil, err
	}
	o.open = stillOpen
	prompt := o.lasting.Draft()
	return prompt, o.show(prompt, slices.DeleteFunc(slices.Clone(o.open), leaves))
}

// show adds to a prompt what these items show. It reuses the list.
func (o *outliner) show(prompt *outline.Prompt, items []int) error {
	t := o.t
	items = slices.DeleteFunc(items, func(i int) bool { return o.gone[i] || t.Items[i].Kind == transcript.Thinking || t.Items[i].Bytes == 0 })
	if t.texts != nil {
		for _, i := range items {
			prompt.Show([]byte(t.texts(i)))
		}
		return nil
	}
	spans := make([]transcript.Span, len(items))
	for n, i := range items {
		spans[n] = t.Items[i].Span
	}
	return o.spans.Each(t.Doc, spans, func(n int, raw []byte) { prompt.Show(o.reader.Decode(raw, &t.Items[items[n]]).Text) })
}
