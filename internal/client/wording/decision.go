package wording

import (
	"bytes"
	"strings"
)

var decisionPrefixes = []string{
	"The user doesn't want to",
	"The user rejected",
	"The user has answered",
	"User has approved",
	"User has answered",
	"User rejected",
	"Permission for this tool use was denied",
	"The agent proposed a plan that was rejected by the user",
	"[Request interrupted by user",
	"aborted by user",
	"exec command rejected by user",
	"patch rejected by user",
}

// StartsWithDecision reports whether a tool result opens by saying what the user
// decided: an approval, a refusal, an answer or an interruption.
func StartsWithDecision(head []byte) bool { return startsWithAny(head, decisionPrefixes) }

// Codex reports a rejected command by repeating all of it, and then giving this phrase.
const (
	rejection = "rejected by user"
	// rejectionWindow is how many bytes at the end of a result are searched. It leaves room for closing quotes and brackets.
	rejectionWindow = 64
)

// EndsWithRejection reports whether a tool result, decoded or still JSON, closes by saying that the user rejected the call.
func EndsWithRejection(result []byte) bool {
	tail := result[max(len(result)-rejectionWindow, 0):]
	return bytes.Contains(tail, []byte(rejection))
}

// EndsWithRejectionString is [EndsWithRejection] for a string.
func EndsWithRejectionString(result string) bool {
	tail := result[max(len(result)-rejectionWindow, 0):]
	return strings.Contains(tail, rejection)
}
