package outline

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/admit/callinput"
)

// opening is an outline up to its lists of names.
func opening(tool, command, text string, failed bool) string {
	key := map[bool]string{true: "file_path", false: "command"}[tool == "Read"]
	input, _ := json.Marshal(map[string]string{key: command})
	line := new(Prompt).Outline(Read(Result{Text: []byte(text), Tool: tool, Failed: failed, Call: callinput.ActivityOf(tool, input)}), 1000)
	for _, label := range []string{pathsLabel, namesLabel} {
		line, _, _ = strings.Cut(line, label)
	}
	return strings.Trim(line, " |;")
}

func codexHeader(ending string) string {
	return "Chunk ID: 5f2a1c\nWall time: 1.2 seconds\n" + ending + "\nOriginal token count: 9\nOutput:\n"
}

func TestTheVerdictComesFirst(t *testing.T) {
	const script = "Script completed\nWall time 0.1 seconds\nOutput:\n"
	for _, c := range []struct {
		tool, command, text string
		failed              bool
		want                string
	}{
		{"exec_command", "make", codexHeader("Process exited with code 27") + "one\ntwo", false, `failed, exit 27; ends "two"`},
		{"exec_command", "cat a.go", "Command: " + strings.Repeat("long ", 99) + "\n" + codexHeader("Process exited with code 0") + "x", false, "exit 0"},
		{"exec_command", "go test ./...", codexHeader("Process running with session ID 4") + "ok  \ta\t1s", false, `still running; starts "ok a 1s"`},
		{"shell", "make", `{"output":"built\npanic: nil map\n","metadata":{"exit_code":2}}`, false, `failed, exit 2; first error "panic: nil map"`},
		{"exec", "", script + `{"exit_code":0,"output":"a\n"}{"exit_code":3,"output":"b\nc\n"}`, false, `failed, exit 3; ends "c"`},
		{"exec", "", "Script failed\nWall time 0.1 seconds\nOutput:\nno such tool", false, `failed; ends "no such tool"`},
		{"Bash", "make", "Exit code 2\n\nbuilding\nno rule for target\n", true, `failed, exit 2; ends "no rule for target"`},
		{"Edit", "", "<tool_use_error>String to replace not found.\nString: x", true, `failed; first error "String to replace not found."`},
		{"Bash", "pytest -q", "Exit code 1\n===== test session starts =====\nF\n===== 1 failed in 2s =====", true, `tests failed, exit 1; ends "F"`},
		{"Bash", "go test ./... | tail", "--- FAIL: TestX (0.1s)\nFAIL", false, `tests failed; first error "--- FAIL: TestX (0.1s)"`},
		{"Bash", "go test ./... && lint", "Exit code 1\nok  \ta\t1s\nbad style", true, `failed, exit 1; ends "bad style"`},
		{"Bash", "cat >> a_test.go <<'E'\nfunc x() {}\nE\nmise run ci", "[ci] --- FAIL: TestX\n", false, `tests failed; first error "[ci] --- FAIL: TestX"`},
		{"Bash", "cd web && npm run test:unit", "all is well", false, "tests passed"},
		{"bash", "npm test", "all is well", false, `starts "all is well"`},
		{"Bash", "npm test | head", "all is well", false, `starts "all is well"`},
		{"Bash", "go test ./... | head", "ok  \ta\t1s\nb.go:7:2: undefined: x", false, `tests passed; first error "b.go:7:2: undefined: x"`},
		{"Bash", "timeout 60 uv run pytest -q", "...", false, "tests passed"},
		{"Bash", "npx eslint src tests", "Exit code 1\nbad", true, `failed, exit 1; ends "bad"`},
		{"Bash", "npm test &", "...", false, ""},
		{"Bash", "cat a.py .env", "The door opens with\nDOOR=Summer_2024x", false, ""},
		{"Bash", "go test -v", "ERROR expected\n--- PASS: TestX\nPASS", false, "tests passed"},
		{"Bash", "cat README.md", "# Shop\n\n    12 passed in 3s\n", false, `starts "Shop"`},
		{"Read", "/tmp/build.log", "     1\tcc a.c\n     2\ta.c:3:1: error: stray x", false, `first error "2 a.c:3:1: error: stray x"`},
	} {
		if got := opening(c.tool, c.command, c.text, c.failed); got != c.want {
			t.Errorf("%s %q gives %s, want %s", c.tool, c.command, got, c.want)
		}
	}
}

func TestTheSummariesOfTestRunnersAreRead(t *testing.T) {
	for want, lines := range map[tests][]string{
		testsPassed: {
			"ok  \tshop/tax\t(cached)", "==== 12 passed, 1 skipped, 2 warnings in 0.31s ====", "12 passed in 0.31s", "Tests:       12 passed, 12 total",
			" Tests  12 passed (12)", "  12 passing (40ms)", "# pass 12\n# fail 0", "ℹ pass 3", " 12 pass\n 0 fail", "Ran 12 tests in 0.1s\n\nOK",
			"test result: ok. 5 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s", "12 examples, 0 failures",
			"[INFO] Tests run: 5, Failures: 0, Errors: 0, Skipped: 0", "OK (5 tests, 9 assertions)", "100% tests passed, 0 tests failed out of 5",
			"Passed!  - Failed:     0, Passed:     5, Skipped:     0, Total:     5, Duration: 12 ms - Shop.dll (net8.0)",
			"Executed 5 tests, with 0 failures (0 unexpected) in 0.1 (0.2) seconds", "5 runs, 7 assertions, 0 failures, 0 errors, 0 skips",
		},
		testsFailed: {
			"ok  \ta\t1s\nFAIL\tb [build failed]", "==== 1 failed, 11 passed in 0.31s ====", "1 failed in 0.3s", "==== 2 errors in 0.1s ====",
			"Tests:       1 failed, 11 passed, 12 total", " Tests  1 failed | 11 passed (12)", "  11 passing (40ms)\n  1 failing", "# pass 11\n# fail 1",
			"test result: FAILED. 4 passed; 1 failed; 0 ignored", "Ran 12 tests in 0.1s\n\nFAILED (failures=1)", "12 examples, 1 failure",
			"Tests run: 5, Failures: 0, Errors: 1, Skipped: 0", "80% tests passed, 1 tests failed out of 5", "DONE 5 tests, 1 failure in 0.2s",
		},
		noTests: {
			"", "Found 3 errors in 2 files.", "3 errors", "uploaded 9 files, 2 failed", "// 3 passed", `print("3 passed")`, "pass 2 of the compiler has begun",
			"the 3 passed pawns decide this whole long game", "Ran out of tests",
		},
	} {
		for _, line := range lines {
			if got := testsIn([]byte(line)); got != want {
				t.Errorf("%q gives %d, want %d", line, got, want)
			}
		}
	}
}

func TestTheFirstReportOfAFailureIsFound(t *testing.T) {
	for text, want := range map[string]string{
		"ok a\n--- FAIL: TestX (0.1s)\nx.go:3: error: late\nFAIL": "--- FAIL: TestX (0.1s)",
		"a.ts(3,4): error TS2322: wrong\n":                        "a.ts(3,4): error TS2322: wrong",
		"Traceback:\n  File x\nValueError: bad\n":                 "ValueError: bad",
		"lists the failed jobs\nfetch failed with status 3":       "fetch failed with status 3",
		"There were 2 failed tests":                               "There were 2 failed tests",
		"a.c:3:1: error: stray ,":                                 "a.c:3:1: error: stray ,",
		"==== FAILURES ====\nE   KeyError: 3":                     "E   KeyError: 3",
		"let lastError: Error | null = null;\n  error: err,":      "",
		"12 passed, 0 failed\nFailed: 0":                          "",
		"return fmt.Errorf(\"failed to open\")\n// ERROR is bad":  "",
		"reply({ error: 'no' })\nSTATUS_FAILED, hasFailed":        "",
		"    except Exception:\n  12\t    except ValueError:":     "",
		"a.py:12:    level = ERROR\n+\tlog.FATAL\n# on ERROR":     "",
	} {
		if got, _ := firstReport([]byte(text)); string(got) != want {
			t.Errorf("%q fails with %q, want %q", text, got, want)
		}
	}
}

func TestAFilesTextIsNoErrorButItsReadersComplaintIs(t *testing.T) {
	const text = "level = 1\nValueError: is raised here\n"
	for _, command := range []string{"sed -n 1,9p a.py", "cd app && rg -n Error | head", "git diff", "nl -ba a.py 2>&1"} {
		if got := opening("Bash", command, text, false); got != "" {
			t.Errorf("%q gives %s", command, got)
		}
	}
	if got := opening("Bash", "cat a.py b.py", text+"cat: b.py: No such file", false); got != `first error "cat: b.py: No such file"` {
		t.Errorf("a missing file gives %s", got)
	}
}

func TestALongErrorLineKeepsItsPoint(t *testing.T) {
	for _, lead := range []string{strings.Repeat("/a_long_folder", 20) + "/tax.c:3:1:", strings.Repeat("build step ", 25)} {
		got := new(Prompt).Outline(Read(Result{Text: []byte(lead + " error: no member named total in struct order")}), 120)
		if !strings.Contains(got, "error: no member named total in struct order") {
			t.Errorf("got %s", got)
		}
	}
}

func TestProseKeepsItsTitleOrFirstLine(t *testing.T) {
	for text, want := range map[string]string{
		"state: open\ntitle:\tRefunds are short\n\nIt is so.":   "Refunds are short",
		"---\nname: house\n---\n\n## House rules\n":             "House rules",
		`{"number":47,"title":"Refunds are short"}`:             "Refunds are short",
		"<html>\n<head><title>Rounding</title>":                 "Rounding",
		"\n=====\nThe refund is rounded twice.\n# A later part": "The refund is rounded twice.",
		"退款金额少了一分钱，原因是两次舍入。\nsome_name":                         "退款金额少了一分钱，原因是两次舍入。",
	} {
		if got := opening("Bash", "gh issue view 47", text, false); got != `starts "`+want+`"` {
			t.Errorf("%q gives %s", text, got)
		}
	}
	if got := opening("Read", "/a/notes.md", "     1→\n     2→# Plan\n", false); got != `starts "Plan"` {
		t.Errorf("a numbered read gives %s", got)
	}
}

func TestNoJunkIsListed(t *testing.T) {
	text := "0xc000123abc 1m30.5s 12345ms 128MiB 2026-04-06T18:46:22.000123Z %2Fetc_dir #ffeeddcc index 2b4b445..e773577\n" +
		"031d3ab5-1e7f-4e55-8e54-10ebd73d1a8d print('a\\nPlease') \\033[31mred\n9fceb02 001_create_users realName"
	if got := joined(names(uncoloured([]byte(text)))); got != "9fceb02 001_create_users realName" {
		t.Errorf("got %s", got)
	}
}

func TestASecretIsLeftOutWhereverElseItStands(t *testing.T) {
	p := new(Prompt)
	got := p.Outline(Read(Result{Text: []byte("error: lantern_42 was refused\nDB_PASSWORD=lantern_42\n")}), 1000)
	got += p.Outline(Read(Result{Text: []byte("lantern_42 otherName")}), 1000)
	if want := ` | first error "error: *** was refused"; names: DB_PASSWORD | names: otherName`; got != want {
		t.Errorf("got %s", got)
	}
}
