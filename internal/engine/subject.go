package engine

import (
	"strings"

	"github.com/gobstopper/gobstopper/internal/admit/callinput"
	"github.com/gobstopper/gobstopper/internal/engine/secret"
)

// Subject is the command or the file behind the result at position i, for the archive to keep beside its output.
// It is short, has what looks like a secret masked, and is "" if the call can't be read.
func (t *Transcript) Subject(i int) string {
	const longest = 240
	input, err := t.CallInput(t.Doc, i)
	if err != nil || input == nil {
		return ""
	}
	subject, _ := secret.Hide([]byte(callinput.Describe(t.Items[i].Tool, input).Subject), false)
	return strings.ToValidUTF8(string(subject[:min(len(subject), longest)]), "")
}
