package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/session/erase"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// hookTimeout is the longest that a client waits for the hook. What was stored by then is not stored again next time.
const hookTimeout = 8 * time.Second

// isHookCall reports whether a command line that led to cmd was meant as `archive add --hook`. That must exit with 0 whatever
// is wrong, since a status of 2 stops the client's compaction. It looks at the words, because they may not parse.
func isHookCall(cmd *cobra.Command, args []string) bool {
	switch cmd.CommandPath() {
	case "gobstopper archive add":
	case "gobstopper archive", "gobstopper": // a misplaced flag or a typo hid the rest of the name
	default:
		return false
	}
	hook := false
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if name, value, _ := strings.Cut(arg, "="); name == "--hook" || name == "-hook" {
			on, err := strconv.ParseBool(value)
			hook = on || err != nil
		}
	}
	return hook
}

// addFromHook prints nothing on standard output, since a client acts on a hook's output.
func (a *app) addFromHook(cmd *cobra.Command) error {
	ctx, cancel := context.WithTimeoutCause(cmd.Context(), hookTimeout, fmt.Errorf("gave up after %v", hookTimeout))
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- a.addNamedByHook(ctx, cmd) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (a *app) addNamedByHook(ctx context.Context, cmd *cobra.Command) error {
	name, err := session.NamedByHook(cmd.InOrStdin())
	if err != nil {
		return err
	}
	s, err := a.open(cmd, name, transcript.Options{})
	if err != nil {
		return err
	}
	defer s.Close()
	return withArchive(ctx, openArchive, func(store *archive.Archive) error {
		if err := erase.ArchiveUnasked(ctx, store, s); err != nil {
			return fmt.Errorf("%s: %w", s.Path, err)
		}
		return nil
	})
}
