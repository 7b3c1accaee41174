package engine

import (
	"github.com/gobstopper/gobstopper/internal/admit/callinput"
	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/content"
)

// hashes remembers one hash of each result, by its position. The zero value is ready to use.
type hashes struct{ known map[int][32]byte }

// of returns a result's hash, which work gives if it is not known yet.
func (h *hashes) of(result int, work func() ([32]byte, error)) ([32]byte, error) {
	if hash, found := h.known[result]; found {
		return hash, nil
	}
	hash, err := work()
	if err == nil {
		h.set(result, hash)
	}
	return hash, err
}

func (h *hashes) set(result int, hash [32]byte) {
	if h.known == nil {
		h.known = map[int][32]byte{}
	}
	h.known[result] = hash
}

// CallKey is the same for two results whose calls ask one tool for the same thing.
func (t *Transcript) CallKey(result int) ([32]byte, error) {
	return t.callKeys.of(result, func() ([32]byte, error) {
		input, err := t.CallInput(t.Doc, result)
		return callinput.Key(t.Items[result].Tool, input), err
	})
}

// BodyHash is the same for two results that say the same.
func (t *Transcript) BodyHash(result int) ([32]byte, error) {
	return t.bodyHashes.of(result, func() ([32]byte, error) {
		output, err := t.Read(result)
		if err != nil {
			return [32]byte{}, err
		}
		if !hasHeader(output.Text) {
			return t.outputHash(result, output), nil
		}
		output.Text = wording.WithoutRunHeader(output.Text)
		return output.Hash(), nil
	})
}

// outputHash is the hash of a result's output, which the caller has read and found to have no header.
func (t *Transcript) outputHash(result int, output content.Output) [32]byte {
	hash, _ := t.outputHashes.of(result, func() ([32]byte, error) { return output.Hash(), nil })
	return hash
}

// noteHash remembers the hash of a result's output. Without a header, that is its body's hash too.
func (t *Transcript) noteHash(result int, hash [32]byte, hasHeader bool) {
	t.outputHashes.set(result, hash)
	if !hasHeader {
		t.bodyHashes.set(result, hash)
	}
}

func hasHeader(text []byte) bool { return len(wording.WithoutRunHeader(text)) < len(text) }
