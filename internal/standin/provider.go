// Package standin stands in for a model provider, so that `gobstopper doctor` and the tests can check what would be
// sent to one with no network and no key.
//
// It is a server on loopback that speaks Anthropic Messages, OpenAI Responses and Chat Completions. It
// answers from a script, refuses a history that the providers document as invalid, and records what
// it was sent. It shares no code with the formats, so that it does not share their mistakes.
package standin

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
)

// Step is the answer to one request.
type Step struct {
	Thinking, Text string
	Calls          []Call
	// Tokens is the size of the prompt to report. Zero means a quarter of the body's bytes.
	Tokens int
	// Uncached reports that none of the prompt was read from the cache. Otherwise all but FreshTokens was.
	Uncached bool
	// Failure, if set, is sent in the place of an answer.
	Failure *Failure
	// Hold, if set, stalls a stream after its first event, until it is closed or the caller hangs up.
	Hold <-chan struct{}
	// From, if set, makes the step from the request that it answers.
	From func(Request) Step
}

// The usage of every answer.
const (
	FreshTokens  = 100
	OutputTokens = 20
)

// Call is a call of a tool. Input is a JSON object, or free text for a custom tool of the Responses API.
type Call struct {
	Name, Input string
	Custom      bool
}

// Failure is an error, sent in the shape of the API that was called. With the status 200, which
// only the Responses API takes, it ends a stream that has begun.
type Failure struct {
	Status        int
	Code, Message string
}

// TooLong is the error for a prompt past the model's window, as each API's clients recognise it.
var TooLong = &Failure{
	Status:  http.StatusBadRequest,
	Code:    "context_length_exceeded",
	Message: "prompt is too long: 1000417 tokens > 1000000 maximum",
}

// TooLongInStream is the same, as the Responses API gives it to a caller that asked for a stream.
var TooLongInStream = &Failure{
	Status:  http.StatusOK,
	Code:    "context_length_exceeded",
	Message: "Your input exceeds the context window of this model.",
}

// Provider is a running provider. It is safe for concurrent use.
type Provider struct {
	// URL has no path. Any prefix may go before an API's own.
	URL string

	mu       sync.Mutex
	script   []Step
	aside    func(Request) bool
	rule     func(Request) *Failure
	requests []Request
}

// Start starts a provider, and hands what stops it to atEnd. With no script, it answers "Done." to everything.
func Start(atEnd func(stop func())) *Provider {
	p := new(Provider)
	server := httptest.NewServer(p)
	atEnd(func() {
		server.CloseClientConnections()
		server.Close()
	})
	p.URL = server.URL
	return p
}

// Script sets the next answers, one for each request that is accepted, and forgets the requests so far.
func (p *Provider) Script(steps ...Step) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.script = steps
	p.requests = nil
}

// SetAside names requests that take no step and are no turn, such as a client's request for a title.
func (p *Provider) SetAside(aside func(Request) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.aside = aside
}

// Refuse adds a rule of the test's own, which gives a request's failure or nil. A request that it fails takes no step.
func (p *Provider) Refuse(rule func(Request) *Failure) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rule = rule
}

// Requests returns every request since Script was called, in order.
func (p *Provider) Requests() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

// Turns returns the requests that took a step.
func (p *Provider) Turns() []Request {
	return slices.DeleteFunc(p.Requests(), func(r Request) bool { return !r.turn })
}

// Refusals returns why requests were refused. A scripted Failure is not a refusal.
func (p *Provider) Refusals() []string {
	var reasons []string
	for _, r := range p.Requests() {
		if r.Refusal != "" {
			reasons = append(reasons, r.Refusal)
		}
	}
	return reasons
}

// record keeps a request and returns its step.
func (p *Provider) record(r Request) Step {
	p.mu.Lock()
	defer p.mu.Unlock()
	step := Step{Text: "Done."}
	if p.rule != nil {
		step.Failure = p.rule(r)
	}
	r.turn = step.Failure == nil && r.API != "" && r.API != CountTokens && r.Refusal == "" && (p.aside == nil || !p.aside(r))
	if r.turn && len(p.script) > 0 {
		step = p.script[0]
		p.script = p.script[1:]
	}
	if step.From != nil {
		step = step.From(r)
	}
	p.requests = append(p.requests, r)
	step.Tokens = cmp.Or(step.Tokens, len(r.Body)/4)
	return step
}

func (p *Provider) ServeHTTP(w http.ResponseWriter, in *http.Request) {
	r := readRequest(in)
	step := p.record(r)
	switch {
	case in.Header.Get("Upgrade") != "":
		fail(w, r.API, Failure{Status: http.StatusUpgradeRequired, Message: "use HTTP"})
	case r.API == "":
		fail(w, r.API, Failure{Status: http.StatusNotFound, Message: "no such path"})
	case r.Refusal != "":
		fail(w, r.API, Failure{Status: http.StatusBadRequest, Message: r.Refusal})
	case r.API == CountTokens:
		reply(w, http.StatusOK, messagesUsage{Input: step.Tokens})
	case step.Failure != nil && step.Failure.Status != http.StatusOK:
		fail(w, r.API, *step.Failure)
	default:
		whole, events := answerers[r.API](r, step)
		if r.Stream {
			stream(w, in, events, step.Hold)
		} else {
			reply(w, http.StatusOK, whole)
		}
	}
}

// answerers give a step both as one object and as a stream.
var answerers = map[API]func(Request, Step) (whole any, events []event){
	Messages:  answerMessages,
	Responses: answerResponses,
	Chat:      answerChat,
}

func (s Step) cached() int {
	if s.Uncached {
		return 0
	}
	return max(s.Tokens-FreshTokens, 0)
}

func reply(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the caller has hung up
}

func fail(w http.ResponseWriter, api API, f Failure) {
	var body struct {
		Type  string `json:"type,omitempty"`
		Error struct {
			Type    string `json:"type"`
			Message string `json:"message"`
			Code    string `json:"code,omitempty"`
		} `json:"error"`
	}
	body.Error.Type = "invalid_request_error"
	body.Error.Message = f.Message
	if api == Messages || api == CountTokens {
		body.Type = "error"
	} else {
		body.Error.Code = f.Code
	}
	reply(w, f.Status, body)
}
