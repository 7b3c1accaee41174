package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestALogThatNobodyReadsHoldsUpNoWriterAndSaysWhatItDropped(t *testing.T) {
	unread, w := io.Pipe()
	queue := newQueuedLog(w)
	for n := range 2000 {
		fmt.Fprintln(queue, "line", n)
	}
	lines := bufio.NewScanner(unread)
	for range 2 { // the first line may have been on its way already
		if lines.Scan() && strings.Contains(lines.Text(), "lines of the log were dropped") {
			return
		}
	}
	t.Error("the log does not say that it dropped lines")
}
