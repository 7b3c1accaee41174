package check

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func write(t *testing.T, tree Tree, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(tree.path(path)), 0o700), file{tree.path(path), []byte(text)}.write()); err != nil {
		t.Fatal(err)
	}
}

func TestMissingToolFailsAndSaysHowToInstallIt(t *testing.T) {
	bin := Tree(t.TempDir())
	if err := os.WriteFile(bin.path("go"), nil, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", string(bin))
	for _, suite := range Suites {
		_, err := suite.Run(bin)
		switch suite.Name {
		case "lean", "correspondence":
			wantError(t, err, "lean4=4.33.0")
		case "protocols":
			wantError(t, err, "apt-get install spin")
		case "stops": // it needs Go alone
		default:
			wantError(t, err, "apt-get install z3")
		}
	}
}

func TestAudit(t *testing.T) {
	const (
		theorem = "theorem t (h : a = b) : b = a := h.symm\n"
		example = "example := t rfl\n"
		pin     = "/-- info: 't' depends on axioms: [%s] -/\n#guard_msgs in #print axioms t\n"
	)
	for module, want := range map[string]string{
		theorem + example + fmt.Sprintf(pin, "propext"):                   "<nil>",
		theorem + example + fmt.Sprintf(pin, "propext, Classical.choice"): "t is not pinned",
		theorem + example:                     "t is not pinned",
		theorem + fmt.Sprintf(pin, "propext"): "t has hypotheses",
	} {
		_, err := audit(module)
		wantError(t, err, want)
	}
}

func TestPlantMustFailItsCheckAndNoOther(t *testing.T) {
	p := plant{fails: "go/Sum", says: "wraps"}
	named := Result{Check: "go/Sum", Failure: errors.New("it wraps")}
	wantError(t, p.judge([]Result{named}), "<nil>")
	wantError(t, p.judge(nil), "no check noticed it")
	wantError(t, p.judge([]Result{named, {Check: "go/Summary", Failure: named.Failure}}), "and fails go/Summary")
	wantError(t, p.judge([]Result{{Check: "go/Sum", Failure: errors.New("timeout")}}), `without saying "wraps"`)
}

func TestPlantThatNoLongerMatchesSaysSo(t *testing.T) {
	tree := Tree(t.TempDir())
	write(t, tree, "pkg/a.go", "a < b; a < b")
	wantError(t, tree.try(plant{name: "p", source: "pkg", old: "a <= b"}), "the plant p no longer fits: `a <= b` matches 0 times in pkg")
	wantError(t, tree.try(plant{name: "p", source: "pkg", old: "a < b"}), "matches 2 times")
}

// A full run reaches the plants last; this tells of a stale one at its start.
func TestEveryPlantFitsTheCode(t *testing.T) {
	for _, p := range plants {
		_, _, err := Tree("../../..").site(p)
		wantError(t, err, "<nil>")
	}
}

func TestSkippedOrUnfinishedFormatFails(t *testing.T) {
	results := subtests([]byte(`{"Action":"pass","Test":"T/a"}
{"Action":"skip","Test":"T/b"}
{"Action":"run","Test":"T/c"}
`), "correspondence/", "")
	if bad := failed(results); len(results) != 3 || len(bad) != 2 || bad[0].Check != "correspondence/b" {
		t.Errorf("got %v", results)
	}
}

// The plants run in a copy in the temporary folder, which may lie under a .git that git refuses.
func TestSourcesAreListedUnderABrokenRepository(t *testing.T) {
	t.Setenv("GOFLAGS", "-buildvcs=auto")
	outer := Tree(t.TempDir())
	write(t, outer, ".git/stray", "")
	tree := Tree(outer.path("copy"))
	write(t, tree, "go.mod", "module example.com/copy\n")
	write(t, tree, correspondenceDir+"/a_test.go", "package correspondence\n")
	write(t, tree, leanDir+"/Cases/Main.lean", "")
	sources, err := correspondenceSources(tree, "")
	if err != nil || !slices.Contains(sources, correspondenceDir) {
		t.Errorf("got %q, %v", sources, err)
	}
}
