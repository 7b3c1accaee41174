package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// releaseFiles decide how a release is built, packaged and tested.
var releaseFiles = []string{"go.mod", "go.sum", releaseConfig, ".ci/release", "packaging/generate"}

// releaseInputs has a line for the version of Go, one for the libraries' packages, and one for each file that a
// release depends on beyond portable Go. While those stay the same, code with the right types builds everywhere.
func releaseInputs(root string, builds []build) (string, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return "", err
	}
	paths := platformFiles(builds)
	for _, name := range releaseFiles {
		paths = append(paths, filepath.Join(root, name))
	}
	var lines []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		name, err := filepath.Rel(root, path)
		if err != nil {
			return "", err
		}
		lines = append(lines, fmt.Sprintf("%s %x\n", filepath.ToSlash(name), sha256.Sum256(text)))
	}
	slices.Sort(lines)
	libraries := strings.Join(libraryPackages(builds), "\n")
	return fmt.Sprintf("%s\nlibraries %x\n%s", runtime.Version(), sha256.Sum256([]byte(libraries)), strings.Join(lines, "")), nil
}

// platformFiles are the module's source files that are not Go, or that some platform leaves out. Tests don't count.
func platformFiles(builds []build) []string {
	platforms := map[string]int{} // how many compile each file as Go
	for _, b := range builds {
		for _, pkg := range b.packages {
			if pkg.DepOnly {
				continue
			}
			for _, name := range pkg.GoFiles {
				platforms[filepath.Join(pkg.Dir, name)]++
			}
			for _, name := range slices.Concat(pkg.SFiles, pkg.HFiles, pkg.SysoFiles) {
				platforms[filepath.Join(pkg.Dir, name)] = 0
			}
		}
	}
	maps.DeleteFunc(platforms, func(_ string, count int) bool { return count == len(builds) })
	return slices.Collect(maps.Keys(platforms))
}

// libraryPackages are the packages of other modules that each platform compiles.
// One that is new to a platform has never been compiled for it, though go.mod may be as it was.
func libraryPackages(builds []build) []string {
	var names []string
	for _, b := range builds {
		for _, pkg := range b.packages {
			if pkg.DepOnly && !pkg.Standard {
				names = append(names, b.goos+"/"+b.goarch+" "+pkg.ImportPath)
			}
		}
	}
	slices.Sort(names)
	return names
}
