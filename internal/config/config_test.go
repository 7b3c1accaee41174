package config

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func tomlFile(t *testing.T, text string) Sources {
	return Sources{Config: write(t, filepath.Join(t.TempDir(), "config.toml"), text)}
}

func TestBothEndsOfEveryRange(t *testing.T) {
	for line, inRange := range map[string]bool{
		"floor_tokens = 1024": true, "floor_tokens = 1023": false, "floor_tokens = 249_999": true, "floor_tokens = 250_000": false,
		"trigger_tokens = 40001": true, "trigger_tokens = 40000": false, "trigger_tokens = 1000000": true, "trigger_tokens = 1000001": false,
		"min_savings_tokens = 0": true, "min_savings_tokens = -1": false, "min_savings_tokens = 250000": true, "min_savings_tokens = 250001": false,
		"min_interval_ms = 1000": true, "min_interval_ms = 999": false, "min_interval_ms = 3600000": true, "min_interval_ms = 3600001": false,
		"min_interval_ms = 18446744078709": false, // as nanoseconds, this wraps to five seconds
		"keep_recent_tool_outputs = 8":     true, "keep_recent_tool_outputs = 7": false,
		"floor_tokens = 2000.5": false, `floor_tokens = "2000"`: false, `enabled = "no"`: false, `strategy = "fast"`: false,
		`protect = ["a/**"]`: true, `protect = ["a["]`: false, `protect = "Read"`: false, `judge = "on"`: false,
	} {
		_, err := tomlFile(t, "[policy]\n"+line).Load()
		key, value, _ := strings.Cut(line, " = ")
		named := key + " is " + strings.ReplaceAll(value, "_", "")
		if (err == nil) != inRange || err != nil && (!strings.Contains(err.Error(), named) || !strings.Contains(err.Error(), "must be")) {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"[policy]\ntriger_tokens = 1":           `unknown key "triger_tokens" = 1`,
		"enabled = false":                       "it belongs under [policy]",
		"[provider.claudio]":                    "the providers are claude, claude_code, codex",
		"[provider.codex]\nfloor_tokens = 1":    "[provider.codex]",
		"[provider.codex]\nopenai_upstream = 1": "it belongs under [proxy]",
		"[proxy]\nopenai_upstream = 'nowhere'":  "an http or https URL",
		"policy = 3":                            "must be a table",
		"[policy]\n\nenabled = nope":            "line 3, column 11",
		"[policy]\nfloor_tokens = inf":          "inf",
	} {
		if _, err := tomlFile(t, text).Load(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", text, err, want)
		}
	}
}

func TestSetKeepsTheRest(t *testing.T) {
	for before, after := range map[string]string{
		"":                                   "[policy]\nenabled = false\n",
		"# mine":                             "# mine\n\n[policy]\nenabled = false",
		"[policy] # a\n  enabled=true # b\n": "[policy] # a\n  enabled=false # b\n",
		"# enabled = true\r\n[ policy ] # a\r\nmid_turn=true":  "# enabled = true\r\n[ policy ] # a\r\nmid_turn=true\r\nenabled = false",
		"[provider.codex]\nenabled = true\n[policy]":           "[provider.codex]\nenabled = true\n[policy]\nenabled = false",
		"[policy]\njudge_model = '''\nenabled = true\n'''":     "[policy]\njudge_model = '''\nenabled = true\n'''\nenabled = false",
		"policy.'enabled' = true":                              "policy.'enabled' = false",
		"'policy'.mid_turn = true":                             "'policy'.mid_turn = true\npolicy.enabled = false",
		"policy = { mid_turn = true }":                         "policy = { mid_turn = true, enabled = false }",
		"policy = {}":                                          "policy = {enabled = false}",
		"policy = { mid_turn = true, enabled = true } # short": "policy = { mid_turn = true, enabled = false } # short",
	} {
		path := tomlFile(t, before).Config
		err := disable(path)
		if got, _ := os.ReadFile(path); err != nil || string(got) != after {
			t.Errorf("%q became %q, want %q; %v", before, got, after, err)
		}
	}
}

func TestSetWritesThroughALink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege on Windows")
	}
	target := tomlFile(t, "").Config
	link := filepath.Join(t.TempDir(), "link.toml")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	err := disable(link)
	if got, _ := os.ReadFile(target); err != nil || !strings.Contains(string(got), "enabled = false") {
		t.Errorf("the link's target holds %q; %v", got, err)
	}
}

func TestLiveFollowsTheFileAndOutlivesAFault(t *testing.T) {
	sources := tomlFile(t, "[provider.codex]\nfloor_tokens = 2000\n")
	warnings := 0
	live, err := sources.Watch(func(error) { warnings++ })
	if err != nil {
		t.Fatal(err)
	}
	expect := func(want string) {
		t.Helper()
		codex := live.For("codex").Policy
		other := live.For("opencode").Policy
		if got := fmt.Sprint(codex.Enabled, codex.Floor, other.Floor, warnings); got != want {
			t.Errorf("enabled, the two floors and the warnings are %s, want %s", got, want)
		}
	}
	expect("true 2000 40000 0")
	if err := disable(sources.Config); err != nil {
		t.Fatal(err)
	}
	expect("false 2000 40000 0")
	write(t, sources.Config, "[policy")
	expect("false 2000 40000 1")
	write(t, sources.Config, "")
	expect("true 40000 40000 1")
}

func disable(path string) error { return set(path, "enabled", "false") }

func set(path, name, value string) error {
	place, err := FindPlace(name)
	if err != nil {
		return err
	}
	change, err := Set(path, place, json.RawMessage(value))
	if err != nil {
		return err
	}
	return change.Write()
}
