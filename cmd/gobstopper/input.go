package main

import (
	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/fileio"
)

// readInput reads the text in a file, or on standard input for "-", and says what to call it.
func readInput(cmd *cobra.Command, path string, limit int64) (data []byte, name string, err error) {
	if path != "-" {
		data, err = fileio.ReadTextFile(path, limit)
		return data, path, err
	}
	name = "standard input"
	// An interrupt is caught, so a read from a terminal would otherwise outlast it.
	type read struct {
		data []byte
		err  error
	}
	done := make(chan read, 1)
	go func() {
		data, err := fileio.ReadText(cmd.InOrStdin(), name, limit)
		done <- read{data, err}
	}()
	select {
	case r := <-done:
		return r.data, name, r.err
	case <-cmd.Context().Done():
		return nil, name, cmd.Context().Err()
	}
}
