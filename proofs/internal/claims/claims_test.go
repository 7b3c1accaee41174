package claims

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/proofs/internal/check"
)

// hashes is a tree that holds, for each check, the hashes of its sources. Its "versions" and "builds" are the tools'.
type hashes map[string]map[string]string

func (h hashes) Hashes(name string) (map[string]string, error) { return maps.Clone(h[name]), nil }

func (h hashes) Identify(tool check.Tool) (check.Identity, error) {
	return check.Identity{Version: h["versions"][tool.Name], SHA256: h["builds"][tool.Name]}, nil
}

var register = Register{Claims: []Claim{
	{ID: "sum", Status: boundedCheck, Checks: []string{"go/Sum"}},
	{ID: "mask", Status: boundedCheck, Checks: []string{"lean"}},
	{ID: "disk", Status: trusted},
}}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestChangedSourceVoidsItsClaimsAndNoOthersUntilTheyAreRenewed(t *testing.T) {
	for name, change := range map[string]func(map[string]string){
		"a.go": func(sources map[string]string) { sources["a.go"] = "edited" },
		"b.go": func(sources map[string]string) { delete(sources, "b.go") },
		"c.go": func(sources map[string]string) { sources["c.go"] = "added" },
	} {
		tree := hashes{"go/Sum": {"a.go": "1", "b.go": "2"}, "lean": {"m.lean": "3"}}
		wantError(t, register.Check(tree)[0].Failure, "it has never passed")
		renewed, _ := register.Renewed(tree, check.Suites, "2026-01-02")
		change(tree["go/Sum"])
		results := renewed.Check(tree)
		wantError(t, results[0].Failure, "void: "+name+" changed since it passed on 2026-01-02")
		wantError(t, results[1].Failure, "<nil>")
		renewed, _ = renewed.Renewed(tree, check.Suites, "2026-01-03")
		wantError(t, renewed.Check(tree)[0].Failure, "<nil>")
	}
}

func TestClaimsAndChecksAccountForEachOther(t *testing.T) {
	r := register
	r.Record("lean", []check.Result{{Check: "lean/Mask"}})
	r.Record("go", []check.Result{{Check: "go/Sum"}})
	wantError(t, r.Accounts(), "<nil>")
	r.Record("go", []check.Result{{Check: "go/Summary"}})
	wantError(t, r.Accounts(), "no claim names the check go/Summary")
	wantError(t, r.Accounts(), "claim sum names the check go/Sum, which did not run")
}

func TestStatusMustSuitTheChecks(t *testing.T) {
	for _, claim := range []string{`"status":"proved"`, `"status":"bounded_check"`, `"status":"trusted","checks":["go"]`} {
		path := filepath.Join(t.TempDir(), "claims.json")
		if err := os.WriteFile(path, []byte(`{"claims":[{"id":"x",`+claim+`}]}`), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Read(path)
		wantError(t, err, "claim x must be")
	}
}
