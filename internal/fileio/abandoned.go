package fileio

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/gobstopper/gobstopper/internal/process"
)

// A process that is killed can't remove its draft. So a draft's name has its process's id, and the next draft in the
// same folder clears away those whose process is gone.

func draftNames() string { return fmt.Sprintf(".gobstopper-%d-*.tmp", os.Getpid()) }

// draftName also matches a name without an id, as earlier versions gave.
var draftName = regexp.MustCompile(`^\.gobstopper-(?:(\d+)-)?\d+\.tmp$`)

// IsDraft reports whether a file has the name of a draft, such as one that a killed process has left.
func IsDraft(name string) bool { return draftName.MatchString(name) }

// removeAbandoned does what it can. If it takes a draft of another machine's for abandoned, that one's writer fails, and loses nothing.
func removeAbandoned(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if IsDraft(entry.Name()) && isAbandoned(entry) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// isAbandoned also goes by a draft's age, since its id may have passed to another process.
func isAbandoned(draft os.DirEntry) bool {
	const longestPause = 24 * time.Hour
	pid, err := strconv.Atoi(draftName.FindStringSubmatch(draft.Name())[1])
	if err == nil && !process.IsRunning(pid) {
		return true
	}
	info, err := draft.Info()
	return err == nil && time.Since(info.ModTime()) > longestPause
}
