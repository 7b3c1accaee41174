package report

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func analyseAs(t testing.TB, format formattest.Format, c sample.Conversation, policy plan.Policy) *Report {
	t.Helper()
	return analyseFile(t, format.Bytes(t, c), policy)
}

func analyseFile(t testing.TB, data []byte, policy plan.Policy) *Report {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "session.jsonl")
	check(t, os.WriteFile(path, data, 0o600))
	s, err := session.Homes{Claude: dir, Codex: dir}.Open(session.Entry{Path: path}, transcript.Options{Past: true})
	check(t, err)
	defer s.Close()
	r, err := New(t.Context(), s, policy, nil)
	check(t, err)
	return r
}

// analyse reports on a conversation as a Claude Code session.
func analyse(t testing.TB, c sample.Conversation, policy plan.Policy) *Report {
	t.Helper()
	return analyseAs(t, formattest.All[0], c, policy)
}

func asText(t testing.TB, r *Report, colour bool) string {
	var out strings.Builder
	check(t, r.WriteText(&out, colour))
	return out.String()
}

func asPage(t testing.TB, r *Report) []byte {
	var out bytes.Buffer
	check(t, r.WriteHTML(&out))
	return out.Bytes()
}

// withText is a session in which text is the title, the directory, the model, the id, and every other call's tool and path.
func withText(t testing.TB, text string) *Report {
	c := sample.Work(2, 100)
	c.Dir = "/" + text
	for i := range c.Steps {
		for k := range c.Steps[i].Calls {
			if call := &c.Steps[i].Calls[k]; i%2 == 0 && call.Tool == "Read" {
				call.Input.Path = text
			} else if i%2 == 0 {
				call.Tool = fmt.Sprint(text, i)
				call.Input = sample.Input{Command: text}
			}
		}
	}
	r := analyse(t, c, plan.Default())
	r.Title = text
	r.Model = text
	r.ID = text
	r.Notices = []string{text}
	return r
}
