package live

import (
	"cmp"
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
	t      *engine.Transcript
	index  *cutIndex
	origin origin
	policy plan.Policy
	cutter *engine.Cutter
	// planned is what the planner sees, with each replaced result at the size of its replacement.
	planned *plan.History
	// items are those of the transcript's that the history has so far.
	items []transcript.Item

	// edits lists the edits by kind. editedText has the text of each by its position, and "" for withheld thinking.
	edits      admit.Prior
	editedText map[int]string
	// marked has the position of each result that is sent as a marker, by its entry in the index.
	marked map[*cutResult]int
	// reliedOn holds the IDs of the cuts that the edits were found in, until the conversation has been told of them.
	reliedOn map[int64]bool

	// continued is set from the history's second request on. It then has its edits in hand, and need not recognise them.
	continued bool

	cutOutputs cutOutputs
	// err is the first error in reading the document, which can happen only to a file.
	err error
}

// sparePlanned holds room for a copy of a history's items, which every request needs and none keeps.
var sparePlanned = sync.Pool{New: func() any { return new(plan.History) }}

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
	planned := sparePlanned.Get().(*plan.History)
	planned.Reset(policy.Strategy)
	return &history{
		t: t, index: c.editor.index, origin: origin{session: c.name.Session, firstPrompt: firstPrompt},
		policy: policy, cutter: t.NewCutter(policy, dirs), planned: planned,
		editedText: map[int]string{}, marked: map[*cutResult]int{}, reliedOn: map[int64]bool{},
	}, nil
}

// release gives up the history's room. It must not be used afterwards.
func (h *history) release() { sparePlanned.Put(h.planned) }

// grow makes the history hold the transcript's first items, which make this many messages, and gives the new ones
// the edits that the index has for them. If mayRestore is set, it also restores the stubs that need it, and returns those.
func (h *history) grow(items, messages int, mayRestore bool) ([]archive.Restoration, error) {
	from := len(h.items)
	knownMarkers := len(h.edits.Earlier)
	knownRestored := len(h.edits.Restored)
	h.continued = from > 0
	h.items = h.t.Items[:items]
	for i := from; i < items; i++ {
		if h.items[i].Kind != transcript.Result {
			continue
		}
		restored := h.recallRestored(i)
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
	h.planned.Grow(h.items[from:], messages)
	h.planned.Replace(h.edits.Earlier[knownMarkers:], transcript.KeepMarker)
	h.planned.Replace(h.edits.Restored[knownRestored:], transcript.KeepRefetched)
	for _, i := range kept {
		h.planned.Keep(i, h.cutter.Keep(i))
	}
	return restorations, h.err
}

// addCut gives the history the markers of a cut that has just been stored. entries are theirs in the index.
func (h *history) addCut(markers []transcript.Replacement, entries []*cutResult) {
	for n, r := range markers {
		h.addMarker(r.Item, entries[n])
	}
	h.planned.Replace(markers, transcript.KeepMarker)
}

// addMarker has the result at position i sent as the marker of an entry in the index.
func (h *history) addMarker(i int, entry *cutResult) {
	r := transcript.Replacement{Item: i, Text: entry.marker}
	h.edits.Earlier = append(h.edits.Earlier, r)
	h.editedText[i] = r.Text
	h.marked[entry] = i
	h.reliedOn[entry.cut] = true
	h.cutter.NoteMarker(r)
	h.cutOutputs.add(i)
}

// editedSize is about how many bytes the document has once the edits are made.
func (h *history) editedSize() int {
	const quoting = 32
	size := h.t.Doc.Size
	for i, text := range h.editedText {
		size += int64(len(text)) + quoting - h.items[i].Span.Len
	}
	return int(size)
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
