package check

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	correspondenceDir = "internal/test/correspondence"
	committedFile     = correspondenceDir + "/testdata/cases.jsonl"

	allCases       = 10_000
	committedCases = 300
)

// correspondenceSources are the model, the test and its cases, and what the test is compiled from.
func correspondenceSources(t Tree, _ string) ([]string, error) {
	product, err := t.testImports(correspondenceDir)
	if err != nil {
		return nil, err
	}
	model, err := t.moduleSources("Cases.Main")
	if err != nil {
		return nil, err
	}
	test := []string{correspondenceDir + "/*_test.go", committedFile, "go.mod", "go.sum", "proofs/internal/check/correspondence.go"}
	return slices.Concat(product, model, test), nil
}

// cases runs the model as a program.
func (t Tree) cases(count int) ([]byte, error) {
	if _, err := t.command(leanDir, "lake", "build", "--quiet", "cases"); err != nil {
		return nil, err
	}
	cases, err := t.command(leanDir, filepath.FromSlash(".lake/build/bin/cases"), strconv.Itoa(count))
	if got := bytes.Count(cases, []byte("\n")); err == nil && got != count {
		return nil, fmt.Errorf("the model printed %d cases, not %d", got, count)
	}
	return cases, err
}

// CommitCases renews the cases that the product's own tests read.
func (t Tree) CommitCases() error {
	cases, err := t.cases(committedCases)
	if err != nil {
		return err
	}
	return os.WriteFile(t.path(committedFile), cases, 0o666)
}

// correspondence takes the model's cases through the product.
func (t Tree) correspondence(count int) ([]Result, error) {
	cases, err := t.cases(count)
	if err != nil {
		return nil, err
	}
	committed, err := os.ReadFile(t.path(committedFile))
	if err != nil {
		return nil, err
	}
	current := Result{Check: "correspondence/committed"}
	if !bytes.HasPrefix(cases, committed) || bytes.Count(committed, []byte("\n")) != committedCases {
		current.Failure = fmt.Errorf("%s is not the model's first %d cases; `make prove` renews it", committedFile, committedCases)
	}
	generated := t.path(leanDir + "/.lake/cases.jsonl")
	if err := os.WriteFile(generated, cases, 0o666); err != nil {
		return nil, err
	}
	events, err := t.command(correspondenceDir, "go", "test", "-buildvcs=false", "-json", "-count=1", "-vet=off", "-timeout=25m", "-cases", generated)
	results := subtests(events, fmt.Sprintf("%d cases", count))
	if len(results) == 0 || err != nil && len(failed(results)) == 0 {
		return nil, errors.Join(errors.New("the correspondence test did not run"), err)
	}
	return append(results, current), nil
}

// subtests makes a result of each subtest in the output of go test -json. One that is skipped or cut short fails.
func subtests(events []byte, note string) []Result {
	var names []string
	output := map[string]string{}
	passed := map[string]bool{}
	for line := range bytes.Lines(events) {
		var event struct{ Action, Test, Output string }
		if json.Unmarshal(line, &event) != nil {
			continue
		}
		if _, name, ok := strings.Cut(event.Test, "/"); ok {
			names = append(names, name)
			output[name] += event.Output
			passed[name] = passed[name] || event.Action == "pass"
		}
	}
	slices.Sort(names)
	var results []Result
	for _, name := range slices.Compact(names) {
		result := Result{Check: "correspondence/" + name, Note: note}
		if !passed[name] {
			result.Failure = errors.New(output[name])
		}
		results = append(results, result)
	}
	return results
}
