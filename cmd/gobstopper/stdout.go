package main

import (
	"errors"
	"io"
)

// openFile is what it takes to write to a file, and to ask whether it is a terminal.
type openFile interface {
	io.ReadWriteCloser
	Fd() uintptr
}

// checkedOutput is standard output. It remembers the first write that failed, so that no command
// succeeds without its output, though neither it nor the libraries that print help check every write.
type checkedOutput struct {
	openFile
	err error
}

func (o *checkedOutput) Write(p []byte) (int, error) {
	if o.err != nil {
		return 0, o.err
	}
	n, err := o.openFile.Write(p)
	o.err = err
	return n, err
}

// addError returns a command's error together with the failure to write its output, if there was one.
func (o *checkedOutput) addError(err error) error {
	switch {
	case o.err == nil, errors.Is(err, o.err):
		return err
	case errors.As(err, new(exitStatus)): // the output that explains the status was lost
		return o.err
	}
	return errors.Join(err, o.err)
}
