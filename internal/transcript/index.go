package transcript

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gobstopper/gobstopper/internal/limits"
)

// ErrForeign is what a format returns for a document that is not in that format.
var ErrForeign = errors.New("not in this format")

// ErrTooManyItems refuses a history past the limit on live items.
var ErrTooManyItems = fmt.Errorf("the history has more than %d live items, which is the limit", limits.MaxItems)

// Format reads one kind of session file or request.
type Format interface {
	// Name is the format's name in output and in the archive.
	Name() string
	// Index finds the items of a document, which it reads once.
	Index(doc Doc, options Options) (*Index, error)
}

// ThinkingRule says what a model does with the thinking that is sent back to it.
type ThinkingRule uint8

// The rules for thinking.
const (
	// ThinkingFree is for a model that is not known to mind an edit before its thinking.
	ThinkingFree ThinkingRule = iota
	// ThinkingBound is valid only while all that came before it is unchanged, so an edit withholds what follows it.
	ThinkingBound
	// ThinkingRequired must come back with every tool call, so it is never withheld.
	ThinkingRequired
)

// SignedThinking is a [Format] in which a provider may sign each thinking block.
type SignedThinking interface {
	// Signature returns the signature in the bytes of a thinking item.
	Signature(block []byte) []byte
}

// Options say how much of a document to index.
type Options struct {
	// Past asks for Index.Earlier and Index.Abandoned as well.
	Past bool
	// Flattened says that the document was joined with the history that it inherits.
	Flattened bool
}

// Index is everything that is known about a document.
type Index struct {
	// Segment is the live history: what the client would send next.
	Segment
	Meta Meta
	// Earlier holds the histories that the client's compactions replaced, oldest first.
	Earlier []Segment
	// Abandoned holds the results that are in no segment, such as those of a rewound branch.
	Abandoned []Item
	// Recaps are the times, in Unix milliseconds and in order, at which the client had the history summed up on the side.
	Recaps   []int64
	Findings Findings
	// Encoder turns a change into patches for this document.
	Encoder Encoder
}

// EveryItem returns the items of all histories that have a place in the document, each once, by offset.
func (x *Index) EveryItem() []Item {
	all := slices.Concat(x.Items, x.Abandoned)
	for _, segment := range x.Earlier {
		all = append(all, segment.Items...)
	}
	all = slices.DeleteFunc(all, func(item Item) bool { return item.Span.Len == 0 })
	slices.SortStableFunc(all, func(a, b Item) int { return cmp.Compare(a.Span.Off, b.Span.Off) })
	return slices.CompactFunc(all, func(a, b Item) bool { return a.Span == b.Span })
}

// Meta describes the session. A field is zero where the document does not say.
type Meta struct {
	ID, Title, Dir, Model, Version string
	// Task is what a host says that the agent is working on.
	Task string
	// Provider names the entry in the client's settings that served the model, where a session is tied to one.
	Provider string
	// ChatGPT is set if the model was reached with a ChatGPT sign-in.
	ChatGPT bool
	// Window is the context window that the client used, in tokens.
	Window           int64
	Started, Updated time.Time
	// Subagent marks the transcript of a subagent, which a client can't resume alone.
	Subagent bool
	// Thinking says what an edit does to the thinking that comes after it.
	Thinking ThinkingRule
	// Partial marks a request that holds only what is new, because the provider has the rest of the history.
	Partial bool
	// Tools marks a request that has a list of tools.
	Tools bool
	// Compacting marks a request that asks the provider to compact the history.
	Compacting bool
	// Base is where a fork's inherited history is, if it is in another file.
	Base *Base
}

// Base names the first Bytes bytes of another session's file.
type Base struct {
	ID    string
	Bytes int64
}

// Saw widens the session's time range to include a record's time, in Unix milliseconds.
func (m *Meta) Saw(at int64) {
	if at == 0 {
		return
	}
	t := time.UnixMilli(at).UTC()
	if m.Started.IsZero() {
		m.Started = t
	}
	if t.After(m.Updated) {
		m.Updated = t
	}
}
