// Command prove runs the proofs. It is run in proofs/, by the targets of proofs.mk.
//
//	prove SUITE      one of go, translator, mutants, correspondence, lean, protocols, stops and planted
//	prove claims     fails if a source of any claim has changed since it last passed
//	prove ci         the quick suites and those whose evidence is not current, then the claims
//	prove renew      the same suites, then new evidence for their claims
//	prove ci-all     every suite, then the claims
//	prove all        every suite, then new evidence for every claim
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/proofs/internal/check"
	"github.com/gobstopper/gobstopper/proofs/internal/claims"
)

const registerFile = "claims.json"

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: prove go|translator|mutants|correspondence|lean|protocols|stops|planted|claims|ci|renew|ci-all|all")
		os.Exit(2)
	}
	if err := run(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "prove:", err)
		os.Exit(1)
	}
}

func run(verb string) error {
	root, err := filepath.Abs("..")
	if err != nil {
		return err
	}
	tree := check.Tree(root)
	register, err := claims.Read(registerFile)
	if err != nil {
		return err
	}
	switch verb {
	case "claims":
		return report(register.Check(tree))
	case "ci", "ci-all":
		return verify(tree, register, verb == "ci-all")
	case "renew", "all":
		return renew(tree, register, verb == "all")
	}
	suite, err := check.SuiteOf(verb)
	if err != nil {
		return err
	}
	_, err = runSuite(tree, suite)
	return err
}

// verify runs the suites and checks the committed claims. It changes no tracked file.
func verify(tree check.Tree, register claims.Register, all bool) error {
	suites, err := choose(tree, register, all)
	if err != nil {
		return err
	}
	_, err = runSuites(tree, suites, &register)
	return errors.Join(err, report(register.Check(tree)))
}

// renew runs the suites and writes their evidence. If one fails, those before it need not run again.
func renew(tree check.Tree, register claims.Register, all bool) error {
	suites, err := choose(tree, register, all)
	if err != nil {
		return err
	}
	if includes(suites, "correspondence") {
		if err := tree.CommitCases(); err != nil {
			return err
		}
	}
	// The sources are hashed first, so that one that changes during the run voids its claims.
	renewed, err := register.Renewed(tree, suites, time.Now().UTC().Format(time.DateOnly))
	if err != nil {
		return err
	}
	passed, err := runSuites(tree, suites, &renewed)
	renewed.KeepUnproved(register, passed)
	if err := errors.Join(err, renewed.Write(registerFile)); err != nil {
		return err
	}
	return report(renewed.Check(tree))
}

// choose returns every suite, or only those that are due.
func choose(tree check.Tree, register claims.Register, all bool) ([]check.Suite, error) {
	if err := check.AllInstalled(); err != nil {
		return nil, err
	}
	if all {
		return check.Suites, nil
	}
	return register.Due(tree)
}

func includes(suites []check.Suite, name string) bool {
	return slices.ContainsFunc(suites, func(s check.Suite) bool { return s.Name == name })
}

// runSuites records each suite's checks in the register. It stops at the first suite that fails.
func runSuites(tree check.Tree, suites []check.Suite, register *claims.Register) (passed []check.Suite, err error) {
	for _, suite := range check.Suites {
		if !includes(suites, suite.Name) {
			fmt.Printf("== %s: not run, since it has passed on these sources with these tools\n", suite.Name)
			continue
		}
		results, err := runSuite(tree, suite)
		if err != nil {
			return passed, err
		}
		register.Record(suite.Name, results)
		passed = append(passed, suite)
	}
	return passed, register.Accounts()
}

func runSuite(tree check.Tree, suite check.Suite) ([]check.Result, error) {
	fmt.Printf("== %s\n", suite.Name)
	start := time.Now()
	results, err := suite.Run(tree)
	if err != nil {
		return nil, err
	}
	err = report(results)
	fmt.Printf("%s took %.0f s\n", suite.Name, time.Since(start).Seconds())
	states := 0
	for _, r := range results {
		states += r.States
	}
	if states > 0 {
		fmt.Printf("%d states explored\n", states)
	}
	return results, err
}

func report(results []check.Result) error {
	var failed []string
	for _, r := range results {
		if r.Failure == nil {
			fmt.Println(strings.TrimSpace(fmt.Sprintf("ok    %-40s %s", r.Check, r.Note)))
			continue
		}
		failed = append(failed, r.Check)
		fmt.Printf("FAIL  %s\n      %s\n", r.Check, strings.ReplaceAll(strings.TrimSpace(r.Failure.Error()), "\n", "\n      "))
	}
	if len(failed) > 0 {
		return fmt.Errorf("failed: %s", strings.Join(failed, ", "))
	}
	return nil
}
