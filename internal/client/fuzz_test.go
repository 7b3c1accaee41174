package client

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/tomledit"
)

// Unless `on` refuses a config.toml, it leaves all of its edits there, and `off` gives the same bytes again.
func FuzzCodexSettings(f *testing.F) {
	f.Add([]byte("\ufeff# Mine\r\nopenai_base_url = 'http://a' # b\r\n\r\n[mcp_servers.other]\r\ncommand = \"x\""))
	f.Add([]byte("a = 1\r\n \n[b]\r\n"))
	f.Add([]byte("mcp_servers = { other = { command = 'x' } }\nshell_environment_policy.set.A = \"\"\"\n[b]\"\"\"\n[model_providers.p]\nbase_url = 'http://c'\n"))
	f.Fuzz(func(t *testing.T, doc []byte) {
		if _, err := parseCodexLayer(doc); err != nil || tomledit.Has(doc, codexEntryKey...) || tomledit.Has(doc, codexShellKey...) {
			return
		}
		const program = `C:\Users\O'Neil\gobstopper.exe`
		route := codexRoute{Provider: builtInProvider, Address: "127.0.0.1:20000"}
		route.Written, _ = tomledit.Value(doc, route.key()...)
		record := codexRecord{Dir: "/d", Routes: []codexRoute{route}, Function: `() { 'g' "$@"; }`}
		record.NewTable = !tomledit.Has(doc, codexShellTable...) && tomledit.CanInsertTable(doc, codexShellTable...)
		edited := record.addTo(doc, program)
		settings, err := parseCodexLayer(edited)
		if err != nil {
			return
		}
		if !record.isIntactIn(settings, program) {
			t.Errorf("an edit is missing from\n%s", edited)
		}
		if undone := record.removeFrom(edited); !bytes.Equal(undone, doc) {
			t.Errorf("%q is left of %q", undone, doc)
		}
	})
}

// Adding the hook to Claude Code's settings changes no other member.
func FuzzClaudeSettings(f *testing.F) {
	f.Add([]byte("\ufeff" + `{"env":{"A":1e400},"hooks":{"PreToolUse":[{"matcher":"x"}]},"permissions":null}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		before, err := parseObject(data)
		if err != nil {
			return
		}
		settings, _ := parseObject(data)
		addClaudeApproval(settings, "/bin/gobstopper")
		after, err := parseObject([]byte(encode(settings)))
		if err != nil || !strings.Contains(string(after["hooks"]), ApproveCommand) {
			t.Fatalf("%s: %v", encode(settings), err)
		}
		for name, value := range before {
			if name != "hooks" && name != "permissions" && encode(after[name]) != encode(value) {
				t.Errorf("%s was %s, and is %s", name, value, after[name])
			}
		}
	})
}

// What is approved is one command that reads, with nothing outside its quotes that a shell would act on.
func FuzzApproval(f *testing.F) {
	f.Add(`gobstopper show 0123456789abcdef --grep 'a;b' -C3`)
	f.Add(`gobstopper search -- "--- \w" --limit=3`)
	f.Fuzz(func(t *testing.T, line string) {
		approved, ok := approve(line)
		if !ok {
			return
		}
		var quote rune
		for _, r := range approved {
			switch {
			case r == quote:
				quote = 0
			case quote == 0 && (r == '"' || r == '\''):
				quote = r
			case quote == 0 && strings.ContainsRune(";&|<>(){}[]*?~#\\\n", r), quote != '\'' && strings.ContainsRune("$`!", r):
				t.Fatalf("%q was approved, with its %q", approved, r)
			}
		}
		words, _ := literalWords(approved)
		if quote != 0 || words[0] != programName || !slices.Contains([]string{"show", "search"}, words[1]) {
			t.Errorf("%q was approved", approved)
		}
	})
}
