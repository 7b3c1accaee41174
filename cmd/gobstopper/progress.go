package main

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/progress"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// showProgress shows what is going on, how far it has come and for how long, on a terminal, once it has taken half a second.
// The function that it returns clears the line.
func showProgress(cmd *cobra.Command, doing string) (done func()) {
	w := cmd.ErrOrStderr()
	if !isTerminal(w) {
		return func() {}
	}
	stop := make(chan struct{})
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		ticker := time.NewTicker(500 * time.Millisecond)
		start := time.Now()
		defer ticker.Stop()
		for {
			select {
			case <-stop:
				fmt.Fprint(w, "\r\x1b[K")
				return
			case <-ticker.C:
				fmt.Fprint(w, "\r\x1b[K", progressLine(doing, progress.Current(), time.Since(start)))
			}
		}
	}()
	return func() {
		close(stop)
		<-stopped
	}
}

// progressLine takes a count, or nil.
func progressLine(doing string, count *progress.Count, elapsed time.Duration) string {
	var far string
	switch {
	case count == nil:
	case count.Unit == progress.Bytes:
		far = fmt.Sprintf("%s of %s, ", humanize.Bytes(uint64(count.Done())), humanize.Bytes(uint64(count.Total)))
	default:
		far = fmt.Sprintf("%s of %s, ", humanize.Comma(count.Done()), termtext.Plural(int(count.Total), count.Unit))
	}
	return fmt.Sprintf("%s… %s%.1f s", termtext.Line(doing), far, elapsed.Seconds())
}
