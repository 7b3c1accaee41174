package engine

import (
	"bytes"

	"github.com/gobstopper/gobstopper/internal/admit/callinput"
)

// hashes remembers one hash of each result, by its position. The zero value is ready to use.
type hashes struct{ known map[int][32]byte }

// of returns a result's hash, which work gives if it is not known yet.
func (h *hashes) of(result int, work func() ([32]byte, error)) ([32]byte, error) {
	if hash, found := h.known[result]; found {
		return hash, nil
	}
	hash, err := work()
	if err != nil {
		return hash, err
	}
	if h.known == nil {
		h.known = map[int][32]byte{}
	}
	h.known[result] = hash
	return hash, nil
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
		output.Text = body(output.Text)
		return output.Hash(), err
	})
}

// body is an output's text without the header in which Codex gives each run's time and id.
func body(text []byte) []byte {
	const longestHeader, end = 256, "\nOutput:\n"
	header, _, found := bytes.Cut(text[:min(len(text), longestHeader)], []byte(end))
	if found && bytes.Contains(header, []byte("Wall time")) {
		return text[len(header)+len(end):]
	}
	return text
}
