// Package check runs the proofs over a checkout. A proof is of use only while it speaks of the code that ships and
// is able to fail, so beside z3, Lean and Spin it runs their models against the product, and puts bugs in a scratch
// copy to see them caught. It also lists the files that each check depends on, which tells when a result is out of date.
package check

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Result is the outcome of one check, such as go/PlanBound, lean/Planner or correspondence/codex.
type Result struct {
	Check string
	// Failure is nil if the check passed.
	Failure error
	// Note says what a check that passed has shown.
	Note string
	// States is how many Spin has explored. One result of each model has it.
	States int
}

// Under reports whether the result is of the named check or of one beneath it.
func (r Result) Under(name string) bool {
	return r.Check == name || strings.HasPrefix(r.Check, name+"/")
}

func failed(results []Result) []Result {
	return slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return r.Failure == nil })
}

// Suite is a group of checks. The name of each begins with the suite's.
type Suite struct {
	Name  string
	Tools []Tool
	// Slow says that the suite need not run again while its evidence is current.
	Slow bool
	// run returns an error if the checks could not be run at all.
	run func(Tree) ([]Result, error)
	// sources returns what a check depends on, given the rest of its name.
	sources func(t Tree, check string) ([]string, error)
}

// Suites holds every suite, the quickest first.
var Suites = []Suite{
	{Name: "go", Tools: []Tool{goTool, z3}, run: Tree.laws, sources: lawSources},
	// This one is never left out: its tests are also those of the code that decides what to leave out.
	{Name: "translator", Tools: []Tool{goTool, z3}, run: Tree.translator, sources: translatorSources},
	{Name: "mutants", Tools: []Tool{goTool, z3}, Slow: true, run: Tree.mutants, sources: mutantSources},
	{
		Name: "correspondence", Tools: []Tool{goTool, lean, lake}, Slow: true,
		run:     func(t Tree) ([]Result, error) { return t.correspondence(allCases) },
		sources: correspondenceSources,
	},
	{
		Name: "lean", Tools: []Tool{lean, lake, leanchecker}, Slow: true,
		run:     func(t Tree) ([]Result, error) { return t.theorems(freshReplay) },
		sources: theoremSources,
	},
	{
		Name: "protocols", Tools: []Tool{spin, gcc}, Slow: true,
		run:     func(t Tree) ([]Result, error) { return t.protocols(false) },
		sources: protocolSources,
	},
	{Name: "stops", Tools: []Tool{goTool}, Slow: true, run: Tree.stops, sources: stopSources},
	{Name: "planted", Tools: allTools, Slow: true, run: Tree.planted, sources: plantSources},
}

// SuiteOf returns the suite that a check is in.
func SuiteOf(check string) (Suite, error) {
	for _, suite := range Suites {
		if suite.Has(check) {
			return suite, nil
		}
	}
	return Suite{}, fmt.Errorf("there is no check %q", check)
}

// Has reports whether a check is in the suite.
func (s Suite) Has(check string) bool {
	return Result{Check: check}.Under(s.Name)
}

// Run runs the suite's checks.
func (s Suite) Run(t Tree) ([]Result, error) {
	if err := installed(s.Tools); err != nil {
		return nil, err
	}
	return s.run(t)
}

// Tree is the absolute path of a checkout.
type Tree string

func (t Tree) path(slashed string) string {
	return filepath.Join(string(t), filepath.FromSlash(slashed))
}

// command runs a program in a directory of the tree and returns its standard output, whether or not it fails.
func (t Tree) command(dir, program string, arguments ...string) ([]byte, error) {
	cmd := exec.Command(program, arguments...)
	var stderr bytes.Buffer
	cmd.Dir = t.path(dir)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s%s", program, strings.Join(arguments, " "), err, out, stderr.Bytes())
	}
	return out, err
}
