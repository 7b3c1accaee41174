package page

import (
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func grepFor(expression string, before, after int) *Grep {
	return &Grep{regexp.MustCompile("(?m)" + expression).FindIndex, Context{before, after}}
}

func TestGrep(t *testing.T) {
	const text = "a\nb\n\nd\nb b\nf"
	for want, r := range map[string]Request{
		"2:b\n5:b b\n":              {Grep: grepFor("b", 0, 0)},
		"2:b\n3-\n--\n5:b b\n6-f\n": {Grep: grepFor("b", 0, 1)},
		"4-d\n5:b b\n":              {Grep: grepFor("b", 5, 5), Lines: Lines{4, 5}},
		"4:d\n5:b b\n":              {Grep: grepFor(`d\nb`, 0, 0)},
		"3:\n":                      {Grep: grepFor("^$", 0, 0)},
		"":                          {Grep: grepFor("z", 1, 1)},
		"5:b b\n":                   {Grep: grepFor("b", 0, 0), Lines: Lines{First: 2}, Offset: 4},
	} {
		if got := r.Of(r.Source([]byte(text))).Text; string(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	wrapped := `{"output":"one\ntwo\n","metadata":{"exit_code":0}}`
	if got := (Request{Grep: grepFor("^t", 0, 0)}).Source([]byte(wrapped)); string(got) != "2:two\n" {
		t.Errorf("inside JSON, got %q", got)
	}
}

func TestGrepPrintsWhatTheSystemsGrepDoes(t *testing.T) {
	if _, err := exec.LookPath("grep"); err != nil || runtime.GOOS != "linux" {
		t.Skip("GNU grep is not here")
	}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("abc\n\n")), 0, 40, -1).Draw(t, "text")
		expression := rapid.SampledFrom([]string{"a", "ab|ca", "^b", "c$", "^$", "$", "x*"}).Draw(t, "expression")
		before, after := rapid.IntRange(0, 2).Draw(t, "B"), rapid.IntRange(1, 2).Draw(t, "A")
		grep := exec.Command("grep", "-nE", "-B", strconv.Itoa(before), "-A", strconv.Itoa(after), expression)
		grep.Stdin = strings.NewReader(text)
		want, _ := grep.Output() // it fails if no line matches
		if got := (Request{Grep: grepFor(expression, before, after)}).Source([]byte(text)); string(got) != string(want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
