package content

import (
	"iter"

	"github.com/gobstopper/gobstopper/internal/jsonspan"
)

// Words is the text parts of a content value alone. Unlike Decode it gives nothing
// for a part of an unknown kind, which may be a document or what a provider's tool found.
func Words(raw []byte) []byte {
	var text []byte
	for part := range Texts(raw) {
		text = append(text, part...)
	}
	return text
}

// Texts gives the text parts of a content value one by one. Each may share memory with raw.
func Texts(raw []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for p := range parts(jsonspan.New(raw, 0)) {
			if p.kind != textPart {
				continue
			}
			if !yield(p.value.Text()) {
				return
			}
		}
	}
}

// Opening is the decoded start of the first text part of a content value: a few lines' worth, which may end inside a character.
func Opening(raw []byte) []byte {
	const openingBytes = 512
	text := jsonspan.Value{Raw: raw}
	if !text.IsString() {
		text = Measure(jsonspan.New(raw, 0)).First
	}
	return jsonspan.Value{Raw: text.Raw[:min(len(text.Raw), openingBytes)]}.Text()
}
