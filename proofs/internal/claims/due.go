package claims

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gobstopper/gobstopper/proofs/internal/check"
)

// Due returns the suites that must run: the quick ones, and each slow one whose evidence is not current.
func (r Register) Due(tree Tree) ([]check.Suite, error) {
	var outdated []Claim
	for _, c := range r.Claims {
		if len(c.Checks) == 0 {
			continue
		}
		current, err := c.current(tree)
		if err != nil {
			return nil, fmt.Errorf("claim %s: %w", c.ID, err)
		}
		if !current {
			outdated = append(outdated, c)
		}
	}
	var due []check.Suite
	for _, suite := range check.Suites {
		neverPassed := len(r.Passed[suite.Name]) == 0
		hasOutdatedClaim := slices.ContainsFunc(outdated, func(c Claim) bool { return c.restsOn(suite) })
		if !suite.Slow || neverPassed || hasOutdatedClaim {
			due = append(due, suite)
		}
	}
	return due, nil
}

// current reports whether the claim's evidence is of these sources and of these versions of the tools.
func (c Claim) current(tree Tree) (bool, error) {
	tools, err := c.tools(tree)
	if err != nil {
		return false, err
	}
	sameVersion := func(a, b check.Identity) bool { return a.Version == b.Version }
	return c.void(tree) == nil && maps.EqualFunc(tools, c.Evidence.Tools, sameVersion), nil
}

func (c Claim) restsOn(suite check.Suite) bool {
	return slices.ContainsFunc(c.Checks, suite.Has)
}

// coveredBy reports whether the claim has checks, and all are in these suites.
func (c Claim) coveredBy(suites []check.Suite) bool {
	for _, name := range c.Checks {
		if !slices.ContainsFunc(suites, func(s check.Suite) bool { return s.Has(name) }) {
			return false
		}
	}
	return len(c.Checks) > 0
}
