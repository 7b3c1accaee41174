package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/gobstopper/gobstopper/internal/session/page"
	"github.com/gobstopper/gobstopper/internal/session/search"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// printMatches writes a paragraph for each match. grep holds the arguments with which `show` prints all of one's matching lines.
func printMatches(w io.Writer, matches []search.Match, context page.Context, grep string) {
	for i, m := range matches {
		if i > 0 {
			fmt.Fprintln(w)
		}
		what := termtext.Line(cmp.Or(m.File, m.Tool+" "+string(m.Kind)))
		if m.Line > 1 {
			what += ", line " + strconv.Itoa(m.Line)
		}
		whose := termtext.Line(fmt.Sprintf("%s %.13s %.50s", m.Client, m.Session, m.Title))
		fmt.Fprintf(w, "%s  %s  %s  (%s)\n", m.Ref, m.Time.Local().Format(minuteLayout), what, whose)
		if subject := termtext.Line(m.Subject); subject != "" && subject != termtext.Line(m.Excerpt) {
			fmt.Fprintf(w, "  From: %s\n", subject)
		}
		if context == (page.Context{}) {
			fmt.Fprintf(w, "    %s\n", termtext.Line(m.Excerpt))
		} else {
			printPassage(w, m)
		}
		fmt.Fprintf(w, "  Show: %s\n", m.Show)
		if m.MatchingLines > 1+strings.Count(m.Excerpt, "\n") {
			fmt.Fprintf(w, "  All %d matching lines: gobstopper show %s %s\n", m.MatchingLines, m.Ref, grep)
		}
	}
}

// printPassage writes an excerpt and its context as grep -n does. Where the lines' numbers are unknown, only the marks are there.
func printPassage(w io.Writer, m search.Match) {
	number := m.Line - len(m.Before)
	printLines := func(mark string, lines []string) {
		for _, line := range lines {
			label := mark
			if m.Line > 0 {
				label = strconv.Itoa(number) + mark
			}
			fmt.Fprintf(w, "    %s%s\n", label, termtext.Safe(strings.TrimSuffix(line, "\r")))
			number++
		}
	}
	printLines("-", m.Before)
	printLines(":", strings.Split(m.Excerpt, "\n"))
	printLines("-", m.After)
}
