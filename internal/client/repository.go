package client

import (
	"cmp"
	"os"
	"path/filepath"
)

// repositoryOf is the top of the Git repository that holds dir, or else dir.
func repositoryOf(dir string) string { return cmp.Or(findUp(dir, isRepository), dir) }

func isRepository(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil
}

// findUp returns the nearest of dir and the folders above it that matches, or "".
func findUp(dir string, matches func(string) bool) string {
	for !matches(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	return dir
}
