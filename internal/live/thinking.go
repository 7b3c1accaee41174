package live

import (
	"crypto/sha256"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// On newer Claude models a thinking block is valid only while all that came before it is sent as it was when the block was
// made. So an edit invalidates the blocks that follow it. They are withheld from then on, and stored with the cut.

// thinkingKey is the name under which a withheld block is stored.
type thinkingKey string

// mayWithhold reports whether thinking can be told apart in this format, and the model can do without it.
func (h *history) mayWithhold() bool {
	_, signs := h.t.Format.(transcript.SignedThinking)
	return signs && h.t.Meta.Thinking != transcript.ThinkingRequired
}

// bindsThinking reports whether the model is known to refuse thinking that follows an edit.
func (h *history) bindsThinking() bool { return h.t.Meta.Thinking == transcript.ThinkingBound }

// thinkingKey names the block at position i by its signature and by the calls that it led to, since a gateway may give
// every block the same signature.
func (h *history) thinkingKey(i int) thinkingKey {
	const keyLen = 16
	name := make([]byte, 0, 1024)
	name = append(name, h.t.Format.(transcript.SignedThinking).Signature(h.raw(i).Raw)...)
	for j := i; j < len(h.items) && h.items[j].Message == h.items[i].Message; j++ {
		name = append(name, h.items[j].ID...)
	}
	hash := sha256.Sum256(name)
	return thinkingKey(hash[:keyLen])
}

// recallWithheld finds the thinking that earlier cuts withheld.
func (h *history) recallWithheld() {
	if !h.mayWithhold() || len(h.earlier.withheld) == 0 {
		return
	}
	newest := newestAnswer(h.items)
	for i := range h.items {
		if h.items[i].Kind != transcript.Thinking {
			continue
		}
		cut := h.earlier.withheld[h.thinkingKey(i)]
		if cut == nil || !h.reaches(cut, i) {
			continue
		}
		// Another model, which does not bind its thinking, needs that of its newest answer.
		if h.bindsThinking() || cut.isPlaced() && cut.Model == h.t.Meta.Model || i < newest && len(h.edits.Earlier) > 0 {
			h.withhold(i)
			h.reliedOn[cut] = true
		}
	}
}

// newestAnswer is the position at which the model's last answer starts, or 0.
func newestAnswer(items []transcript.Item) int {
	i := afterLastAnswer(items)
	if i == 0 {
		return 0
	}
	message := items[i-1].Message
	for i > 0 && items[i-1].Message == message {
		i--
	}
	return i
}

// withholdFrom withholds all thinking from a position on, and returns the positions of the blocks that were not withheld yet.
func (h *history) withholdFrom(from int) []int {
	known := len(h.edits.Withhold)
	for i := from; i < len(h.items); i++ {
		if h.items[i].Kind == transcript.Thinking && !h.editOf[i].made {
			h.withhold(i)
		}
	}
	return h.edits.Withhold[known:]
}

func (h *history) withhold(i int) {
	h.edits.Withhold = append(h.edits.Withhold, i)
	h.editOf[i] = itemEdit{made: true}
}

// withholdThinking leaves out the thinking that follows a new marker, or an earlier edit that no seal covers.
func (e *requestEdit) withholdThinking(markers []transcript.Replacement) {
	h := e.history
	refused := e.Rejected == transcript.StaleThinking
	if !h.mayWithhold() || !h.bindsThinking() && !refused {
		return
	}
	from := noEdit
	if !h.continued {
		from, e.receipt.fingerprint = h.scanSeals(e.state.Last)
	}
	if !e.mayEditUnasked() {
		from = e.afterLeftOut()
	}
	if len(markers) > 0 && (from == noEdit || markers[0].Item < from) {
		from = markers[0].Item
	}
	if refused && (len(h.reliedOn)+e.state.Cuts > 0 || e.isErased) { // otherwise the refusal is none of our doing
		from = 0
	}
	if from == noEdit {
		return
	}
	withheld := h.withholdFrom(from)
	if !h.continued {
		e.recordThinking(withheld, markers)
	}
}

// recordThinking puts into the request's record what the next history needs in order to send the same thinking:
// the keys of the blocks that are newly withheld, and the request's seal.
func (e *requestEdit) recordThinking(withheld []int, markers []transcript.Replacement) {
	h := e.history
	for _, i := range withheld {
		e.record.Withheld = append(e.record.Withheld, []byte(h.thinkingKey(i)))
	}
	if !h.bindsThinking() {
		return
	}
	for _, r := range markers {
		h.editOf[r.Item] = itemEdit{made: true, text: r.Text}
	}
	_, e.receipt.fingerprint = h.scanSeals(e.state.Last)
	e.record.Seal = e.receipt.fingerprint.seal()
}
