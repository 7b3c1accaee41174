package protect

import "testing"

func TestInput(t *testing.T) {
	for _, c := range []struct {
		pattern, input string
		want           bool
	}{
		{"*.md", `{"file_path":"/work/shop/docs/PLAN.md"}`, true},
		{"*.md", `{"file_path":"/work/shop/docs/PLAN.mdx"}`, false},
		{"*.{md,txt}", `{"paths":["a.go","b.txt"]}`, true},
		{"docs/**", `{"file_path":"/work/shop/docs/a/b.go"}`, true},
		{"./docs/", `{"file_path":"docs/b.go"}`, true},
		{"docs/**", `{"file_path":"/work/shop/mydocs/b.go"}`, false},
		{"docs/*.md", `{"file_path":"docs/old/a.md"}`, false},
		{"/work/shop/docs/*", `{"command":"cat ./docs/a.md"}`, true},
		{"/work/other/docs/*", `{"command":"cat ./docs/a.md"}`, false},
		{"~/notes/*.md", `{"file_path":"/home/me/notes/a.md"}`, true},
		{"docs/*.md", `{"file_path":"C:\\new\\docs\\todo.md"}`, true},
		{"Makefile", `{"command":"cd x&&cat Makefile|head"}`, true},
		{"my plan.md", `{"command":"cat 'docs/my plan.md'"}`, true},
		{"my plan.md", `{"command":"cat docs/my\\ plan.md"}`, true},
		{"app/[[]id].tsx", `{"command":"cat app/[id].tsx"}`, true},
		{"*.md", `{"command":["bash","-lc","git show HEAD:PLAN.md"]}`, true},
		{"PLAN.md", `"{\"cmd\":\"ls\\ncat PLAN.md\\nls\"}"`, true},
		{"PLAN.md", `"*** Begin Patch\n*** Update File: PLAN.md\n"`, true},
		{"PLAN.md", `"text(await tools.exec_command({cmd:\"cat \\\"PLAN.md\\\"\\nls\"}))"`, true},
		{"PLAN.md", `"await tools.exec_command({cmd:\"cat PLAN.md\\nls\"})"`, true},
		{"mcp__docs__*", `"text(await tools.mcp__docs__search({q:1}))"`, true},
		{"mcp__docs__*", `"text(await tools.mcp__web__search({q:1}))"`, false},
		{"*.md", `{"command":"ls","description":"Look for PLAN.md"}`, false},
		{"Read", `{"command":"grep Read a.go"}`, false},
		{"*.md", ``, false},
	} {
		if got := New([]string{c.pattern}, map[string]bool{"Read": true}, []string{"/work/shop"}).Input([]byte(c.input)); got != c.want {
			t.Errorf("%s on %s: %v, want %v", c.pattern, c.input, got, c.want)
		}
	}
}

func TestWithNoKnownDirectoryWhatMightMatchIsProtected(t *testing.T) {
	for _, c := range []struct {
		pattern, command string
		want             bool
	}{
		{"/srv/app/spec/*.yaml", "cat spec/api.yaml", true},
		{"/srv/app/spec/*.yaml", "cat ./app/spec/api.yaml", true},
		{"/srv/app/spec/*.yaml", "cat ../spec/api.yaml", true},
		{"/srv/app/spec/*.yaml", "cat api.yaml", true},
		{"/srv/app/spec/*.yaml", "cat other/api.yaml", false},
		{"/srv/app/spec/*.yaml", "cat spec/api.json", false},
		{"/srv/app/spec/*.yaml", "cat /srv/other/spec/api.yaml", false},
		{"app/spec/*.yaml", "cat spec/api.yaml", true},
		{"/srv/app/spec", "cat spec/v1/api.yaml", true},
		{"/srv/app/spec/**", "cat main.go", false},
		{"/srv/{app/spec,docs}/*.yaml", "cat spec/api.yaml", true},
		{"/srv/{app/spec,docs}/*.yaml", "cat docs/api.yaml", true},
		{"NOTES.md", "cat main.go", false},
		{"spec/*", "cat main.go", false},
		{"/srv/app/spec/*/*", "cat cmd/main.go", false},
		{"/srv/app/spec/*", "cat spec/api.yaml", true},
	} {
		if got := New([]string{c.pattern}, nil, nil).Input([]byte(`{"command":"` + c.command + `"}`)); got != c.want {
			t.Errorf("%s on %s: %v, want %v", c.pattern, c.command, got, c.want)
		}
	}
}

func TestTool(t *testing.T) {
	m := New([]string{"Read", "mcp__docs__*"}, nil, nil)
	for name, want := range map[string]bool{"Read": true, "ReadAll": false, "mcp__docs__search": true, "mcp__web__search": false, "": false} {
		if got := m.Tool(name); got != want {
			t.Errorf("%q: %v, want %v", name, got, want)
		}
	}
}
