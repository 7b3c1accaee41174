// Package judge asks a model whether the agent will still need the tool results that are about
// to be cut. It is optional, and is a second opinion on a plan that fixed rules have made.
//
// The model is told the task, the recent messages, and each result's tool and size.
// A [Question] has no place for tool output, so a judge can't see any.
package judge

import "context"

// The bounds on a question.
const (
	MaxCandidates   = 64
	MaxTaskBytes    = 8_192
	MaxMessageBytes = 2_048
	MaxContextBytes = 88 << 10
)

// Threshold is the least answer that keeps an output.
const Threshold = 0.5

// Judge gives, for each candidate in order, the probability that the agent will need
// its exact text on the next turn and could not get it by repeating the call.
type Judge interface {
	Ask(ctx context.Context, q Question) ([]float64, error)
}

// Question is all that a judge is told.
type Question struct {
	Task       string      `json:"current_task"`
	Recent     []Message   `json:"recent_non_tool_messages"`
	Candidates []Candidate `json:"candidate_tool_results"`
}

// Message is the start of something that the person or the agent wrote. Index counts messages from 0.
type Message struct {
	Index int    `json:"index"`
	Role  string `json:"role"`
	Text  string `json:"text"`
}

// Candidate is a result that the plan would elide.
type Candidate struct {
	Index int    `json:"index"`
	Tool  string `json:"tool"`
	Bytes int64  `json:"output_bytes"`
}
