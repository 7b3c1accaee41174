package check

import (
	"maps"
	"os"
	"testing"
)

// smallTree has the shape of a checkout, with a file or two of each kind.
func smallTree(t *testing.T) Tree {
	t.Helper()
	tree := Tree(t.TempDir())
	for path, text := range map[string]string{
		"go.mod":                                  "module example.com/m\n\ngo 1.26\n",
		"go.sum":                                  "",
		"internal/direct/a.go":                    "package direct\nimport _ \"example.com/m/internal/indirect\"\n",
		"internal/direct/a_test.go":               "package direct\n",
		"internal/indirect/a.go":                  "package indirect\nimport _ \"embed\"\n//go:embed table.txt\nvar table string\n",
		"internal/indirect/table.txt":             "",
		"internal/indirect/a_amd64.s":             "",
		"internal/indirect/a_arm64.s":             "",
		"internal/unused/a.go":                    "package unused\n",
		limitsDir + "/a.go":                       "package limits\n",
		correspondenceDir + "/doc.go":             "package correspondence\n",
		correspondenceDir + "/a_test.go":          "package correspondence\nimport _ \"example.com/m/internal/direct\"\n",
		committedDir + "/cuts.jsonl":              "",
		lawsDir + "/a.go":                         "",
		smtDir + "/a.go":                          "",
		"proofs/go.mod":                           "",
		"proofs/go.sum":                           "",
		"proofs/cmd/prove/main.go":                "",
		"proofs/internal/check/check.go":          "",
		"proofs/internal/check/correspondence.go": "",
		"proofs/internal/check/laws.go":           "",
		"proofs/internal/check/mutants.go":        "",
		"proofs/internal/check/plants.go":         "",
		"proofs/internal/check/sources.go":        "",
		"proofs/internal/check/protocols.go":      "",
		"proofs/internal/check/stops.go":          "",
		"internal/archive/a.go":                   "package archive\n",
		"internal/engine/cut.go":                  "package engine\n",
		"internal/session/erase/a.go":             "package erase\n",
		"proofs/spin/a.pml":                       "",
		commandDir + "/main.go":                   "package main\nimport _ \"example.com/m/internal/direct\"\n",
		commandDir + "/stops_test.go":             "package main\n",
		leanRunner:                                "",
		leanDir + "/lakefile.toml":                "",
		leanDir + "/lake-manifest.json":           "",
		leanDir + "/lean-toolchain":               "",
		modulePath("AllLaws"):                     "import Laws.A\n",
		modulePath("Laws.A"):                      "import Model.A\n",
		modulePath("Cases.Main"):                  "import Model.A\n",
		modulePath("Model.A"):                     "",
	} {
		write(t, tree, path, text)
	}
	return tree
}

// changes reports whether a new line in a file, or the file's creation, changes the hashes of a check.
func changes(t *testing.T, check, path string) bool {
	t.Helper()
	tree := smallTree(t)
	before, err := tree.Hashes(check)
	if err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(tree.path(path)) // a new file starts empty
	write(t, tree, path, string(text)+"\n")
	after, err := tree.Hashes(check)
	if err != nil {
		t.Fatal(err)
	}
	return !maps.Equal(before, after)
}

// A slow suite is left out on the strength of these hashes.
func TestHashesFollowWhatACheckDependsOn(t *testing.T) {
	for check, paths := range map[string][]string{
		"mutants": {limitsDir + "/a.go", limitsDir + "/new.go", lawsDir + "/a.go", smtDir + "/a.go", "proofs/go.mod", "proofs/cmd/prove/main.go"},
		"correspondence": {
			"internal/direct/a.go", "internal/indirect/a.go", "internal/indirect/table.txt",
			"internal/indirect/a_amd64.s", "internal/indirect/a_arm64.s", "go.mod", "go.sum",
			correspondenceDir + "/a_test.go", committedDir + "/cuts.jsonl", modulePath("Model.A"),
		},
		"lean/A":      {modulePath("Laws.A"), modulePath("Model.A"), leanDir + "/lean-toolchain", leanRunner},
		"lean/replay": {modulePath("AllLaws"), modulePath("Laws.New"), modulePath("Model.A")},
		"protocols":   {"proofs/spin/a.pml"},
		"stops":       {"proofs/spin/a.pml", commandDir + "/main.go", commandDir + "/stops_test.go", "internal/indirect/a.go"},
		"planted":     {"proofs/internal/check/plants.go", limitsDir + "/a.go", "internal/indirect/a.go", modulePath("Laws.A")},
	} {
		for _, path := range paths {
			if !changes(t, check, path) {
				t.Errorf("%s does not depend on %s", check, path)
			}
		}
	}
}

func TestHashesIgnoreWhatACheckDoesNotUse(t *testing.T) {
	for check, paths := range map[string][]string{
		"mutants":        {"internal/direct/a.go"},
		"correspondence": {"internal/unused/a.go", "internal/direct/a_test.go", modulePath("Laws.A")},
		"lean/A":         {modulePath("Model.New")},
	} {
		for _, path := range paths {
			if changes(t, check, path) {
				t.Errorf("%s depends on %s", check, path)
			}
		}
	}
}

func TestModuleMayImportNothingFromOutside(t *testing.T) {
	tree := smallTree(t)
	write(t, tree, modulePath("Laws.A"), "import Mathlib\n")
	_, err := tree.Hashes("lean/A")
	wantError(t, err, "may import only core Lean")
}
