package live

import (
	"cmp"
	"context"
	"sync"

	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// history is the start of a transcript as it is sent: its items, and the edits that they have had.
//
// It only ever looks at items that are new to it. The proxy makes a history for each request and gives it all the
// items at once. Replay gives one history a few more for each request, which is why its time is linear.
type history struct {
	t     *engine.Transcript
	index *cutIndex
	// session and firstPrompt say whose history it is.
	session     string
	firstPrompt archive.Hash
	policy      plan.Policy
	cutter      *engine.Cutter
	// planned is what the planner sees, with each replaced result at the size of its replacement.
	planned *plan.History
	// items are those of the transcript's that the history has so far. The first edited of them have had their edits.
	items  []transcript.Item
	edited int
	path   path
	// earlier are the cuts that apply to it.
	earlier earlierCuts

	// edits lists the edits by kind, and editOf has each by its item's position.
	edits  admit.Prior
	editOf []itemEdit
	// marked has the index's entry for each of edits.Earlier.
	marked []*cutResult
	// reliedOn holds the cuts that the edits were found in.
	reliedOn map[*knownCut]bool

	// continued is set from the history's second request on. It then has its edits in hand, and need not recognise them.
	continued bool

	cutOutputs cutOutputs
	// err is the first error in reading the document, which can happen only to a file.
	err error
}

// itemEdit is what is sent in the place of an item. The text of withheld thinking is "".
type itemEdit struct {
	made bool
	text string
}

// spareHistories holds histories that are done with, for the sake of their lists. Every request needs those and none keeps them.
var spareHistories = sync.Pool{New: func() any {
	return &history{planned: new(plan.History), path: path{byStem: map[transcript.Position]int{}}, earlier: newEarlierCuts()}
}}

// newHistory starts before the first item of t.
func (c *Conversation) newHistory(t *engine.Transcript, policy plan.Policy) (*history, error) {
	firstPrompt, err := firstPromptHash(t)
	if err != nil {
		return nil, err
	}
	var dirs []string
	if len(policy.Protect) > 0 {
		dirs, err = statedDirectories(t)
		if err != nil {
			return nil, err
		}
	}
	h := spareHistories.Get().(*history)
	h.t = t
	h.index = c.editor.index
	h.session = c.name.Session
	h.firstPrompt = firstPrompt
	h.policy = policy
	h.cutter = t.NewCutter(policy, dirs)
	h.planned.Reset(policy.Strategy)
	h.editOf = append(h.editOf, make([]itemEdit, len(t.Items))...)
	h.reliedOn = map[*knownCut]bool{}
	return h, nil
}

// release gives up the history's room. It must not be used afterwards.
func (h *history) release() {
	h.path.reset()
	h.earlier.reset()
	*h = history{
		path: h.path, earlier: h.earlier, planned: h.planned, editOf: h.editOf[:0], marked: h.marked[:0],
		edits:      admit.Prior{Earlier: h.edits.Earlier[:0], Withhold: h.edits.Withhold[:0]},
		cutOutputs: cutOutputs{unsorted: h.cutOutputs.unsorted[:0]},
	}
	spareHistories.Put(h)
}

// extend makes the history hold the transcript's first items. The new ones have had no edit yet.
func (h *history) extend(items int) {
	from := len(h.items)
	h.continued = from > 0
	h.items = h.t.Items[:items]
	h.walk(from)
}

// plan shows the new items to the planner. The history then has this many messages.
func (h *history) plan(messages int) {
	h.planned.Grow(h.items[h.edited:], messages)
	h.planned.Place = plan.Place{Position: h.path.request, GoesOnFrom: h.path.goesOnFrom}
}

// recall gives the new items the edits that earlier cuts have for them. If mayRestore is set, it also restores the stubs
// that need it, and returns those.
func (h *history) recall(ctx context.Context, messages int, mayRestore bool) ([]archive.Restoration, error) {
	from, items := h.edited, len(h.items)
	h.edited = items
	knownMarkers := len(h.edits.Earlier)
	knownRestored := len(h.edits.Restored)
	for i := from; i < items; i++ {
		if h.items[i].Kind != transcript.Result {
			continue
		}
		restored := h.recallRestored(ctx, i)
		if !restored {
			h.recallMarker(i)
		}
	}
	var restorations []archive.Restoration
	if mayRestore {
		restorations = h.restoreNewStubs(from)
	}
	if !h.continued {
		h.recallWithheld()
	}

	kept, err := h.cutter.Grow(items, messages)
	if err != nil {
		return nil, err
	}
	h.planned.Replace(h.edits.Earlier[knownMarkers:], transcript.KeepMarker)
	h.planned.Replace(h.edits.Restored[knownRestored:], transcript.KeepRefetched)
	for _, i := range kept {
		h.planned.Keep(i, h.cutter.Keep(i))
	}
	changed, err := h.cutter.FindLasting()
	for _, i := range changed {
		h.planned.SetLasting(i, h.cutter.Lasting(i))
	}
	return restorations, cmp.Or(err, h.err)
}

// addCut gives the history the markers of a cut that has just been stored.
func (h *history) addCut(markers []transcript.Replacement, cut *knownCut) {
	h.reliedOn[cut] = true
	for n, r := range markers {
		h.addMarker(r.Item, &cut.results[n], r.Text)
	}
	h.planned.Replace(markers, transcript.KeepMarker)
}

// addMarker has the result at position i sent as a marker, which is that of an entry in the index.
func (h *history) addMarker(i int, entry *cutResult, text string) {
	r := transcript.Replacement{Item: i, Text: text}
	h.edits.Earlier = append(h.edits.Earlier, r)
	h.editOf[i] = itemEdit{made: true, text: r.Text}
	h.marked = append(h.marked, entry)
	h.reliedOn[entry.cut] = true
	h.cutter.NoteMarker(r)
	h.cutOutputs.add(i)
}

// editedSize is about how many bytes the document has once the edits are made.
func (h *history) editedSize() int {
	const quoting = 32
	size := h.t.Doc.Size
	for i, edit := range h.editOf {
		if edit.made {
			size += int64(len(edit.text)) + quoting - h.items[i].Span.Len
		}
	}
	return int(size)
}

// isEdited reports whether the history has had any edit.
func (h *history) isEdited() bool {
	return len(h.edits.Earlier)+len(h.edits.Restored)+len(h.edits.Withhold) > 0
}

// raw is an item's JSON value. If it can't be read it is empty, and h.err says why.
func (h *history) raw(i int) jsonspan.Value {
	data, err := h.t.Doc.Bytes(h.items[i].Span)
	if err != nil {
		h.err = cmp.Or(h.err, err)
		return jsonspan.Value{}
	}
	return jsonspan.Value{Raw: data}
}

func (h *history) output(i int) content.Output { return content.Decode(h.raw(i).Raw) }
