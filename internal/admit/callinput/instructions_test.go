package callinput

import (
	"strconv"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/jsonspan"
)

// readsOf lists the instruction files that a call reads, each with a "~" if only in part.
func readsOf(tool, input string) string {
	var names []string
	for _, read := range InstructionReads(tool, []byte(input)) {
		if read.Part != "" {
			read.Path += "~"
		}
		names = append(names, read.Path)
	}
	return strings.Join(names, " ")
}

func TestInstructionsAreFoundHoweverAShellReadsThem(t *testing.T) {
	for command, want := range map[string]string{
		"cat AGENTS.md CLAUDE.local.md README.md":        "AGENTS.md CLAUDE.local.md",
		"cd web && ls; /bin/cat 'AGENTS.md' 2>/dev/null": "web/AGENTS.md",
		"sed -n '1,200p' .agents/skills/house/SKILL.md":  ".agents/skills/house/SKILL.md~",
		"cat .claude/rules/go.md .cursor/rules/a.mdc":    ".claude/rules/go.md .cursor/rules/a.mdc",
		"nl -ba AGENTS.md | head":                        "AGENTS.md~",
		`Get-Content web\CLAUDE.md`:                      "web/CLAUDE.md",
		"git show HEAD:AGENTS.md":                        "AGENTS.md~",
		"rg -n '' AGENTS.md":                             "AGENTS.md~",
		"find . -name AGENTS.md -exec cat {} +":          "AGENTS.md~",
		"for f in AGENTS.md; do cat $f; done":            "AGENTS.md~",
		`python3 -c "print(open('AGENTS.md').read())"`:   "AGENTS.md~",
		"python3 - <<E\nprint(open('AGENTS.md').read())": "AGENTS.md~",
		"rg --files -g AGENTS.md; cat main.go":           "",
		"cat notes >> AGENTS.md && git diff":             "",
		"cat AGENTS.md > /tmp/x; make":                   "",
		"S=/x/SKILL.md; sed -n 1,9p $S":                  "/x/SKILL.md~",
		"pushd .claude/skills/x && cat more.md":          ".claude/skills/x/more.md",
		`echo "$(cat AGENTS.md)"`:                        "AGENTS.md~",
		"ls AGENTS.md | xargs cat":                       "AGENTS.md~",
		"cat *.md":                                       "*.md",
		"for f in *.md; do cat $f; done":                 "*.md~",
		"rg -n runner docs -g '*.md' | head":             "",
		"grep -rn --include=*.md runner .":               "",
		"grep -rn CLAUDE.md src":                         "",
		"git add CLAUDE.md && wc -l CLAUDE.md":           "",
		"cat docs/rules/tax.md":                          "",
		"cat > notes.txt <<E\nsee AGENTS.md":             "",
	} {
		quoted := jsonspan.Quote(command)
		script := jsonspan.Quote("text((await tools.exec_command({cmd:" + strconv.Quote(command) + "})).output)")
		for tool, input := range map[string]string{"Bash": `{"command":` + string(quoted) + `}`, "exec": string(script)} {
			if got := readsOf(tool, input); got != want {
				t.Errorf("%s %q reads %q, want %q", tool, command, got, want)
			}
		}
	}
}

func TestInstructionsAreFoundInAnyToolsInput(t *testing.T) {
	for _, c := range [][3]string{
		{"Read", `{"file_path":"/my app/CLAUDE.md"}`, "/my app/CLAUDE.md"},
		{"read", `{"filePath":"/a/AGENTS.md","offset":40}`, "/a/AGENTS.md~"},
		{"mcp__files__read_many", `{"paths":["a.go","SKILL.md"]}`, "SKILL.md~"},
		{"exec", "\"for (const f of ['AGENTS.md']) text(await tools.exec_command({cmd: `cat ${f}`}))\"", "AGENTS.md~"},
		{"shell", `{"command":["sed","-n","1,9p","AGENTS.md"]}`, "AGENTS.md~"},
		{"shell", `{"command":["bash","-lc","cat AGENTS.md"],"workdir":"/p"}`, "/p/AGENTS.md"},
		{"exec", `"tools.exec_command({cmd:'cat AGENTS.md',workdir:'/p'}); tools.exec_command({workdir:'/q',cmd:'cat AGENTS.md'})"`, "/p/AGENTS.md /q/AGENTS.md"},
		{"exec", `"for (const cmd of [\"cat AGENTS.md\"]) text(await tools.exec_command({cmd}))"`, "AGENTS.md~"},
		{"Edit", `{"file_path":"/a/CLAUDE.md","old_string":"a"}`, ""},
		{"Glob", `{"pattern":"**/CLAUDE.md"}`, ""},
		{"Bash", `{"command":"make","description":"As CLAUDE.md says"}`, ""},
	} {
		if got := readsOf(c[0], c[1]); got != c[2] {
			t.Errorf("%s %s reads %q", c[0], c[1], got)
		}
	}
}
