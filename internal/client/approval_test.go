package client

import (
	goflag "flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gobstopper/gobstopper/internal/marker"
)

func TestReadingIsApprovedAsItStands(t *testing.T) {
	for _, line := range []string{
		"gobstopper show 3f2a9c1d0b7e4a55" + marker.PageFlags + " --offset 24000",
		"gobstopper show --max-bytes=100 9fc76274c5c54faa:1651387+332",
		"gobstopper show 3f2a9c1d0b7e4a55 --json",
		"gobstopper search 'a; b | $(c) > d' -i --limit 5",
		`gobstopper search --project . --since 30d --regex "^FAIL: \w+"`,
		"gobstopper search -- --image",
		"gobstopper search --session latest --kind result,call -iC2 FAIL",
		" gobstopper  search café ",
	} {
		if got, ok := approve(line); !ok || got != line {
			t.Errorf("%s gives %q, %v", line, got, ok)
		}
	}
}

func TestAShowOfUnboundedSizeIsHeldToAPage(t *testing.T) {
	for _, line := range []string{
		"gobstopper show 3f2a9c1d0b7e4a55",
		"gobstopper show 3f2a9c1d0b7e4a55 --lines 5: --offset 9",
		"gobstopper show 3f2a9c1d0b7e4a55 --grep '--- FAIL|panic' -E -A 5 -B2",
		"gobstopper show --grep=--json -i 3f2a9c1d0b7e4a55",
	} {
		if got, ok := approve(line); !ok || got != line+marker.PageFlags {
			t.Errorf("%s gives %q, %v", line, got, ok)
		}
	}
}

func TestNothingElseIsApproved(t *testing.T) {
	lines := []string{
		"", "gobstopper", "gobstopper show", "gobstopper archive forget x --yes", "gobstopper restore x", "gobstopper run -- sh",
		"./gobstopper show ab", "PATH=. gobstopper show ab", "sudo gobstopper show ab", "gobstopper --claude-home x show ab",
	}
	for _, tail := range []string{
		"ab --image x", "ab --image=x", "ab '--image' x", `ab --im""age=x`, "ab --lines --image=x", "ab --unknown", "ab --limit", "ab cd", "-ix ab",
		"ab --grep", "ab --grep --image=x", "ab --grep x --image=y", "ab -C", "ab -iC", "ab -C3x", "ab --grep -- --image=x",
		"ab; id", "ab && id", "ab | cat", "ab &", "ab\nid", "ab\rid", "ab > x", "ab 2>&1", "ab < x", "<(id)", "ab # x", "ab \\\nid",
		"$(id)", "`id`", `"$(id)"`, "\"`id`\"", "$X", `"${X}"`, `$'\x41'`, `"a\"; id; "`, `"a\\"; id"`, `"!!"`, "'ab", `"ab`,
		"*", "a?", "[ab]", "{a,--image=x}", "~", "=id", "a(b)", "a\x00", "a\xff",
	} {
		lines = append(lines, "gobstopper show "+tail, "gobstopper search "+tail)
	}
	for _, line := range lines {
		if _, ok := approve(line); ok {
			t.Errorf("%q is approved", line)
		}
	}
}

func TestLiteralWordsAreThoseThatAShellSees(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "é", " ", " ", "-", "=", ",", "%", "'", `"`, `\`, "$a", "*", "~", "#", "{a,b}", "!", ";", "\t", "\n"})
	text := rapid.Map(rapid.SliceOfN(pieces, 0, 3), func(parts []string) string { return strings.Join(parts, "") })
	var script, want strings.Builder
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			quote := rapid.SampledFrom([]string{"", "'", `"`}).Draw(t, "quote")
			line := "first " + text.Draw(t, "before") + quote + text.Draw(t, "inside") + quote + text.Draw(t, "after")
			if words, ok := literalWords(line); ok {
				script.WriteString(`printf '<%s>\n' ` + line + "\n")
				want.WriteString("<" + strings.Join(words, ">\n<") + ">\n")
			}
		}
	})
	if strings.Count(script.String(), "\n") < 100 {
		t.Fatalf("too few lines were literal:\n%s", &script)
	}
	for _, name := range []string{"sh", "bash", "zsh"} {
		t.Run(name, func(t *testing.T) {
			shell := exec.Command(name)
			if shell.Err != nil {
				t.Skip(shell.Err)
			}
			shell.Dir = t.TempDir()
			shell.Env = []string{"HOME=" + shell.Dir}
			shell.Stdin = strings.NewReader(script.String())
			if got, err := shell.Output(); err != nil || string(got) != want.String() {
				t.Errorf("the shell sees other words (%v):\n%s\nwant:\n%s", err, got, &want)
			}
		})
	}
}

func TestTheHookAnswersOnlyForThisProgramInTheSandbox(t *testing.T) {
	f := newFixture(t, files{"older/gobstopper": ""})
	answer := func(call, path string) string {
		var out strings.Builder
		if err := AnswerClaudeHook(strings.NewReader(call), &out, filepath.Join(f.home, "bin", "gobstopper"), path); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	path := os.Getenv("PATH")
	const show = `{"tool_name":"Bash","tool_input":{"command":"gobstopper show ab","timeout":5}}`
	updated := `"updatedInput":{"command":"gobstopper show ab` + marker.PageFlags + `","timeout":5}`
	if got := answer(show, path); !strings.Contains(got, `"permissionDecision":"allow"`) || !strings.Contains(got, updated) {
		t.Errorf("the answer is %s", got)
	}
	for name, got := range map[string]string{
		"another program": answer(show, f.home+"/older:"+path),
		"another tool":    answer(strings.Replace(show, "Bash", "PowerShell", 1), path),
		"no sandbox":      answer(strings.Replace(show, `"timeout":5`, `"dangerouslyDisableSandbox":true`, 1), path),
		"no input":        answer(`{"tool_name":"Bash"}`, path),
	} {
		if got != "" {
			t.Errorf("%s: the answer is %s", name, got)
		}
	}
}

func TestARuleForAWholeCommandAlsoCoversItsPage(t *testing.T) {
	f := newFixture(t, files{".claude/settings.json": `{"permissions":{"deny":["Bash(gobstopper show ab)","Bash(gobstopper show c*)"]}}`})
	var deny []string
	f.settingsOf(f.prepare("claude", "--disallowedTools", "Read,Bash(gobstopper show ef)")).get(&deny, "permissions", "deny")
	if want := []string{"Bash(gobstopper show ef" + marker.PageFlags + ")", "Bash(gobstopper show ab" + marker.PageFlags + ")"}; !slices.Equal(deny, want) {
		t.Errorf("the added rules are %q", deny)
	}
}

func TestSkippedHooksAreReported(t *testing.T) {
	f := newFixture(t, nil)
	f.expectNotice(f.prepare("claude", "--bare"), "approval")
	f.expectNotice(f.prepare("claude", "--settings", `{"disableAllHooks":true}`), "approval")
	f.write("etc/claude/managed-settings.json", `{"allowManagedHooksOnly":true}`)
	f.expectNotice(f.prepare("claude"), "approval")
}

// TestMain seeds the property tests. -rapid.seed picks another seed.
func TestMain(m *testing.M) {
	_ = goflag.Set("rapid.seed", "1")
	m.Run()
}
