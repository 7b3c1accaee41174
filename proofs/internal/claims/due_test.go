package claims

import (
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/proofs/internal/check"
)

// proved returns a tree, and a register in which every suite has passed on it.
func proved(t *testing.T) (hashes, Register) {
	t.Helper()
	tree := hashes{}
	var r Register
	for _, suite := range check.Suites {
		tree[suite.Name] = map[string]string{suite.Name + ".go": "1"}
		r.Claims = append(r.Claims, Claim{ID: suite.Name, Status: tested, Checks: []string{suite.Name}})
		r.Record(suite.Name, []check.Result{{Check: suite.Name}})
	}
	r, err := r.Renewed(tree, check.Suites, "2026-01-02")
	if err != nil {
		t.Fatal(err)
	}
	return tree, r
}

func TestSlowSuiteIsDueUnlessItsEvidenceIsCurrent(t *testing.T) {
	for _, test := range []struct {
		name   string
		change func(hashes, Register)
		want   string
	}{
		{"nothing", func(hashes, Register) {}, "go translator"},
		{"a source", func(tree hashes, _ Register) { tree["lean"]["lean.go"] = "2" }, "go translator lean"},
		{"a new source", func(tree hashes, _ Register) { tree["planted"]["new.go"] = "1" }, "go translator planted"},
		{"a tool's version", func(tree hashes, _ Register) { tree["versions"] = map[string]string{"z3": "5"} }, "go translator mutants planted"},
		{"only a tool's build", func(tree hashes, _ Register) { tree["builds"] = map[string]string{"z3": "5"} }, "go translator"},
		{"no evidence", func(_ hashes, r Register) { r.Claims[2].Evidence = nil }, "go translator mutants"},
		{"no run on record", func(_ hashes, r Register) { delete(r.Passed, "correspondence") }, "go translator correspondence"},
	} {
		t.Run(test.name, func(t *testing.T) {
			tree, r := proved(t)
			test.change(tree, r)
			due, err := r.Due(tree)
			if err != nil {
				t.Fatal(err)
			}
			var names []string
			for _, suite := range due {
				names = append(names, suite.Name)
			}
			if got := strings.Join(names, " "); got != test.want {
				t.Errorf("due: %s; want %s", got, test.want)
			}
		})
	}
}

func TestClaimIsNotRenewedUnlessAllItsSuitesRun(t *testing.T) {
	tree, r := proved(t)
	r.Claims[0].Checks = []string{"go", "lean"}
	renewed, err := r.Renewed(tree, check.Suites[:1], "2026-01-03")
	if err != nil {
		t.Fatal(err)
	}
	wantError(t, renewed.Check(tree)[0].Failure, "void: lean.go changed since it passed on 2026-01-02")
}

func TestOnlyTheSuitesThatPassedLeaveEvidence(t *testing.T) {
	tree, r := proved(t)
	tree["mutants"]["mutants.go"], tree["planted"]["planted.go"] = "2", "2"
	renewed, err := r.Renewed(tree, check.Suites, "2026-01-03")
	if err != nil {
		t.Fatal(err)
	}
	renewed.KeepUnproved(r, check.Suites[:len(check.Suites)-1])
	results := renewed.Check(tree)
	wantError(t, results[2].Failure, "<nil>")
	wantError(t, results[len(results)-1].Failure, "void: planted.go changed since it passed on 2026-01-02")
}
