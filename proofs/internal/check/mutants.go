package check

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/proofs/internal/smt"
)

// equivalent holds the changed lines, by function, that give the same results as the lines they came from.
var equivalent = []string{
	// The general formula also gives 1 for no bytes and for one.
	"Estimate: if bytes < 0 {",
	"Estimate: if bytes <= (0 + 1) {",
	"Estimate: if bytes <= (0 - 1) {",
	// Any position between the two ends will do.
	"Find: middle := low + (high-low)/(2 + 1)",
	// One item fits as well as none.
	"Add: case !PlanFits(t.Edits+1, (0 + 1)):",
	// From -1 as from 0, the difference is 0.
	"Sub: a, b = max(a, (0 - 1)), max(b, 0)",
}

// offByOne gives each comparison its neighbour.
var offByOne = map[token.Token]token.Token{
	token.LSS: token.LEQ, token.LEQ: token.LSS, token.GTR: token.GEQ, token.GEQ: token.GTR, token.EQL: token.NEQ, token.NEQ: token.EQL,
}

// mutant is a file of internal/limits with one change.
type mutant struct {
	file
	at token.Position
	// line is the changed line, after the name of the function that it is in.
	line string
}

// mutate moves every number and every named constant's value by one, each way, and changes every comparison.
func mutate(f file) ([]mutant, error) {
	positions := token.NewFileSet()
	syntax, err := parser.ParseFile(positions, f.path, f.text, 0)
	if err != nil {
		return nil, err
	}
	var mutants []mutant
	var within string
	replace := func(from, to token.Pos, by string) {
		at := positions.Position(from)
		text := slices.Concat(f.text[:at.Offset], []byte(by), f.text[positions.Position(to).Offset:])
		line := strings.Split(string(text), "\n")[at.Line-1]
		mutants = append(mutants, mutant{file{f.path, text}, at, within + strings.Join(strings.Fields(line), " ")})
	}
	nudge := func(e ast.Expr) {
		old := f.text[positions.Position(e.Pos()).Offset:positions.Position(e.End()).Offset]
		replace(e.Pos(), e.End(), fmt.Sprintf("(%s + 1)", old))
		replace(e.Pos(), e.End(), fmt.Sprintf("(%s - 1)", old))
	}
	for node := range ast.Preorder(syntax) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			within = node.Name.Name + ": "
		case *ast.GenDecl:
			within = ""
		case *ast.BasicLit:
			nudge(node)
		case *ast.ValueSpec:
			for _, value := range node.Values {
				if _, computed := value.(*ast.BinaryExpr); computed {
					nudge(value)
				}
			}
		case *ast.BinaryExpr:
			if other, ok := offByOne[node.Op]; ok {
				replace(node.OpPos, node.OpPos+token.Pos(len(node.Op.String())), other.String())
			}
		}
	}
	return mutants, nil
}

// outcomes remembers what became of each formula, since a mutant leaves most laws as they were.
type outcomes map[string]error

// breaksALaw returns the first failure of a law, or nil, with the files of the overlay in place.
func (known outcomes) breaksALaw(t Tree, overlay map[string][]byte) (*smt.Failure, error) {
	pkg, err := smt.Load(t.path(lawsDir), overlay)
	if err != nil {
		return nil, err
	}
	laws, err := translateLaws(pkg)
	if err != nil {
		return nil, err
	}
	for _, l := range laws {
		if _, seen := known[l.Formula()]; !seen {
			known[l.Formula()] = l.Prove()
		}
		err := known[l.Formula()]
		if failure, ok := errors.AsType[*smt.Failure](err); ok {
			return failure, nil
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func mutantSources(t Tree, _ string) ([]string, error) {
	sources, err := lawSources(t, "")
	return append(sources, "proofs/internal/check/mutants.go"), err
}

// mutants shows that an off-by-one anywhere in internal/limits fails the laws.
func (t Tree) mutants() ([]Result, error) {
	known := outcomes{}
	failure, err := known.breaksALaw(t, nil)
	if err != nil {
		return nil, err
	}
	if failure != nil {
		return nil, fmt.Errorf("a law fails with nothing changed: %w", failure)
	}
	files, err := t.read(limitsDir)
	if err != nil {
		return nil, err
	}
	var mutants []mutant
	for _, f := range files {
		more, err := mutate(f)
		if err != nil {
			return nil, err
		}
		mutants = append(mutants, more...)
	}
	var caught, refused, same int
	var missed []error
	for _, m := range mutants {
		failure, err := known.breaksALaw(t, map[string][]byte{m.path: m.text})
		switch {
		case errors.Is(err, smt.ErrDoesNotCompile):
			refused++
		case err != nil:
			return nil, fmt.Errorf("%v: with `%s`: %w", m.at, m.line, err)
		case failure != nil:
			caught++
		case slices.Contains(equivalent, m.line):
			same++
		default:
			missed = append(missed, fmt.Errorf("%v: no law notices `%s`; add one, or list the line as equivalent in mutants.go", m.at, m.line))
		}
	}
	note := fmt.Sprintf("of %d changes, %d break a law, %d do not compile and %d mean the same", len(mutants), caught, refused, same)
	return []Result{{Check: "mutants", Failure: errors.Join(missed...), Note: note}}, nil
}
