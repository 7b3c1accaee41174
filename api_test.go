package gobstopper_test

import (
	"bytes"
	"flag"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/gobstopper/gobstopper"

var update = flag.Bool("update", false, "write api.txt afresh")

// exported lists a package's exported declarations, without comments or bodies, in an order that moving them does not change.
func exported(dir string) string {
	var declarations []string
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*.go"))) {
		file := must(parser.ParseFile(token.NewFileSet(), path, nil, 0))
		if strings.HasSuffix(path, "_test.go") || !ast.FileExports(file) {
			continue
		}
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok {
				function.Body = nil
				if function.Recv != nil && !ast.IsExported(strings.TrimPrefix(source(function.Recv.List[0].Type), "*")) {
					continue
				}
			}
			declarations = append(declarations, source(declaration))
		}
	}
	slices.Sort(declarations)
	return fmt.Sprintf("package %s\n\n%s\n", filepath.ToSlash(filepath.Join(module, dir)), strings.Join(declarations, "\n"))
}

func source(node ast.Node) string {
	ast.Inspect(node, func(n ast.Node) bool {
		if structure, ok := n.(*ast.StructType); ok {
			structure.Incomplete = false // fields that are not exported are no part of the listing
		}
		return true
	})
	var text strings.Builder
	check(format.Node(&text, token.NewFileSet(), node))
	return text.String()
}

func TestExportedAPIIsTheCommittedListing(t *testing.T) {
	got := exported(".") + "\n" + exported("archive")
	if *update {
		check(os.WriteFile("api.txt", []byte(got), 0o644))
	}
	if got != readText("api.txt") {
		t.Errorf("the exported API is not that of api.txt. If the change is meant, run: go test . -run ExportedAPI -update\n\n%s", got)
	}
}

func readText(path string) string {
	return strings.ReplaceAll(string(must(os.ReadFile(path))), "\r\n", "\n")
}

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("there is no go command for this system")
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = dir
	cmd.Stderr = &stderr
	cmd.Env = append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(out)
}

func TestOnlyTheArchivePackageLinksSQLite(t *testing.T) {
	for pkg, want := range map[string]bool{".": false, "./archive": true} {
		if got := strings.Contains(goCommand(t, ".", "list", "-deps", pkg), "sqlite"); got != want {
			t.Errorf("%s links SQLite: %v, want %v", pkg, got, want)
		}
	}
}

func TestTheManualsProgramsWorkInAnotherModule(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds two programs")
	}
	programs := regexp.MustCompile("(?s)```go\n(package main\n.*?)```.*?```text\n(.*?)```").FindAllStringSubmatch(readText("docs/library.md"), -1)
	if len(programs) != 2 {
		t.Fatalf("the manual has %d programs with their output, want 2", len(programs))
	}
	// The requirements are copied in place of `go mod tidy`, which would need the network.
	dir := t.TempDir()
	check(os.WriteFile(filepath.Join(dir, "go.mod"), must(os.ReadFile("go.mod")), 0o600))
	check(os.WriteFile(filepath.Join(dir, "go.sum"), must(os.ReadFile("go.sum")), 0o600))
	goCommand(t, dir, "mod", "edit", "-module", "example.com/host", "-require", module+"@v0.0.0", "-replace", module+"="+must(os.Getwd()))
	session := writeSession(t.TempDir())
	varying := regexp.MustCompile(`[0-9a-f-]{36}|\d{5,} -> \d+`)
	for n, program := range programs {
		check(os.WriteFile(filepath.Join(dir, "main.go"), []byte(program[1]), 0o600))
		got := goCommand(t, dir, "run", ".", session)
		if varying.ReplaceAllString(got, "") != varying.ReplaceAllString(program[2], "") {
			t.Errorf("program %d printed\n%s\nand the manual says\n%s", n+1, got, program[2])
		}
	}
}
