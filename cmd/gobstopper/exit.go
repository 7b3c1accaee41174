package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

// The exit statuses of a command that did not succeed.
const (
	statusFailed = 1
	statusUsage  = 2
)

// usageError is wrong usage or a wrong setting.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// exitStatus ends the program with this status and prints nothing more.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// reportError tells the user why a command failed, and returns the exit status for that.
func reportError(cmd *cobra.Command, err error) int {
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	notice(cmd, "gobstopper: %v", err)
	if errors.As(err, new(usageError)) {
		return statusUsage
	}
	return statusFailed
}
