package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/sample"
)

func TestACommandFailsIfItsOutputIsLost(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil || runtime.GOOS == "windows" { // under Wine it would be the host's
		t.Skip("this system has no /dev/full")
	}
	defer func() { _ = full.Close() }()
	u := newUser(t)
	conversation := sample.Work(1, 80)
	var data bytes.Buffer
	u.check(sample.WriteClaude(&data, conversation))
	folder := filepath.Join(u.home, ".claude", "projects", "shop")
	u.check(os.MkdirAll(folder, 0o700))
	u.check(os.WriteFile(filepath.Join(folder, conversation.ID+".jsonl"), data.Bytes(), 0o600))
	u.check(os.WriteFile(filepath.Join(u.home, "damaged.jsonl"), []byte(`{"type":"summary","leafUuid":"a"}`+"\n"), 0o600))
	u.output("apply", conversation.ID, "--out", "copy.jsonl")
	copied, err := os.ReadFile(filepath.Join(u.home, "copy.jsonl"))
	u.check(err)
	ref := regexp.MustCompile(`gobstopper show (\w+)`).FindSubmatch(copied)[1]

	lines := []string{"", "--help", "--version", "help plan", "plan --help", "man", "completion bash", "archive", "proxy", "demo", "project", "mcp"}
	for _, line := range []string{
		"list --all", "inspect ID", "plan ID", "apply ID", "verify ID", "verify damaged.jsonl", "replay ID", "restore ID",
		"search cent", "show " + string(ref), "config", "config enable", "proxy status --listen 127.0.0.1:0",
		"archive list", "archive check", "archive prune", "archive forget ID", "archive add ID",
	} {
		lines = append(lines, line, line+" --json")
	}
	input := map[string]string{
		"project": `{"messages":[]}`,
		"mcp":     `{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n",
	}
	for _, line := range lines {
		if strings.HasPrefix(line, "archive forget") {
			u.output("archive", "add", conversation.ID)
		}
		cmd := u.command(strings.Fields(strings.ReplaceAll(line, "ID", conversation.ID))...)
		var stderr strings.Builder
		cmd.Stdin = strings.NewReader(input[line])
		cmd.Stdout = full
		cmd.Stderr = &stderr
		err := cmd.Run()
		if cmd.ProcessState.ExitCode() != 1 || strings.Count(stderr.String(), "no space left on device") != 1 {
			t.Errorf("gobstopper %s: %v, with:\n%s", line, err, &stderr)
		}
	}

	for want, args := range map[int][]string{0: {"archive", "add", "--hook", "--help"}, 7: {"run", "--", "/bin/sh", "-c", "echo lost; exit 7"}} {
		cmd := u.command(args...)
		cmd.Stdout = full
		err := cmd.Run()
		if cmd.ProcessState.ExitCode() != want {
			t.Errorf("gobstopper %q: %v, want the status %d", args, err, want)
		}
	}
}
