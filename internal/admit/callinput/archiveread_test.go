package callinput

import "testing"

func TestOnlyReadsArchive(t *testing.T) {
	for _, c := range []struct {
		tool, input string
		want        bool
	}{
		{"Bash", `{"command":"gobstopper show 0123abcd --grep 'a|b; c' -C 2"}`, true},
		{"Bash", `{"command":"cd /x && /bin/gobstopper search FAIL 2>&1 | head -5"}`, true},
		{"exec", `"text((await tools.exec_command({cmd:\"gobstopper show 0123abcd\"})).output)"`, true},
		{"exec", `"text(await tools.mcp__gobstopper__show({ref:'0123abcd'}))"`, true},
		{"mcp__gobstopper__search", `{"text":"FAIL"}`, true},
		{"exec", `"await tools.mcp__gobstopper__show({}); await tools.web({})"`, false},
		{"Bash", `{"command":"gobstopper show 0123abcd && make"}`, false},
		{"Bash", `{"command":"gobstopper show 0123abcd; cat log"}`, false},
		{"Bash", `{"command":"grep 'gobstopper show' README.md"}`, false},
		{"Bash", `{"command":"gobstopper"}`, false},
		{"Read", `{"file_path":"/src/gobstopper/show"}`, false},
	} {
		if got := OnlyReadsArchive(c.tool, []byte(c.input)); got != c.want {
			t.Errorf("%s %s gives %v", c.tool, c.input, got)
		}
	}
}

func TestQuotingAShowIsNotRunningIt(t *testing.T) {
	for _, c := range []struct {
		tool, input string
		want        bool
	}{
		{"Bash", `{"command":"gobstopper show 0123abcd && make"}`, true},
		{"Bash", `{"command":"old=$(/bin/gobstopper search FAIL); make"}`, true},
		{"exec", `"await tools.mcp__gobstopper__show({}); await tools.web({})"`, true},
		{"mcp__gobstopper__show", `{}`, true},
		{"Bash", `{"command":"grep 'gobstopper show 0123abcd' README.md"}`, false},
		{"Bash", `{"command":"cat >notes <<END\ngobstopper show 0123abcd\nEND\n"}`, false},
		{"Write", `{"file_path":"notes","content":"gobstopper show 0123abcd"}`, false},
	} {
		if got := ReadsArchive(c.tool, []byte(c.input)); got != c.want {
			t.Errorf("%s %s gives %v", c.tool, c.input, got)
		}
	}
}
