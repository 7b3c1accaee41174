package wire

import (
	"net/http"
	"regexp"

	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Dialect is all that is particular to one model API. Its [transcript.Format] reads and edits a request's body.
type Dialect interface {
	transcript.Format
	transcript.SignedThinking

	// Endpoint reports whether a POST with this head holds a history, and what it is for.
	Endpoint(head Head) (purpose transcript.Purpose, found bool)
	// Claims reports whether the head shows that a request is for this API's provider, whatever its path.
	Claims(head Head) bool
	// Upstream says where a request for this API's provider goes.
	Upstream(header http.Header) Upstream

	// AsksForLongWindow reports whether a request's headers ask for the model's larger window.
	AsksForLongWindow(header http.Header) bool
	// TakesCacheEdits reports whether a request can ask the provider to clear old results itself.
	TakesCacheEdits() bool
	// AddCacheEditHeader adds what a request with such an edit needs to its headers.
	AddCacheEditHeader(header http.Header)

	// Event reads the data of one event of a stream, or an answer that is a single object.
	Event(data []byte) Event
	// Usage reads a usage object.
	Usage(object jsonspan.Value) transcript.Usage
	// CacheWrites reads from a usage object how much of the prompt was written to the cache.
	CacheWrites(object jsonspan.Value) int64
	// SignIn names the subscription that pays for a request with these headers. It is "" for an API key.
	SignIn(header http.Header) transcript.SignIn
}

// Head is what is known of a request before its body is read.
type Head struct {
	Path   string
	Header http.Header
	// Client names the program that sent it, such as "claude".
	Client string
}

// Provider names one of the upstreams in the settings.
type Provider uint8

// The providers.
const (
	OpenAI Provider = iota
	Anthropic
	ChatGPT
)

// Upstream is where a request goes.
type Upstream struct {
	Provider Provider
	// OwnVersion matches the path of a provider's URL that takes the place of the /v1 in the client's paths.
	OwnVersion *regexp.Regexp
}

// Stage is how far an event takes an answer.
type Stage uint8

// The stages of an answer.
const (
	// Waiting is an event after which the stream of another try may still follow, such as a ping.
	Waiting Stage = iota
	Output
	Done
	Failed
)

// Event is one event of an answer.
type Event struct {
	Stage Stage
	// Usage is the event's usage object, if it has one.
	Usage jsonspan.Value
	// Model and Tier are the model and OpenAI's service tier, if the event names them.
	Model, Tier jsonspan.Value
	// OwnTool is set if the provider starts a tool of its own here. The usage from then on adds up several rounds.
	OwnTool bool
}

// readMember takes in a member of an event, or of the answer in it, if that bears on the bill.
func (e *Event) readMember(key []byte, c *jsonspan.Cursor) {
	switch string(key) {
	case "usage":
		e.setUsage(c.Value())
	case "model":
		e.Model = c.Value()
	case "service_tier":
		e.Tier = c.Value()
	}
}

// setUsage takes a value as the event's usage, unless it is missing or null.
func (e *Event) setUsage(value jsonspan.Value) {
	if value.Raw != nil && string(value.Raw) != "null" {
		e.Usage = value
	}
}

// ReadEvent reads what the events of all APIs share: a type, for stageOf to judge, an error, and a usage object.
// That may also lie in the member named answer, which holds the whole answer so far.
func ReadEvent(data []byte, answer string, stageOf func(eventType []byte) Stage) Event {
	if string(data) == "[DONE]" { // gateways end the streams of any API with it
		return Event{Stage: Done}
	}
	var event Event
	var eventType []byte
	failed := false
	c := jsonspan.New(data, 0)
	for key := range c.Members() {
		switch string(key) {
		case "type":
			eventType = c.Value().Text()
		case "error":
			failed = c.Peek() != 'n'
		case answer:
			inner := jsonspan.New(c.Value().Raw, 0)
			for key := range inner.Members() {
				event.readMember(key, inner)
			}
		default:
			event.readMember(key, c)
		}
	}
	event.Stage = stageOf(eventType)
	if failed || string(eventType) == "error" {
		event.Stage = Failed
	}
	return event
}
