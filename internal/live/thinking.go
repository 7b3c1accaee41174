package live

import (
	"crypto/sha256"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// On newer models a thinking block is valid only while all that came before it is sent as it was when the block was
// made. So an edit invalidates the blocks that follow it. They are withheld from then on, and stored with the cut.

// thinkingKey is the name under which a withheld block is stored.
type thinkingKey string

// thinkingState is what a history knows of its thinking.
type thinkingState struct {
	// recalled is how many items have been looked up among the withheld blocks.
	recalled int
	// keys holds those that have been worked out, by position.
	keys map[int]thinkingKey
	sealScanner
}

// signsThinking reports whether the provider signs thinking. If it does not, no block is ever withheld.
func (h *history) signsThinking() bool {
	_, signs := h.t.Format.(transcript.SignedThinking)
	return signs
}

// thinkingKey names the block at position i by its signature and by the calls that it led to, since a gateway may give
// every block the same signature.
func (h *history) thinkingKey(i int) thinkingKey {
	const keyLen = 16
	if key, known := h.thinking.keys[i]; known {
		return key
	}
	hash := sha256.New()
	hash.Write(h.t.Format.(transcript.SignedThinking).Signature(h.raw(i).Raw))
	for j := i; j < len(h.items) && h.items[j].Message == h.items[i].Message; j++ {
		hash.Write([]byte(h.items[j].ID))
	}
	key := thinkingKey(hash.Sum(nil)[:keyLen])
	if h.thinking.keys == nil {
		h.thinking.keys = map[int]thinkingKey{}
	}
	h.thinking.keys[i] = key
	return key
}

// recallWithheld finds the thinking that earlier cuts withheld.
func (h *history) recallWithheld() {
	binds := h.t.Meta.BoundThinking
	if !h.signsThinking() || !binds && len(h.edits.Earlier) == 0 {
		return
	}
	end := len(h.items)
	if !binds { // such a model needs the thinking of its newest answer
		end = newestAnswer(h.items)
	}
	from := h.thinking.recalled
	h.thinking.recalled = end
	if !h.index.withholdsAny() {
		return
	}
	for i := from; i < end; i++ {
		if _, withheld := h.editedText[i]; withheld || h.items[i].Kind != transcript.Thinking {
			continue
		}
		if cut, found := h.index.withheldBy(h.thinkingKey(i)); found {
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

// withholdFrom withholds all thinking from a position on, and returns the keys of the blocks that were not withheld yet.
func (h *history) withholdFrom(from int) [][]byte {
	var keys [][]byte
	for i := from; i < len(h.items); i++ {
		if _, withheld := h.editedText[i]; h.items[i].Kind == transcript.Thinking && !withheld {
			h.withhold(i)
			keys = append(keys, []byte(h.thinkingKey(i)))
		}
	}
	return keys
}

func (h *history) withhold(i int) {
	h.edits.Withhold = append(h.edits.Withhold, i)
	h.noteEdit(i, "")
}
