package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gobstopper/gobstopper/internal/session/page"
	"github.com/gobstopper/gobstopper/internal/session/search"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// matchFlags say how `search` and `show --grep` match a text, and how many lines they print around it. They are grep's.
type matchFlags struct {
	set                   *pflag.FlagSet
	regex, ignoreCase     bool
	before, after, around int
}

var matchFlagNames = []string{"regex", "ignore-case", "before-context", "after-context", "context"}

func addMatchFlags(cmd *cobra.Command) *matchFlags {
	f := &matchFlags{set: cmd.Flags()}
	f.set.BoolVarP(&f.ignoreCase, "ignore-case", "i", false, "match letters of either case")
	f.set.BoolVarP(&f.regex, "regex", "E", false, "read TEXT as a regular expression (RE2)")
	f.set.IntVarP(&f.before, "before-context", "B", 0, "print this many lines before a match")
	f.set.IntVarP(&f.after, "after-context", "A", 0, "print this many lines after a match")
	f.set.IntVarP(&f.around, "context", "C", 0, "print this many lines before and after a match")
	return f
}

func (f *matchFlags) compile(text string) (*search.Pattern, error) {
	if f.before < 0 || f.after < 0 || f.around < 0 {
		return nil, errors.New("-A, -B and -C can't be negative")
	}
	return search.Compile(text, f.regex, f.ignoreCase)
}

// context lets -A and -B override -C, in whatever order they come.
func (f *matchFlags) context() page.Context {
	context := page.Context{Before: f.around, After: f.around}
	if f.set.Changed("before-context") {
		context.Before = f.before
	}
	if f.set.Changed("after-context") {
		context.After = f.after
	}
	return context
}

// grepArguments are the arguments with which `show` matches this text in the same way, quoted for a shell.
func (f *matchFlags) grepArguments(text string) string {
	words := []string{"--grep " + termtext.Command(text)}
	if strings.HasPrefix(text, "-") {
		words[0] = "--grep=" + termtext.Command(text)
	}
	if f.regex {
		words = append(words, "--regex")
	}
	if f.ignoreCase {
		words = append(words, "-i")
	}
	switch context := f.context(); {
	case context.Before != context.After:
		words = append(words, fmt.Sprintf("-B %d -A %d", context.Before, context.After))
	case context.Before > 0:
		words = append(words, fmt.Sprintf("-C %d", context.Before))
	}
	return strings.Join(words, " ")
}

// regexHint is for a text that found nothing, if it looks like a pattern and was taken literally.
func (f *matchFlags) regexHint(text string) string {
	if f.regex || !strings.ContainsAny(text, `|*^$\[`) {
		return ""
	}
	return " The text was taken literally; --regex reads it as a pattern."
}
