package gobstopper

import (
	"context"
	"fmt"

	"github.com/gobstopper/gobstopper/internal/engine/judge"
)

// Judge gives a second opinion on a cut. It can only keep results, and it never sees tool output.
type Judge interface {
	// Ask returns, for each candidate in order, the probability that the agent will need its exact text on
	// the next turn and could not get it by repeating the call. An answer of 0.5 or more keeps the result.
	// After an error, or an answer that is missing or not from 0 to 1, the cut is made as if there were no judge.
	// Ask is called at most once for a cut, and should return when ctx is done.
	Ask(ctx context.Context, question Question) ([]float64, error)
}

// Question is all that a judge is told: at most 88 KiB.
type Question struct {
	// Task is the first 8,192 bytes of the current task.
	Task string
	// Recent holds the last messages that are not tool results, oldest first.
	Recent []Excerpt
	// Candidates are the oldest 64 of the results that would be cut. Any beyond them stay in full.
	Candidates []Candidate
}

// Excerpt is the first 2,048 bytes of a message.
type Excerpt struct {
	// Index is the message's position in the history, from 0.
	Index int
	Role  Role
	Text  string
}

// Candidate is a tool result that would be cut.
type Candidate struct {
	// Index is the message's position in the history, from 0.
	Index int
	Tool  string
	Bytes int64
}

// HTTPJudge is a [Judge] that asks a model. It makes one request, by HTTPS except on loopback, follows no
// redirect, and waits at most 15 seconds for at most 256 KiB. Every field but Backend may be empty.
type HTTPJudge struct {
	// Backend is "systemone", or "openai" for any Chat Completions server.
	Backend string
	// URL and Model default to those of TypeSafe's or OpenAI's own service.
	URL, Model string
	// Key is the bearer key. It defaults to $GOBSTOPPER_JUDGE_API_KEY, and then to $TYPESAFE_API_KEY
	// for "systemone" or, on OpenAI's own service alone, to $OPENAI_API_KEY.
	Key string
}

// Ask implements [Judge].
func (h HTTPJudge) Ask(ctx context.Context, question Question) ([]float64, error) {
	service := h.options().New(h.Key)
	if service == nil {
		return nil, fmt.Errorf("its back end is %q, not systemone or openai", h.Backend)
	}
	return service.Ask(ctx, judge.Question{
		Task: question.Task,
		Recent: convert(question.Recent, func(e Excerpt) judge.Message {
			return judge.Message{Index: e.Index, Role: string(e.Role), Text: e.Text}
		}),
		Candidates: convert(question.Candidates, func(c Candidate) judge.Candidate { return judge.Candidate(c) }),
	})
}

func (h HTTPJudge) options() judge.Options {
	return judge.Options{Backend: judge.Backend(h.Backend), URL: h.URL, Model: h.Model}
}

// hostJudge lets the engine ask a host's judge.
type hostJudge struct{ Judge }

func (h hostJudge) Ask(ctx context.Context, q judge.Question) ([]float64, error) {
	return h.Judge.Ask(ctx, Question{
		Task:       q.Task,
		Recent:     convert(q.Recent, func(m judge.Message) Excerpt { return Excerpt{m.Index, Role(m.Role), m.Text} }),
		Candidates: convert(q.Candidates, func(c judge.Candidate) Candidate { return Candidate(c) }),
	})
}

func convert[From, To any](list []From, one func(From) To) []To {
	converted := make([]To, len(list))
	for i, from := range list {
		converted[i] = one(from)
	}
	return converted
}
