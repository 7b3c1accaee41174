package check

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	leanDir    = "proofs/lean"
	lawModules = leanDir + "/Laws/*.lean"
	leanRunner = "proofs/internal/check/lean.go"
)

// The arguments of leanchecker. A fresh replay starts from an empty environment, so it checks Lean's own library too.
var (
	freshReplay = []string{"--fresh", "AllLaws"}
	quickReplay = []string{"Model", "Laws"}
)

var (
	importPattern  = regexp.MustCompile(`(?m)^import (\S+)`)
	theoremPattern = regexp.MustCompile(`(?ms)^theorem (\S+)(.*?):=`)
	// A hypothesis is an argument whose name begins with h, or the left of an arrow.
	hypothesisPattern = regexp.MustCompile(`\(h\w* :|→`)
)

func modulePath(module string) string {
	return leanDir + "/" + strings.ReplaceAll(module, ".", "/") + ".lean"
}

// moduleSources returns the files that a module is built from. Importing one from outside the project is an error.
func (t Tree) moduleSources(module string) ([]string, error) {
	text, err := os.ReadFile(t.path(modulePath(module)))
	if err != nil {
		return nil, err
	}
	sources := []string{modulePath(module), leanDir + "/lakefile.toml", leanDir + "/lake-manifest.json", leanDir + "/lean-toolchain"}
	for _, imported := range importPattern.FindAllStringSubmatch(string(text), -1) {
		more, err := t.moduleSources(imported[1])
		if err != nil {
			return nil, fmt.Errorf("%s may import only core Lean and this project: %w", module, err)
		}
		sources = append(sources, more...)
	}
	slices.Sort(sources)
	return slices.Compact(sources), nil
}

func theoremSources(t Tree, check string) ([]string, error) {
	if check == "replay" {
		return t.allTheoremSources()
	}
	sources, err := t.moduleSources("Laws." + check)
	return append(sources, leanRunner), err
}

// allTheoremSources has a pattern for the modules of laws, so that a new one counts before AllLaws imports it.
func (t Tree) allTheoremSources() ([]string, error) {
	sources, err := t.moduleSources("AllLaws")
	return append(sources, lawModules, leanRunner), err
}

// theorems builds each module of laws, and then has a second kernel replay them all.
func (t Tree) theorems(replay []string) ([]Result, error) {
	if err := t.leanIsPinned(); err != nil {
		return nil, err
	}
	replayed, err := t.moduleSources("AllLaws")
	if err != nil {
		return nil, err
	}
	files, err := t.read(lawModules)
	if err != nil {
		return nil, err
	}
	_, whole := t.command(leanDir, "lake", "build", "--quiet", "AllLaws")
	var results []Result
	for _, f := range files {
		name := strings.TrimSuffix(filepath.Base(f.path), ".lean")
		if !slices.Contains(replayed, modulePath("Laws."+name)) {
			return nil, fmt.Errorf("AllLaws.lean does not import Laws.%s", name)
		}
		count, failure := audit(string(f.text))
		if whole != nil && failure == nil {
			_, failure = t.command(leanDir, "lake", "build", "--quiet", "Laws."+name)
		}
		if count > 0 || failure != nil {
			results = append(results, Result{Check: "lean/" + name, Failure: failure, Note: fmt.Sprintf("%d theorems", count)})
		}
	}
	if len(failed(results)) > 0 {
		return results, nil
	}
	if whole != nil {
		return nil, whole
	}
	_, err = t.command(leanDir, "lake", append([]string{"env", "leanchecker"}, replay...)...)
	return append(results, Result{Check: "lean/replay", Failure: err}), nil
}

func (t Tree) leanIsPinned() error {
	toolchain, err := os.ReadFile(t.path(leanDir + "/lean-toolchain"))
	if err != nil {
		return err
	}
	_, pinned, _ := strings.Cut(strings.TrimSpace(string(toolchain)), ":v")
	found, err := t.Identify(lean)
	if err == nil && !strings.Contains(found.Version, "version "+pinned+",") {
		return fmt.Errorf("the proofs need Lean %s, not %s; %s", pinned, found.Version, installLean)
	}
	return err
}

// audit counts a module's public theorems. Each must have its axioms pinned to
// propext and Quot.sound at most and, if it has hypotheses, an example that meets them.
func audit(module string) (int, error) {
	const allowed = `(does not depend on any axioms|depends on axioms: \[(propext|Quot\.sound|propext, Quot\.sound)\])`
	theorems := theoremPattern.FindAllStringSubmatch(module, -1)
	var faults []error
	for _, theorem := range theorems {
		name := theorem[1]
		quoted := regexp.QuoteMeta(name)
		pin := regexp.MustCompile(`(?m)^/-- info: '` + quoted + `' ` + allowed + ` -/\n#guard_msgs in #print axioms ` + quoted + `$`)
		if !pin.MatchString(module) {
			faults = append(faults, fmt.Errorf("%s is not pinned to the axioms propext and Quot.sound by #guard_msgs", name))
		}
		if hypothesisPattern.MatchString(theorem[2]) && !strings.Contains(module, "\nexample := "+name+" ") {
			faults = append(faults, fmt.Errorf("%s has hypotheses, and no `example := %[1]s ...` that meets them", name))
		}
	}
	return len(theorems), errors.Join(faults...)
}
