package check

import (
	"errors"
	"fmt"
	"go/token"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/ssa/ssautil"

	"github.com/gobstopper/gobstopper/proofs/internal/smt"
)

const (
	limitsDir = "internal/limits"
	lawsDir   = "proofs/laws"
	smtDir    = "proofs/internal/smt"
)

func lawSources(Tree, string) ([]string, error) {
	return []string{limitsDir, lawsDir, smtDir, "proofs/go.mod", "proofs/go.sum", "proofs/internal/check/laws.go"}, nil
}

type law struct {
	name string
	*smt.Problem
}

// translateLaws returns every exported function of the package of laws, by name.
func translateLaws(pkg *ssa.Package) ([]law, error) {
	var laws []law
	for _, name := range slices.Sorted(maps.Keys(pkg.Members)) {
		if fn := pkg.Func(name); fn != nil && token.IsExported(name) {
			problem, err := smt.Translate(fn)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			laws = append(laws, law{name, problem})
		}
	}
	return laws, nil
}

func (t Tree) laws() ([]Result, error) {
	pkg, err := smt.Load(t.path(lawsDir), nil)
	if err != nil {
		return nil, err
	}
	laws, err := translateLaws(pkg)
	if err != nil {
		return nil, err
	}
	var results []Result
	for _, l := range laws {
		results = append(results, Result{Check: "go/" + l.name, Failure: l.Prove()})
	}
	return append(results, Result{Check: "go/coverage", Failure: covered(pkg.Prog, laws)}), nil
}

// covered requires that no function of internal/limits is outside every law.
func covered(program *ssa.Program, laws []law) error {
	var missed []error
	for fn := range ssautil.AllFunctions(program) {
		shipped := fn.Synthetic == "" && fn.Pkg != nil && strings.HasSuffix(fn.Pkg.Pkg.Path(), limitsDir)
		if shipped && !slices.ContainsFunc(laws, func(l law) bool { return l.Entered(fn) }) {
			missed = append(missed, fmt.Errorf("no law calls %v; add one to %s", fn, lawsDir))
		}
	}
	return errors.Join(missed...)
}

func translatorSources(Tree, string) ([]string, error) {
	return []string{smtDir, smtDir + "/*_test.go", smtDir + "/testdata/samples", "proofs/go.mod", "proofs/go.sum"}, nil
}

// translator runs the tests of the proofs' own code.
func (t Tree) translator() ([]Result, error) {
	_, err := t.command("proofs", "go", "test", "-count=1", "./...")
	return []Result{{Check: "translator", Failure: err}}, nil
}
