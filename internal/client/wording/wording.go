// Package wording recognises text that a coding client wrote.
//
// Clients such as Claude Code and Codex put sentences and tags of their own into prompts
// and tool results: to report that the user refused a call, to say that a file has not
// changed, to pass on rules. No field marks that text, so it can only be told by its
// fixed phrases. Those phrases are kept here, so that there is one place to change when a
// client rewords one.
//
// A parameter named head is decoded text, of which the first line's worth is enough.
package wording

func startsWithAny(text []byte, prefixes []string) bool {
	for _, prefix := range prefixes {
		if len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix {
			return true
		}
	}
	return false
}
