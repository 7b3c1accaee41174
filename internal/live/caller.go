package live

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Caller is what is known of who sent a request, apart from its body.
type Caller struct {
	// Session is "" if the client gives no id.
	Client, Session string
	// SideRequest is set if the client says that the request is no turn of the conversation.
	SideRequest bool
	// OffersTools is set for a client that offers its tools with every turn, and not when it asks for a title.
	OffersTools bool
	// SummarisesWithoutTools is set if such a client offers none when it asks for a summary either.
	SummarisesWithoutTools bool
}

// sessionOf names a request's session. A client that gives no id gets one from its first prompt.
func (c Caller) sessionOf(t *engine.Transcript) string {
	if c.Session != "" {
		return c.Session
	}
	opening, _ := firstPromptHash(t) // an unreadable document fails the edit that follows
	return "unnamed-" + opening.String()
}

// firstPromptHash is the same for a history and its forks. It is zero if there is no prompt.
func firstPromptHash(t *engine.Transcript) (archive.Hash, error) {
	i := slices.IndexFunc(t.Items, func(item transcript.Item) bool { return item.Kind == transcript.Prompt })
	if i < 0 {
		return archive.Hash{}, nil
	}
	prompt, err := t.Read(i)
	return prompt.Hash(), err
}

// IsSideRequest reports whether a request is the client's own, such as for a compaction, and no turn of the conversation.
func (c Caller) IsSideRequest(t *engine.Transcript) bool {
	if c.SideRequest || t.Meta.Compacting || t.Meta.Partial {
		return true
	}
	if c.OffersTools && !t.Meta.Tools && (c.SummarisesWithoutTools || afterLastAnswer(t.Items) == 0) {
		return true
	}
	for _, item := range slices.Backward(t.Items) {
		if item.Kind == transcript.Context {
			continue
		}
		raw, _ := t.Doc.Bytes(item.Span) // an unreadable document fails the edit that follows
		return item.Kind == transcript.Prompt && wording.StartsSideRequest(content.Head(jsonspan.Value{Raw: raw}))
	}
	return false
}

// afterLastAnswer is the position of the first item that the model has not yet seen.
func afterLastAnswer(items []transcript.Item) int {
	i := len(items)
	for i > 0 && !items[i-1].Kind.Answer() {
		i--
	}
	return i
}

// statedDirectories returns the working directories that the client has told the model of.
func statedDirectories(t *engine.Transcript) ([]string, error) {
	var dirs []string
	for i := range t.Items {
		if t.Items[i].Kind != transcript.Context {
			continue
		}
		raw, err := t.Doc.Bytes(t.Items[i].Span)
		if err != nil {
			return nil, err
		}
		for text := range content.Texts(raw) {
			dirs = append(dirs, wording.WorkingDirectories(text)...)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs), nil
}
