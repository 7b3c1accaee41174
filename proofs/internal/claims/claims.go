// Package claims stops the project from claiming more than was last checked. It keeps proofs/claims.json, in which
// each claim names its checks and records the hashes of their sources when they last passed. From those it tells
// which claims an edit has made void, and which suites must run again.
package claims

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/proofs/internal/check"
)

// Status says how much stands behind a claim.
type Status string

const (
	// boundedCheck is proved, for its stated inputs and no further.
	boundedCheck Status = "bounded_check"
	tested       Status = "tested"
	trusted      Status = "trusted"
	unprovedAim  Status = "unproved_aim"
)

// needsEvidence holds every status.
var needsEvidence = map[Status]bool{boundedCheck: true, tested: true, trusted: false, unprovedAim: false}

// Claim is one entry of the register. People write all but its evidence.
type Claim struct {
	ID         string    `json:"id"`
	Statement  string    `json:"statement"`
	Status     Status    `json:"status"`
	Bounds     string    `json:"bounds"`
	Exclusions string    `json:"exclusions"`
	Checks     []string  `json:"checks"`
	Evidence   *Evidence `json:"evidence,omitempty"`
}

// Evidence is the last run in which a claim's checks passed.
type Evidence struct {
	Date    string                    `json:"date"`
	Sources map[string]string         `json:"sources"`
	Tools   map[string]check.Identity `json:"tools"`
}

// Register is the content of claims.json.
type Register struct {
	Claims []Claim `json:"claims"`
	// Passed holds the checks of each suite's last passing run, by the suite's name.
	Passed map[string][]string `json:"passed,omitempty"`
}

// Tree is where a claim's sources and tools are found.
type Tree interface {
	Hashes(check string) (map[string]string, error)
	Identify(check.Tool) (check.Identity, error)
}

// Read reads a register.
func Read(path string) (Register, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Register{}, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	var r Register
	if err := decoder.Decode(&r); err != nil {
		return r, fmt.Errorf("%s: %w", path, err)
	}
	for _, c := range r.Claims {
		if needs, known := needsEvidence[c.Status]; !known || needs != (len(c.Checks) > 0) {
			return r, fmt.Errorf("%s: claim %s must be %s or %s and name its checks, or be %s or %s and name none",
				path, c.ID, boundedCheck, tested, trusted, unprovedAim)
		}
	}
	return r, nil
}

// Write writes a register.
func (r Register) Write(path string) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(data, '\n'), 0o666)
}

func (c Claim) hashes(tree Tree) (map[string]string, error) {
	all := map[string]string{}
	for _, name := range c.Checks {
		hashes, err := tree.Hashes(name)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, hashes)
	}
	return all, nil
}

// Check gives a result for each claim that rests on evidence. A claim whose sources have changed is void.
func (r Register) Check(tree Tree) []check.Result {
	var results []check.Result
	for _, c := range r.Claims {
		if len(c.Checks) > 0 {
			results = append(results, check.Result{Check: "claims/" + c.ID, Failure: c.void(tree), Note: string(c.Status)})
		}
	}
	return results
}

func (c Claim) void(tree Tree) error {
	if c.Evidence == nil {
		return errors.New("void: it has never passed; run `make prove`")
	}
	now, err := c.hashes(tree)
	if err != nil {
		return err
	}
	either := maps.Clone(now)
	maps.Copy(either, c.Evidence.Sources)
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(s string) bool { return now[s] == c.Evidence.Sources[s] })
	if len(changed) > 0 {
		return fmt.Errorf("void: %s changed since it passed on %s; run `make prove`", strings.Join(changed, ", "), c.Evidence.Date)
	}
	return nil
}

// Renewed returns the register as it will be if the suites pass on the tree as it is now.
// A claim that also rests on another suite keeps the evidence that it has.
func (r Register) Renewed(tree Tree, suites []check.Suite, date string) (Register, error) {
	renewed := r
	renewed.Claims = slices.Clone(r.Claims)
	for i, c := range renewed.Claims {
		if !c.coveredBy(suites) {
			continue
		}
		sources, err := c.hashes(tree)
		if err != nil {
			return r, fmt.Errorf("claim %s: %w", c.ID, err)
		}
		tools, err := c.tools(tree)
		if err != nil {
			return r, fmt.Errorf("claim %s: %w", c.ID, err)
		}
		renewed.Claims[i].Evidence = &Evidence{date, sources, tools}
	}
	return renewed, nil
}

// KeepUnproved gives each claim whose suites have not all passed the evidence that it had before it was renewed.
func (r *Register) KeepUnproved(before Register, passed []check.Suite) {
	for i, c := range r.Claims {
		if !c.coveredBy(passed) {
			r.Claims[i].Evidence = before.Claims[i].Evidence
		}
	}
}

func (c Claim) tools(tree Tree) (map[string]check.Identity, error) {
	tools := map[string]check.Identity{}
	for _, name := range c.Checks {
		suite, err := check.SuiteOf(name)
		if err != nil {
			return nil, err
		}
		for _, tool := range suite.Tools {
			tools[tool.Name], err = tree.Identify(tool)
			if err != nil {
				return nil, err
			}
		}
	}
	return tools, nil
}

// Record notes the checks that a suite has passed, in place of those of its run before.
func (r *Register) Record(suite string, results []check.Result) {
	var names []string
	for _, result := range results {
		names = append(names, result.Check)
	}
	passed := map[string][]string{}
	maps.Copy(passed, r.Passed)
	passed[suite] = names
	r.Passed = passed
}

// Accounts requires that the claims name exactly the checks that have passed.
func (r Register) Accounts() error {
	var results []check.Result
	for _, suite := range check.Suites {
		for _, name := range r.Passed[suite.Name] {
			results = append(results, check.Result{Check: name})
		}
	}
	var named []string
	var faults []error
	for _, c := range r.Claims {
		named = append(named, c.Checks...)
		for _, name := range c.Checks {
			if !slices.ContainsFunc(results, func(r check.Result) bool { return r.Under(name) }) {
				faults = append(faults, fmt.Errorf("claim %s names the check %s, which did not run", c.ID, name))
			}
		}
	}
	for _, result := range results {
		if !slices.ContainsFunc(named, result.Under) {
			faults = append(faults, fmt.Errorf("no claim names the check %s; add it to claims.json", result.Check))
		}
	}
	return errors.Join(faults...)
}
