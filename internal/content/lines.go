package content

import (
	"bytes"

	"github.com/gobstopper/gobstopper/internal/client/wording"
)

// Lines is the different lines of an output, by which two outputs are found to be alike however a client has framed them.
type Lines struct {
	set map[string]bool
	// Size is their bytes in all.
	Size int
}

// LinesOf reads an output's text. It leaves out reminders, a client's header, line numbers and the space around each line.
func LinesOf(text []byte) Lines {
	lines := Lines{set: map[string]bool{}}
	for line := range bytes.Lines(ReadRun(wording.WithoutReminders(text)).Text) {
		if bare := string(wording.WithoutLineNumber(line)); !lines.set[bare] {
			lines.set[bare] = true
			lines.Size += len(bare)
		}
	}
	return lines
}

// SharedWith is the bytes of the lines that both have.
func (l Lines) SharedWith(other Lines) (size int) {
	for line := range l.set {
		if other.set[line] {
			size += len(line)
		}
	}
	return size
}
