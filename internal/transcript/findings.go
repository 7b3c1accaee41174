package transcript

import (
	"fmt"
	"slices"
)

// Level says how much a finding matters.
type Level string

// The levels of finding.
const (
	// Fatal would stop the client from resuming the session.
	Fatal Level = "error"
	// Warning is something that the client tolerates.
	Warning Level = "warning"
)

// Finding is something irregular in a document. Its message holds no transcript text.
type Finding struct {
	Level   Level  `json:"level"`
	Code    string `json:"code"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	// More counts later findings of the same code that are not listed.
	More int `json:"more,omitempty"`
}

func (f Finding) String() string {
	text := f.Message
	if f.Line > 0 {
		text = fmt.Sprintf("line %d: %s", f.Line, text)
	}
	if f.More > 0 {
		text += fmt.Sprintf(" (and %d more like it)", f.More)
	}
	return text
}

// Findings is a list that stays short however damaged the document is.
type Findings []Finding

const listedPerCode = 10

// Add lists a finding, or counts it once enough of its code are listed.
func (fs *Findings) Add(level Level, code string, line int, message string) {
	listed := 0
	for i := range *fs {
		if (*fs)[i].Code != code {
			continue
		}
		listed++
		if listed == listedPerCode {
			(*fs)[i].More++
			return
		}
	}
	*fs = append(*fs, Finding{Level: level, Code: code, Line: line, Message: message})
}

// Fatal returns the findings that would stop a resume.
func (fs Findings) Fatal() Findings {
	return slices.DeleteFunc(slices.Clone(fs), func(f Finding) bool { return f.Level != Fatal })
}
