package callinput

import (
	"bytes"
	"strings"
)

// OldText returns the lines that an edit quotes from its file, which the agent must have seen. isEdit is unset for any other call.
func OldText(input []byte) (lines []string, isEdit bool) {
	const update = "*** Update File"
	if !bytes.Contains(input, []byte("old")) && !bytes.Contains(input, []byte(update)) {
		return nil, false
	}
	for key, text := range Strings(input) {
		switch {
		case key == "old_string" || key == "oldString" || key == "old_str":
			lines = append(lines, strings.Split(text, "\n")...)
			isEdit = true
		case strings.Contains(text, update) && key != "content" && key != "new_string":
			lines = append(lines, quotedInPatch(text)...)
			isEdit = true
		}
	}
	return lines, isEdit
}

// quotedInPatch returns the lines that a patch removes or gives as context. It may be a string in a script.
func quotedInPatch(text string) (lines []string) {
	if strings.Contains(text, `\n*** Update File`) {
		text = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\"`, `"`).Replace(text)
	}
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, "-") || strings.HasPrefix(line, " ") {
			lines = append(lines, line[1:])
		}
	}
	return lines
}
