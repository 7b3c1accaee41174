package check

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	spinDir    = "proofs/spin"
	spinModels = spinDir + "/*.pml"
)

var protocolModels = []string{"archive", "route"}

var (
	propertyPattern  = regexp.MustCompile(`PROPERTY\((\w+),`)
	violationPattern = regexp.MustCompile(`(?m)^pan:\d+: (?:assertion violated (\w+)|invalid end state)`)
	summaryPattern   = regexp.MustCompile(`errors: (\d+)\n *(\d+) states, stored`)
	unreachedPattern = regexp.MustCompile(`(?m)^\t(\w+\.pml:\d+), state \d+, "(.*)"$`)
	stepPattern      = regexp.MustCompile(`proc +(\d+) \((\w+):\d+\) .*\[printf\('(\w+\..*)'\)\]`)
)

func protocolSources(Tree, string) ([]string, error) {
	return []string{spinModels, "proofs/internal/check/protocols.go"}, nil
}

// protocols has Spin explore every state of each model. With short, the archive's has one proxy.
func (t Tree) protocols(short bool) ([]Result, error) {
	var all []Result
	for _, model := range protocolModels {
		results, err := t.explore(model, short)
		if err != nil {
			return nil, fmt.Errorf("%s.pml: %w", model, err)
		}
		all = append(all, results...)
	}
	return all, nil
}

func (t Tree) explore(model string, short bool) ([]Result, error) {
	dir, err := os.MkdirTemp("", "gobstopper-spin")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a scratch copy
	if err := os.CopyFS(dir, os.DirFS(t.path(spinDir))); err != nil {
		return nil, err
	}
	v := verifier{dir: Tree(dir), model: []string{model + ".pml"}}
	if short {
		v.model = append([]string{"-DSHORT"}, v.model...)
	}
	if err := v.build(); err != nil {
		return nil, err
	}
	// It goes on past a violation, so that each property gets its own verdict.
	report, err := v.search("-c0")
	if err != nil {
		return nil, err
	}
	source, err := os.ReadFile(v.dir.path(model + ".pml"))
	if err != nil {
		return nil, err
	}
	results, err := readReport("protocols/"+model, string(source), report)
	if first := slices.IndexFunc(results, func(r Result) bool { return r.Failure != nil }); first >= 0 {
		results[first].Failure = errors.Join(results[first].Failure, v.counterexample())
	}
	return results, err
}

// verifier is the program that Spin writes for one model, in a scratch folder.
type verifier struct {
	dir Tree
	// model is Spin's last arguments: the definitions and the file.
	model []string
}

func (v verifier) build() error {
	if _, err := v.dir.command(".", "spin", append([]string{"-a"}, v.model...)...); err != nil {
		return err
	}
	_, err := v.dir.command(".", "gcc", "-O2", "-w", "-DSAFETY", "-DNOFAIR", "-DMEMLIM=2048", "-o", "pan", "pan.c")
	return err
}

func (v verifier) search(flags ...string) (string, error) {
	report, err := v.dir.command(".", v.dir.path("pan"), append(flags, "-m100000", "-w24")...)
	return string(report), err
}

// counterexample lists the steps that lead to the model's first violation, if it has one.
func (v verifier) counterexample() error {
	if _, err := v.search(); err != nil {
		return err
	}
	trail, _ := v.dir.command(".", "spin", append([]string{"-t", "-p"}, v.model...)...) // it ends at the violation
	var steps []string
	for _, m := range stepPattern.FindAllStringSubmatch(string(trail), -1) {
		steps = append(steps, fmt.Sprintf("  %s %s: %s", m[2], m[1], m[3]))
	}
	if len(steps) == 0 {
		return nil
	}
	return errors.New("the model's first violation comes after these steps:\n" + strings.Join(steps, "\n"))
}

// readReport gives a result for each property of a model, one for deadlocks, and one for statements that never ran.
// A search that left out any state is an error.
func readReport(check, source, report string) ([]Result, error) {
	summary := summaryPattern.FindStringSubmatch(report)
	if summary == nil || strings.Contains(report, "Search not completed") || strings.Contains(report, "search depth too small") {
		return nil, fmt.Errorf("the search was cut short:\n%s", report[max(len(report)-2000, 0):])
	}
	failures := map[string]error{}
	for _, m := range violationPattern.FindAllStringSubmatch(report, -1) {
		if m[1] == "" {
			failures["deadlock"] = errors.New("some process waits for ever")
		} else {
			failures[m[1]] = fmt.Errorf("the property %s is violated", m[1])
		}
	}
	names := []string{"deadlock", "reached"}
	for _, m := range propertyPattern.FindAllStringSubmatch(source, -1) {
		names = append(names, m[1])
	}
	explained := slices.ContainsFunc(names, func(name string) bool { return failures[name] != nil })
	if summary[1] != "0" && !explained {
		return nil, fmt.Errorf("the search found %s errors that are of no property:\n%s", summary[1], report[:min(len(report), 2000)])
	}
	for _, m := range unreachedPattern.FindAllStringSubmatch(report, -1) {
		if m[2] != "-end-" {
			failures["reached"] = errors.Join(failures["reached"], fmt.Errorf("%s: no run reaches %s", m[1], m[2]))
		}
	}
	slices.Sort(names)
	var results []Result
	for _, name := range slices.Compact(names) {
		results = append(results, Result{Check: check + "/" + name, Failure: failures[name], Note: summary[2] + " states"})
	}
	var err error
	results[0].States, err = strconv.Atoi(summary[2])
	return results, err
}
