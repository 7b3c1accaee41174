package main

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gobstopper/gobstopper/internal/fileio"
)

// writePage makes the file of --html from what write gives. It never replaces a file, and leaves none if it fails.
func writePage(path string, write func(io.Writer) error) error {
	draft, err := fileio.NewDraft(path)
	if err != nil {
		return err
	}
	defer draft.Discard()
	buffered := bufio.NewWriter(draft)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return draft.Commit()
}

// underHome writes the user's home as ~, since a page may be sent to others.
func underHome(path string) string {
	home, err := os.UserHomeDir()
	if rest, inside := strings.CutPrefix(path, home+string(filepath.Separator)); err == nil && inside {
		return filepath.Join("~", rest)
	}
	return path
}
