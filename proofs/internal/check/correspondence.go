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
	committedDir      = correspondenceDir + "/testdata"
	generatedDir      = leanDir + "/.lake"

	allCases       = 10_000
	committedCases = 300
)

// caseKinds are what the model can generate. Each has a file of its own.
var caseKinds = []string{"cuts", "priors", "auto", "trees"}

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
	test := []string{correspondenceDir + "/*_test.go", committedDir + "/*.jsonl", "go.mod", "go.sum", "proofs/internal/check/correspondence.go"}
	return slices.Concat(product, model, test), nil
}

// cases runs the model as a program.
func (t Tree) cases(kind string, count int) ([]byte, error) {
	if _, err := t.command(leanDir, "lake", "build", "--quiet", "cases"); err != nil {
		return nil, err
	}
	cases, err := t.command(leanDir, filepath.FromSlash(".lake/build/bin/cases"), kind, strconv.Itoa(count))
	if got := bytes.Count(cases, []byte("\n")); err == nil && got != count {
		return nil, fmt.Errorf("the model printed %d cases, not %d", got, count)
	}
	return cases, err
}

// writeCases fills a folder with this many cases of each kind.
func (t Tree) writeCases(dir string, count int) error {
	for _, kind := range caseKinds {
		cases, err := t.cases(kind, count)
		if err != nil {
			return err
		}
		if err := os.WriteFile(t.path(dir+"/"+kind+".jsonl"), cases, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// CommitCases renews the cases that the product's own tests read.
func (t Tree) CommitCases() error { return t.writeCases(committedDir, committedCases) }

// committedAreCurrent fails unless the committed cases are the first of those that were just generated.
func (t Tree) committedAreCurrent() error {
	for _, kind := range caseKinds {
		name := "/" + kind + ".jsonl"
		committed, committedErr := os.ReadFile(t.path(committedDir + name))
		generated, generatedErr := os.ReadFile(t.path(generatedDir + name))
		if err := errors.Join(committedErr, generatedErr); err != nil {
			return err
		}
		if !bytes.HasPrefix(generated, committed) || bytes.Count(committed, []byte("\n")) != committedCases {
			return fmt.Errorf("%s is not the model's first %d cases; `make prove` renews it", committedDir+name, committedCases)
		}
	}
	return nil
}

// correspondence takes the model's cases through the product.
func (t Tree) correspondence(count int) ([]Result, error) {
	if err := t.writeCases(generatedDir, count); err != nil {
		return nil, err
	}
	current := Result{Check: "correspondence/committed", Failure: t.committedAreCurrent()}
	events, err := t.command(correspondenceDir, "go", "test", "-buildvcs=false", "-json", "-count=1", "-vet=off", "-timeout=25m", "-cases", t.path(generatedDir))
	results := subtests(events, "correspondence/", fmt.Sprintf("%d cases", count))
	if len(results) == 0 || err != nil && len(failed(results)) == 0 {
		return nil, errors.Join(errors.New("the correspondence test did not run"), err)
	}
	return append(results, current), nil
}

// subtests makes a result of each subtest in the output of go test -json. One that is skipped or cut short fails.
func subtests(events []byte, prefix, note string) []Result {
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
		result := Result{Check: prefix + name, Note: note}
		if !passed[name] {
			result.Failure = errors.New(output[name])
		}
		results = append(results, result)
	}
	return results
}
