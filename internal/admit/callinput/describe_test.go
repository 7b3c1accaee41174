package callinput

import (
	"strings"
	"testing"
)

func TestDescribe(t *testing.T) {
	for _, c := range []struct{ tool, input, subject, reads string }{
		{"Read", `{"file_path":"/p/a.go","offset":3}`, "/p/a.go", "/p/a.go"},
		{"Edit", `{"old_string":"x","file_path":"/p/a.go"}`, "/p/a.go", ""},
		{"Grep", `{"path":"src","pattern":"func"}`, "func", ""},
		{"Task", `{"prompt":"Long","description":"Short"}`, "Short", ""},
		{"editor", `{"command":"view","path":"a.go"}`, "a.go", "a.go"},
		{"editor", `{"command":"create","path":"a.go"}`, "a.go", ""},
		{"shell", `"{\"command\":[\"sh\",\"-c\",\"nl -ba a.go | sed -n 1,5p\"],\"workdir\":\"/p\"}"`, "nl -ba a.go | sed -n 1,5p", "/p/a.go"},
		{"exec", `"await tools.exec_command({cmd: \"cat \\\"a b.go\\\"\"})"`, `cat "a b.go"`, "a b.go"},
		{"apply_patch", `"*** Begin Patch\n*** Update File: a.go\n+cat b.go"`, "a.go", ""},
		{"other", `{"n":1,"what":"this"}`, "this", ""},
		{"other", `null`, "", ""},
		{"other", ``, "", ""},
	} {
		if got := Describe(c.tool, []byte(c.input)); got.Subject != c.subject || strings.Join(got.Reads, ",") != c.reads {
			t.Errorf("%s %s: got %q", c.tool, c.input, got)
		}
	}
}

func TestOnlyFilesThatArePlainlyPrintedCountAsRead(t *testing.T) {
	for command, want := range map[string]string{
		"cat a.go b.go 2>/dev/null":           "a.go,b.go",
		"cd lib && head -n 20 a.go":           "lib/a.go",
		"sed -n '/a.b/,/c;d/p' a.go; rm b.go": "a.go",
		"sed -i s/a/b/ a.go":                  "",
		"sed -n":                              "",
		"cat a.go > b.go":                     "",
		"cat > a.sh <<EOF\ncat b.go\nEOF":     "",
		"cat *.go $dir/a.go":                  "",
		"echo 'x; cat a.go'":                  "",
		"go test ./... | tail -5":             "",
	} {
		all, _ := steps(command, "")
		if got := strings.Join(printedBy(all), ","); got != want {
			t.Errorf("%q reads %q, want %q", command, got, want)
		}
	}
}

func TestKeyIgnoresOnlyWhatDoesNotChangeTheFetch(t *testing.T) {
	key := Key("Bash", []byte(`{"command":"ls","limit":3}`))
	for input, same := range map[string]bool{
		`{"description":"Again", "limit":3, "command":"ls"}`: true,
		`"{\"command\":\"ls\",\"limit\":3,\"timeout\":9}"`:   true,
		`{"command":"ls","limit":4}`:                         false,
		`"ls"`:                                               false,
	} {
		if (Key("Bash", []byte(input)) == key) != same {
			t.Errorf("%s: want the same key: %v", input, same)
		}
	}
}
