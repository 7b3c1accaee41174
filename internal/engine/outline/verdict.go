package outline

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/gobstopper/gobstopper/internal/client/wording"
)

// tests is how a run of tests ended.
type tests uint8

// The worse of two results is the greater.
const (
	noTests tests = iota
	testsPassed
	testsFailed
)

// verdict is how a call ended, as far as that is known.
type verdict struct {
	wording.Outcome
	tests tests
	// isOfWholeCall is set if the call ended with its tests, and succeeded.
	isOfWholeCall bool
}

func verdictOf(r Result, outcome wording.Outcome, text []byte) verdict {
	v := verdict{Outcome: outcome}
	v.Failed = v.Failed || r.Failed
	if r.Call.ShowsFiles {
		return v
	}
	v.tests = testsIn(text)
	succeeded := (v.Exited || wording.FlagsFailure(r.Tool)) && !v.IsFailure() && !v.Running
	v.isOfWholeCall = r.Call.EndsWithTests && succeeded
	switch {
	case v.tests == testsPassed && (v.IsFailure() || v.Running): // those that it got to
		v.tests = noTests
	case v.tests == noTests && r.Call.EndsWithTests && v.IsFailure():
		v.tests = testsFailed
	case v.tests == noTests && v.isOfWholeCall:
		v.tests = testsPassed
	}
	return v
}

func (v verdict) String() string {
	var parts []string
	switch {
	case v.tests == testsPassed:
		parts = append(parts, "tests passed")
	case v.tests == testsFailed:
		parts = append(parts, "tests failed")
	case v.IsFailure():
		parts = append(parts, "failed")
	}
	switch {
	case v.Running && v.ExitCode == 0:
		parts = append(parts, "still running")
	case v.Exited:
		parts = append(parts, "exit "+strconv.Itoa(v.ExitCode))
	}
	return strings.Join(parts, ", ")
}

// testsIn reads what test runners say at the end of a run. One failure outweighs any number of passes.
func testsIn(text []byte) (result tests) {
	const longestSummary = 200
	for line := range bytes.Lines(text) {
		if len(line) <= longestSummary && result != testsFailed {
			result = max(result, testsInLine(withoutTaskName(bytes.TrimSpace(line))))
		}
	}
	return result
}

// withoutTaskName takes off the "[test:ci] " that a task runner puts before each line.
func withoutTaskName(line []byte) []byte {
	if len(line) < 2 || line[0] != '[' || line[1] == ' ' {
		return line
	}
	if _, rest, found := bytes.Cut(line, []byte("] ")); found {
		return rest
	}
	return line
}

func testsInLine(line []byte) tests {
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(line, []byte(prefix)) })
	}
	switch {
	case len(line) == 0:
		return noTests
	case string(line) == "FAIL" || starts("--- FAIL: ", "FAIL\t", "FAIL ", "FAILED (", "FAILURES!", "ERRORS!", "not ok ", "[  FAILED  ]"):
		return testsFailed
	case string(line) == "PASS" || starts("ok  \t", "--- PASS: ", "OK (", "[  PASSED  ]"):
		return testsPassed
	case starts("Ran ") && len(line) > len("Ran ") && classes[line[len("Ran ")]] == digit && !starts("Ran 0 ") && bytes.Contains(line, []byte(" test")): // a failure has a line of its own
		return testsPassed
	}
	for _, hint := range [...]string{"pass", "Pass", "fail", "Fail", " error"} {
		if bytes.Contains(line, []byte(hint)) {
			return testsInCounts(line)
		}
	}
	return noTests
}

var (
	passWords = strings.Fields("pass passed passing")
	failWords = strings.Fields("fail failed failing failure failures error errors")
	// testWords tell a count of failed tests from one of other failures.
	testWords = strings.Fields("test tests example examples specs assertions pass passed passing failing fail")
	// summaryWords are the others that such a line may have.
	summaryWords = strings.Fields(`result ok done in of out with and total suites files run runs executed info skipped skips pending todo
		ignored measured filtered finished deselected xfailed xpassed warning warnings unexpected duration seconds s ms m`)
)

// testsInCounts reads a line that is nearly all counts of tests, such as "2 failed, 9 passed in 0.31s" or "Failed: 0, Passed: 11".
func testsInCounts(line []byte) tests {
	words := strings.FieldsFunc(strings.ToLower(string(line)), func(r rune) bool { return r > 'z' || classes[r] == 0 })
	isNumber := func(word string) bool { return classes[word[0]] == digit }
	if bytes.ContainsAny(line, "\"'`{") || bytes.Contains(line, []byte("//")) || !slices.ContainsFunc(words, isNumber) {
		return noTests
	}
	isOfTests := line[0] == '=' || bytes.Contains(line, []byte(" failed in "))
	unknown := 0
	result := noTests
	for n, word := range words {
		isOfTests = isOfTests || slices.Contains(testWords, word)
		switch count, counted := countOf(words, n, line); {
		case slices.Contains(failWords, word) && counted && count > 0:
			result = testsFailed
		case slices.Contains(failWords, word) && counted, slices.Contains(passWords, word) && counted && count > 0:
			result = max(result, testsPassed)
		case !isNumber(word) && !slices.Contains(testWords, word) && !slices.Contains(summaryWords, word):
			unknown++
		}
	}
	if 4*unknown > len(words) || !isOfTests {
		return noTests
	}
	return result
}

// countOf returns the number that goes with the nth word of a line: the one after it, as in "Failed: 2" and "# fail 2", or else the one before.
func countOf(words []string, n int, line []byte) (count int, counted bool) {
	isLabel := len(words) == 2 && n == 0 || bytes.Contains(bytes.ToLower(line), []byte(words[n]+":"))
	at := n - 1
	switch {
	case isLabel:
		at = n + 1
	case n > 0 && strings.HasPrefix(words[n-1], "test"):
		at = n - 2
	}
	if at < 0 || at >= len(words) {
		return 0, false
	}
	count, err := strconv.Atoi(words[at])
	return count, err == nil
}
