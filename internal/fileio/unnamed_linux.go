package fileio

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// createUnnamed returns a new file in dir that has no name, or nil where the file system or a missing /proc forbids that.
func createUnnamed(dir string) *os.File {
	file, err := os.OpenFile(dir, os.O_RDWR|unix.O_TMPFILE, 0o600)
	if err != nil {
		return nil
	}
	if _, err := os.Stat(procPath(file)); err != nil {
		_ = file.Close() // nothing was written
		return nil
	}
	return file
}

// linkUnnamed fails if the name is taken.
func linkUnnamed(file *os.File, path string) error {
	if err := unix.Linkat(unix.AT_FDCWD, procPath(file), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW); err != nil {
		return fmt.Errorf("can't write %s: %w", path, err)
	}
	return nil
}

func procPath(file *os.File) string { return fmt.Sprintf("/proc/self/fd/%d", file.Fd()) }
