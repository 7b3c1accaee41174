package gobstopper_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/gobstopper/gobstopper"
	"github.com/gobstopper/gobstopper/archive"
)

// longHistory is a prompt and a hundred results of 10,000 bytes, which is past the default trigger.
func longHistory() gobstopper.History {
	history := gobstopper.History{Messages: []gobstopper.Message{{Role: gobstopper.RoleUser, Text: "Fix the refund bug."}}}
	for i := range 100 {
		tool := []string{"Read", "Deploy"}[i%2]
		history.Messages = append(history.Messages, gobstopper.Message{Role: gobstopper.RoleTool, Tool: tool, Text: strings.Repeat("some code\n", 1000)})
	}
	return history
}

func ExampleProject() {
	history := longHistory()
	prompt, err := gobstopper.Project(context.Background(), history, gobstopper.DefaultSettings())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(prompt.Notices[0])
	fmt.Println("sent:", prompt.Messages[1].Text)
	fmt.Println("stored:", len(history.Messages[1].Text), "bytes")
	// Output:
	// Gobstopper elided 85 stale tool outputs in the prompt; history is retained.
	// sent: [output elided by gobstopper: 10000 bytes; original retained in local history]
	// stored: 10000 bytes
}

// keepDeploys is a judge that keeps what can't be had by repeating the call.
type keepDeploys struct{}

func (keepDeploys) Ask(_ context.Context, question gobstopper.Question) ([]float64, error) {
	answers := make([]float64, len(question.Candidates))
	for i, candidate := range question.Candidates {
		if candidate.Tool == "Deploy" {
			answers[i] = 1
		}
	}
	return answers, nil
}

func ExampleJudge() {
	settings := gobstopper.DefaultSettings()
	settings.Judge = keepDeploys{}
	prompt, err := gobstopper.Project(context.Background(), longHistory(), settings)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(prompt.Elided, "of the 64 that it was asked about")
	// Output: 32 of the 64 that it was asked about
}

func ExampleSettings_Validate() {
	settings := gobstopper.DefaultSettings()
	settings.FloorTokens = 500
	fmt.Println(settings.Validate())
	// Output: floor_tokens is 500 (Settings.FloorTokens); it must be a whole number, at least 1024
}

func ExampleCompact() {
	ctx := context.Background()
	dir, session := exampleSession()
	defer func() { _ = os.RemoveAll(dir) }()
	store, err := archive.Open(filepath.Join(dir, "archive")) // "" is the command's own archive
	if err != nil {
		panic(err)
	}
	defer func() { _ = store.Close() }()

	plan, err := gobstopper.PlanSession(ctx, session, gobstopper.DefaultSettings())
	if err != nil {
		panic(err)
	}
	plan.Edits = append(plan.Edits, gobstopper.Edit{Op: "summary", Text: "Refunds are fixed; tax rounding is next."})
	made, err := gobstopper.Compact(ctx, plan, store, filepath.Join(dir, "copy.jsonl"))
	if err != nil {
		panic(err)
	}
	fmt.Println("smaller:", plan.TokensAfter < plan.TokensBefore)
	fmt.Println(made.Resume[:2], filepath.Base(made.Resume[2]))

	// A plan that breaks a rule is refused by that rule's name.
	plan.Edits = append(plan.Edits, gobstopper.Edit{Op: "provider_compact"})
	_, err = gobstopper.Compact(ctx, plan, store, "")
	if refusal, ok := errors.AsType[*gobstopper.Refusal](err); ok {
		fmt.Println(refusal.Rule)
	}
	// Output:
	// smaller: true
	// [claude --resume] copy.jsonl
	// control-alone
}
