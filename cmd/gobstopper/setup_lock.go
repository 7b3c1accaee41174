package main

import (
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/protocol"
	"github.com/spf13/cobra"
)

// lockSetup makes each `on` and `off` take its turn. One that removed a plugin while another wrote it would leave a part.
// Where the lock's file can't be made, the command goes on without it, since `off` must work on a full disk too.
func lockSetup(cmd *cobra.Command) (unlock func(), err error) {
	const pause, noticeAfter = 20 * time.Millisecond, 50
	protocol.Step("main.lockSetup")
	dir, err := archive.DefaultDir()
	if err != nil || os.MkdirAll(dir, 0o700) != nil {
		return func() {}, nil //nolint:nilerr // see above
	}
	lock := flock.New(filepath.Join(dir, "setup.lock"))
	for tries := 1; ; tries++ {
		locked, err := lock.TryLock()
		if locked || err != nil {
			return func() { _ = lock.Close() }, nil //nolint:nilerr // see above. The lock ends with the process in any case
		}
		protocol.Step(protocol.Waiting)
		if tries == noticeAfter {
			notice(cmd, "Waiting for another `gobstopper on` or `gobstopper off`, which may be suspended, to finish.")
		}
		select {
		case <-cmd.Context().Done():
			return nil, cmd.Context().Err()
		case <-time.After(pause):
		}
	}
}
