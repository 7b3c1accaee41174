//go:build !linux

package fileio

import (
	"errors"
	"os"
)

// createUnnamed returns nil: only Linux can name a file after it has been written.
func createUnnamed(string) *os.File { return nil }

func linkUnnamed(*os.File, string) error { return errors.ErrUnsupported }
