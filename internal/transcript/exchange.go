package transcript

// Purpose is what a live request to a model is for.
type Purpose uint8

// The purposes of a request.
const (
	// Turn is a request whose answer joins the history.
	Turn Purpose = iota
	// SideRequest is one that the client makes for itself, such as for a compaction or a title.
	SideRequest
	// TokenCount only asks for the size of a prompt.
	TokenCount
)

// Rejection is a provider's error that a further edit of the request may mend.
type Rejection uint8

// The rejections that are known.
const (
	NotRejected Rejection = iota
	// TooLong says that the prompt does not fit the model's window.
	TooLong
	// TooLarge says that the request has too many bytes.
	TooLarge
	// StaleThinking says that a thinking block is bound to another prompt than the one that was sent.
	StaleThinking
	// Unexplained blames the request in words that we don't know. One of our edits may be the cause.
	Unexplained
)

// OfSize reports whether a smaller request may pass.
func (r Rejection) OfSize() bool { return r == TooLong || r == TooLarge }

// Usage is what a provider reported for one request, in tokens. The zero value says that it reported nothing.
type Usage struct {
	// Input counts the whole prompt, and Cached the part of it that was read from the cache.
	Input, Cached int64
	Output        int64
	// LongCache is set if the request wrote to the long cache, or asked for it.
	LongCache bool
}

// Answer is how a request ended, once the provider had accepted it.
type Answer struct {
	Usage
	// Began is set if there was output.
	Began bool
	// Failed is set if the answer ended in an error, and Rejected if that error blamed the request.
	Failed   bool
	Rejected Rejection
}
