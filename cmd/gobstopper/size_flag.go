package main

import (
	"errors"
	"math"
	"strconv"

	"github.com/dustin/go-humanize"
)

// sizeFlag is a number of bytes, which may have a unit: 4096, 30k, "30 kB" or 2MiB.
type sizeFlag int

func (f *sizeFlag) Set(text string) error {
	if n, err := strconv.Atoi(text); err == nil { // the command says what is wrong with one that is negative
		*f = sizeFlag(n)
		return nil
	}
	n, err := humanize.ParseBytes(text)
	if err != nil {
		return errors.New("give a number of bytes, such as 4096 or 30k")
	}
	*f = sizeFlag(min(n, math.MaxInt))
	return nil
}

func (f *sizeFlag) String() string { return strconv.Itoa(int(*f)) }

func (*sizeFlag) Type() string { return "int" }
