package search

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Kind says what a match is in.
type Kind string

// The kinds of match. Record is a line that the client does not send, or a part of one.
const (
	Result   Kind = "result"
	Call     Kind = "call"
	Prompt   Kind = "prompt"
	Answer   Kind = "answer"
	Thinking Kind = "thinking"
	Context  Kind = "context"
	Record   Kind = "record"
	SideFile Kind = "side_file"
)

// KindNames lists the kinds for a person.
const KindNames = "result, call, prompt, answer, thinking, context, record, side_file"

var kinds = map[transcript.Kind]Kind{
	transcript.Context: Context, transcript.Prompt: Prompt, transcript.Text: Answer,
	transcript.Thinking: Thinking, transcript.Call: Call, transcript.Result: Result,
}

// ParseKinds reads the names of kinds, in any case.
func ParseKinds(names []string) ([]Kind, error) {
	var parsed []Kind
	for _, given := range names {
		name := strings.ToLower(strings.TrimSpace(given))
		if !slices.Contains(strings.Split(KindNames, ", "), name) {
			return nil, fmt.Errorf("%q is no kind of match; the kinds are %s", given, KindNames)
		}
		parsed = append(parsed, Kind(name))
	}
	return parsed, nil
}
