package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// files holds texts by their paths.
type files map[string]string

// module writes a small module with a library beside it, with some files added or replaced, and lists its builds.
func module(t *testing.T, changes files) (string, []build) {
	t.Helper()
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("there is no go command for this system")
	}
	all := files{
		releaseConfig:        "builds:\n  - main: .\n    goos: [linux, windows]\n    goarch: [amd64, arm64]\n",
		"go.mod":             "module example.com/m\ngo 1.26\nrequire example.com/lib v0.0.0\nreplace example.com/lib => ./lib\n",
		"go.sum":             "",
		".ci/release":        "",
		"packaging/generate": "",
		"a.go":               "package m\nimport \"example.com/lib\"\nfunc A() int { return lib.Everywhere() + b() }\n",
		"b_unix.go":          "//go:build unix\n\npackage m\nfunc b() int { return 1 }\n",
		"b_windows.go":       "package m\nfunc b() int { return 2 }\n",
		"lib/go.mod":         "module example.com/lib\ngo 1.26\n",
		"lib/lib.go":         "package lib\nfunc Everywhere() int { return 1 }\n",
		"lib/lib_linux.go":   "package lib\nfunc OnLinux() {}\n",
		"lib/lib_amd64.go":   "package lib\nfunc OnAMD64() {}\n",
		"lib/more/more.go":   "package more\n",
	}
	maps.Copy(all, changes)
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range all {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	builds, err := listBuilds(root)
	if err != nil {
		t.Fatal(err)
	}
	return root, builds
}

func TestTypeCheckFailsOnThePlatformsThatLackAFunction(t *testing.T) {
	for function, want := range map[string]string{
		"Everywhere": "",
		"OnLinux":    "windows/amd64 windows/arm64",
		"OnAMD64":    "linux/arm64 windows/arm64",
	} {
		_, builds := module(t, files{"c.go": "package m\nimport \"example.com/lib\"\nfunc C() { lib." + function + "() }\n"})
		var failed []string
		for _, b := range builds {
			err := b.typeCheck()
			if err == nil {
				continue
			}
			failed = append(failed, b.goos+"/"+b.goarch)
			if !strings.Contains(err.Error(), "undefined: lib."+function) {
				t.Errorf("%s: %v", function, err)
			}
		}
		if got := strings.Join(failed, " "); got != want {
			t.Errorf("%s fails on %q, want %q", function, got, want)
		}
	}
}

// The release for other platforms is left out on the strength of this listing.
func TestInputsChangeWithAllButPortableGo(t *testing.T) {
	inputs := func(changes files) string {
		listing, err := releaseInputs(module(t, changes))
		if err != nil {
			t.Fatal(err)
		}
		return listing
	}
	before := inputs(nil)
	for _, test := range []struct {
		path, text string
		changes    bool
	}{
		{"c.go", "package m\nfunc C() {}\n", false},
		{"c_windows_test.go", "package m\n", false},
		{"c.go", "package m\nimport _ \"example.com/lib/more\"\n", true},
		{"c.go", "//go:build !arm64\n\npackage m\n", true},
		{"b_unix.go", "//go:build unix\n\npackage m\nfunc b() int { return 3 }\n", true},
		{"b_windows.go", "package m\nfunc b() int { return 3 }\n", true},
		{"only/c_windows.go", "package only\n", true},
		{"c_arm64.s", "\n", true},
		{"c.s", "\n", true},
		{"go.sum", "\n", true},
		{releaseConfig, "goos: [linux, windows]\ngoarch: [amd64, arm64]\n", true},
		{".ci/release", "\n", true},
		{"packaging/generate", "\n", true},
	} {
		after := inputs(files{test.path: test.text})
		if changed := after != before; changed != test.changes {
			t.Errorf("%s as %q: changed is %t", test.path, test.text, changed)
		}
	}
}

func TestPlatformsInAnotherLayoutAreRefused(t *testing.T) {
	_, err := configList([]byte("goos:\n  - linux\n"), "goos")
	if !strings.Contains(fmt.Sprint(err), "has 0 lines") {
		t.Errorf("got %v", err)
	}
}
