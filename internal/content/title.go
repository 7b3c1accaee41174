package content

import (
	"bytes"
	"strings"

	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
)

// Title is the start of what a person typed in a prompt's content, on one line. It is "" if a client wrote all of it.
func Title(prompt jsonspan.Value) string {
	const maxRunes = 80
	for text := range Texts(prompt.Raw) {
		typed := wording.Typed(text)
		typed = typed[:min(len(typed), 8*maxRunes)]
		words := strings.Join(strings.Fields(strings.ToValidUTF8(string(typed), "")), " ")
		if runes := []rune(words); len(runes) > maxRunes {
			return string(runes[:maxRunes-1]) + "…"
		}
		if words != "" {
			return words
		}
	}
	return ""
}

// UntypedBytes is how much of the text in a prompt's content a client wrote.
func UntypedBytes(raw []byte) (untyped int64) {
	for text := range Texts(raw) {
		untyped += int64(max(len(bytes.TrimSpace(text))-len(wording.Typed(text)), 0))
	}
	return untyped
}
