package style

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const root = "../../.."

// hiddenEffects returns the places where an if or a switch does something besides declaring names for its own test.
// A call that is assigned to err and tested at once is no such place.
func hiddenEffects(file *ast.File) []token.Pos {
	var found []token.Pos
	for node := range ast.Preorder(file) {
		switch s := node.(type) {
		case *ast.IfStmt:
			if !declaresOnly(s.Init) && !checksOwnError(s) {
				found = append(found, s.Pos())
			}
		case *ast.SwitchStmt:
			if !declaresOnly(s.Init) {
				found = append(found, s.Pos())
			}
		}
	}
	return found
}

func declaresOnly(init ast.Stmt) bool {
	assignment, assigns := init.(*ast.AssignStmt)
	return init == nil || assigns && assignment.Tok == token.DEFINE
}

func checksOwnError(s *ast.IfStmt) bool {
	assignment, assigns := s.Init.(*ast.AssignStmt)
	if !assigns || len(assignment.Rhs) != 1 {
		return false
	}
	last := assignment.Lhs[len(assignment.Lhs)-1]
	return types.ExprString(last) == "err" && types.ExprString(s.Cond) == "err != nil"
}

func TestHiddenEffectsAreFound(t *testing.T) {
	for statement, want := range map[string]int{
		"if body.Close(); err != nil {}": 1,
		"if n++; n > 3 {}":               1,
		"if a = a || b; !a {}":           1,
		"switch seen[x] = true; {}":      1,
		"if n := f(); n > 3 {}":          0,
		"if x, err = f(); err != nil {}": 0,
	} {
		file, err := parser.ParseFile(token.NewFileSet(), "", "package p; func _() {"+statement+"}", 0)
		if err != nil {
			t.Fatal(err)
		}
		if got := len(hiddenEffects(file)); got != want {
			t.Errorf("%s: %d found, want %d", statement, got, want)
		}
	}
}

func TestNoConditionHidesASideEffect(t *testing.T) {
	files := token.NewFileSet()
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == "testdata" || entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if filepath.Ext(path) != ".go" {
			return nil
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, pos := range hiddenEffects(file) {
			t.Errorf("%v: make what comes before the condition a statement of its own", files.Position(pos))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// The linter lets a folder that no rule names import anything.
func TestEachInternalFolderHasAListOfImports(t *testing.T) {
	settings, err := os.ReadFile(filepath.Join(root, ".golangci.yml"))
	if err != nil {
		t.Fatal(err)
	}
	folders, err := os.ReadDir(filepath.Join(root, "internal"))
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		if folder.IsDir() && !strings.Contains(string(settings), `files: ["**/internal/`+folder.Name()+`/**"`) {
			t.Errorf(".golangci.yml has no depguard rule for internal/%s", folder.Name())
		}
	}
}
