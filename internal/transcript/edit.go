package transcript

import (
	"errors"
	"strings"
	"time"
)

// ErrNeedsCopy is what the encoder of a saved session returns for a change that is not to make a copy.
var ErrNeedsCopy = errors.New("a session can only be edited as a copy")

// Op is the kind of an edit.
type Op string

// The four kinds of edit.
const (
	OpElide           Op = "elide"
	OpSummary         Op = "summary"
	OpProviderCompact Op = "provider_compact"
	OpCacheEdit       Op = "cache_edit"
)

// Edit is one step of a plan, in the shape that `plan --json` writes and `apply --plan` reads.
type Edit struct {
	Op    Op       `json:"op"`
	Calls []string `json:"calls,omitempty"`
	Text  string   `json:"text,omitempty"`
}

// Replacement is the text that takes the place of the result at position Item.
type Replacement struct {
	Item int
	Text string
}

// Change is an admitted plan in the form that a format needs in order to write it.
type Change struct {
	// Replace is sorted by position.
	Replace []Replacement
	// Withhold holds the positions of thinking that must not be sent.
	Withhold []int
	// Summary, if any, is appended as a person's message.
	Summary string
	// Copy is set when the output is a new session and not a request.
	Copy *Copy
	// Cache, if set, asks the provider to clear old results itself.
	Cache *CacheEdit
}

// CacheEdit holds the thresholds by which a provider clears old results.
type CacheEdit struct {
	// Trigger is the size of the prompt at which it starts, and AtLeast the least that is worth clearing, in tokens.
	Trigger, AtLeast int64
	KeepRecent       int
	// Exclude names the tools whose results stay.
	Exclude []string
}

// Copy is what sets a copy apart from its source.
type Copy struct {
	ID, Title string
	// Tokens is what the last recorded request would have cost after the change. Zero leaves the usage alone.
	Tokens int64
	Now    time.Time
}

// Patch replaces a span by other bytes. An empty span inserts, and empty data removes.
type Patch struct {
	Span Span
	Data []byte
}

// Overwrite is the patch that puts a JSON value in the place of a longer one, and moves nothing: spaces make up the rest.
func Overwrite(span Span, value string) Patch {
	return Patch{Span: span, Data: []byte(value + strings.Repeat(" ", int(span.Len)-len(value)))}
}

// Encoder is the writing half of a format, bound to the document that was indexed.
type Encoder interface {
	// Encode returns the patches that make a change, in any order.
	Encode(change Change) ([]Patch, error)
}

// Original is an elided output on its way to the archive. Its bytes are at Item.Span in the document that was cut.
type Original struct {
	// Hash is the hash of the decoded output; a marker's ref is a prefix of it.
	Hash   [32]byte
	Item   *Item
	Marker string
	// Bare is a quick hash of the output without its reminders. Only a live cut has one.
	Bare uint64
	// Subject is the command or the file of its call. Only a live cut has one, since nothing else of the call is stored with it.
	Subject string
}
