//go:build unix

package session

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// changeTime is when a file was last changed in any way. Unlike its time of modification, no program can set it back.
func changeTime(path string, _ fs.FileInfo) (time.Time, error) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return time.Unix(stat.Ctim.Unix()), err
}
