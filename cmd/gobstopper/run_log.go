package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
)

// openRunLog opens the log that was asked for, or else the usual one, which the client can do without.
func openRunLog(cmd *cobra.Command, path string) (*os.File, error) {
	const mode = os.O_WRONLY | os.O_APPEND | os.O_CREATE
	if path != "" {
		return os.OpenFile(path, mode, 0o600)
	}
	path, err := usualRunLog()
	if err == nil {
		var file *os.File
		file, err = os.OpenFile(path, mode, 0o600)
		if err == nil {
			return file, nil
		}
	}
	notice(cmd, "warning: this run has no log: %v", err)
	return os.OpenFile(os.DevNull, os.O_WRONLY, 0)
}

// usualRunLog returns the path of the log that all runs share, having set a large one aside.
func usualRunLog() (string, error) {
	const large = 8 << 20
	dir, err := archive.DefaultDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "run.log")
	if info, err := os.Stat(path); err == nil && info.Size() > large {
		_ = os.Rename(path, path+".1") // another run has it open, or was first
	}
	return path, os.MkdirAll(dir, 0o700)
}

// runLogPrefix tells this process's lines from those of the others that share the log.
func runLogPrefix() string { return fmt.Sprintf("[%d] ", os.Getpid()) }

// logToRunLog is for a command that nobody watches.
func logToRunLog(cmd *cobra.Command, format string, args ...any) {
	if file, err := openRunLog(cmd, ""); err == nil {
		log.New(safeWriter{file}, runLogPrefix(), log.LstdFlags).Printf(format, args...)
		_ = file.Close() // it is not buffered
	}
}
