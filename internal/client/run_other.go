//go:build !unix

package client

import (
	"os"
	"os/signal"
)

// supervise starts the client and waits for it. The console gives Ctrl-C to both, and it is the client's to answer.
func supervise(start func() (*os.Process, error), _ func(work func())) (int, error) {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	client, err := start()
	if err != nil {
		return 0, err
	}
	state, err := client.Wait()
	return state.ExitCode(), err
}
