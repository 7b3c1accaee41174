package check

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// runnerSources are what every check depends on: the code that runs it and reads its result.
var runnerSources = []string{"proofs/cmd/prove", "proofs/internal/check/check.go", "proofs/internal/check/sources.go"}

// Hashes returns the hash of each source of a check, by its path in the tree.
// A source is a file, or a directory that stands for its Go files less the tests.
func (t Tree) Hashes(check string) (map[string]string, error) {
	suite, err := SuiteOf(check)
	if err != nil {
		return nil, err
	}
	_, rest, _ := strings.Cut(check, "/")
	sources, err := suite.sources(t, rest)
	if err != nil {
		return nil, err
	}
	hashes := map[string]string{}
	for _, source := range slices.Concat(sources, runnerSources) {
		files, err := t.read(source)
		if err != nil {
			return nil, err
		}
		var listing []byte
		for _, f := range files {
			listing = fmt.Appendf(listing, "%s  %s\n", digest(f.text), filepath.Base(f.path))
		}
		hashes[source] = digest(listing)
	}
	return hashes, nil
}

type file struct {
	path string
	text []byte
}

// read returns the files of a source, by name. The name of a file may be a pattern.
func (t Tree) read(source string) ([]file, error) {
	dir, pattern := filepath.Split(t.path(source))
	info, err := os.Stat(t.path(source))
	isPackage := err == nil && info.IsDir()
	if isPackage {
		dir = t.path(source)
		pattern = "*.go"
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool {
		matches, _ := filepath.Match(pattern, e.Name()) // a bad pattern matches nothing, which is reported below
		return !matches || isPackage && strings.HasSuffix(e.Name(), "_test.go")
	})
	if len(entries) == 0 {
		return nil, fmt.Errorf("there is no source %s", source)
	}
	files := make([]file, len(entries))
	for i, entry := range entries {
		files[i].path = filepath.Join(dir, entry.Name())
		files[i].text, err = os.ReadFile(files[i].path)
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
