//go:build !unix

package session

import (
	"io/fs"
	"time"
)

// changeTime is when a file was last changed, as far as the system tells.
func changeTime(_ string, info fs.FileInfo) (time.Time, error) { return info.ModTime(), nil }
