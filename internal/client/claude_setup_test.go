package client

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const claudesPlugin = ".claude/skills/gobstopper/"

func TestClaudeIsTurnedOnWithoutItsSettings(t *testing.T) {
	f := newFixture(t, map[string]string{".claude/settings.json": claudeGateway, ".claude/skills/own/SKILL.md": "mine"})
	if first := f.on("claude", ProxyUnlessPolicy); len(first.Steps) != 1 || len(first.proxies) != 1 || len(f.on("claude", ProxyUnlessPolicy).Steps) > 0 {
		t.Errorf("on does %q, having tried %+v", first.Steps, first.proxies)
	}
	f.on("claude", NeverProxy)
	if with, err := f.setup("claude").Installed(); err != nil || with.Mode != NeverProxy || f.faultsOf("claude") != nil {
		t.Errorf("it is set up with %+v, and has the faults %q; %v", with, f.faultsOf("claude"), err)
	}
	f.off("claude")
	if left, _ := os.ReadDir(filepath.Join(f.home, ".claude/skills")); len(left) != 1 || f.read(".claude/settings.json") != claudeGateway {
		t.Errorf("off left %v", left)
	}
}

func TestAFolderOfTheUsersIsNeverTakenOver(t *testing.T) {
	f := newFixture(t, map[string]string{claudesPlugin + "SKILL.md": "mine", ".config/opencode/plugins/gobstopper.js": "mine"})
	for _, name := range []string{"claude", "opencode"} {
		if _, err := f.setup(name).On(t.Context(), Installation{}); err == nil || len(f.off(name).Steps) > 0 {
			t.Errorf("%s: on gave %v", name, err)
		}
	}
}

func TestAnInterruptedOnLoadsNoHalfOfAPlugin(t *testing.T) {
	f := newFixture(t, nil)
	ours := f.setup("claude").(claudeSetup).plugin(Installation{})
	if order := ours.outdated(); order[0] != ours.label || order[len(order)-1] != ours.trigger {
		t.Errorf("the files are written in the order %q", order)
	}
}

func TestClaudeHasNoProxyWhereOneWouldLoseSomething(t *testing.T) {
	const team = `{"oauthAccount":{"organizationType":"claude_team"}}`
	for name, c := range map[string]struct {
		files map[string]string
		env   string
		mode  Mode
		want  string
	}{
		"a plain user":        {want: ""},
		"a team":              {files: map[string]string{".claude.json": team}, want: "--proxy"},
		"a team that chose":   {files: map[string]string{".claude.json": team}, mode: AlwaysProxy, want: ""},
		"a team's token":      {env: "CLAUDE_CODE_SUBSCRIPTION_TYPE=enterprise", want: "--proxy"},
		"Bedrock":             {env: "CLAUDE_CODE_USE_BEDROCK=1", mode: AlwaysProxy, want: "Bedrock"},
		"the desktop app":     {env: "CLAUDE_CODE_ENTRYPOINT=claude-desktop", want: "routes its requests"},
		"the standing proxy":  {env: "ANTHROPIC_BASE_URL=http://127.0.0.1:8260", want: "standing proxy"},
		"a key that's locked": {env: "CLAUDE_CODE_CLIENT_CERT=/missing.pem", want: "CLAUDE_CODE_CLIENT_CERT"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.files)
			f.env = []string{c.env}
			change := f.on("claude", c.mode)
			if (len(change.proxies) == 1) != (c.want == "") || !strings.Contains(change.Notes[0], c.want) {
				t.Errorf("on tries %d proxies, and notes %q", len(change.proxies), change.Notes)
			}
			if c.want == "" {
				return
			}
			if routing := (Process{ID: 1, Env: f.env, Mode: c.mode}).RouteClaude(t.Context()); !strings.Contains(routing.Direct, c.want) || len(routing.Variables) > 0 {
				t.Errorf("a session gets %+v", routing)
			}
		})
	}
}

func TestClaudesUsualFindings(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"base URL": {".claude/settings.json": `{"env":{"ANTHROPIC_BASE_URL":"http://127.0.0.1:1"}}`},
		"settings": {".claude/settings.json": `{"enabledPlugins":{"gobstopper@skills-dir":false}}`},
	} {
		f := newFixture(t, files)
		f.on("claude", ProxyUnlessPolicy)
		if got := f.faultsOf("claude"); !slices.Equal(got, []string{want}) {
			t.Errorf("the faults are %q, want %q", got, want)
		}
	}
}

// foundryDetour is an environment of the user's, and the same with a detour that changes every variable that one can.
func foundryDetour(t *testing.T) (own, detoured environment) {
	newFixture(t, nil)
	own = environment{"CLAUDE_CODE_USE_FOUNDRY=1", "ANTHROPIC_FOUNDRY_RESOURCE=it's", "ANTHROPIC_FOUNDRY_BASE_URL=https://gw.example", "NO_PROXY=a"}
	return own, Process{ID: 7}.withDetour(invocation{env: slices.Clone(own)}.claudeEnvironment(), "http://127.0.0.1:1")
}

func TestADetourIsUndoneButForWhatWasChangedSince(t *testing.T) {
	own, detoured := foundryDetour(t)
	if back := detoured.withoutDetour(); !slices.Equal(slices.Sorted(slices.Values(back)), slices.Sorted(slices.Values(own))) || !detoured.takes(detoured.detour()) {
		t.Errorf("%q came back as %q", own, back)
	}
	detoured.set(foundryURL, "https://other.example")
	if back := detoured.withoutDetour(); back.get(foundryURL) != "https://other.example" || detoured.takes(detoured.detour()) {
		t.Errorf("a later value came back as %q", back.get(foundryURL))
	}
}

func TestAProcessThatCanHaveNoProxyLeavesAnInheritedOne(t *testing.T) {
	_, detoured := foundryDetour(t)
	routing := Process{ID: 8, Env: detoured}.RouteClaude(t.Context()) // it has no program to start
	if url := routing.Variables[foundryURL]; url == nil || *url != "https://gw.example" || !routing.Unexpected {
		t.Errorf("it gets %+v", routing)
	}
}

func TestTheModCanSetEveryVariableOfADetour(t *testing.T) {
	_, foundry := foundryDetour(t)
	names := slices.Collect(maps.Keys(foundry.detour().Was))
	for _, env := range []environment{nil, {"CLAUDE_CODE_USE_ANTHROPIC_AWS=1"}} {
		names = slices.AppendSeq(names, maps.Keys(invocation{env: env}.claudeEnvironment().throughProxy("")))
	}
	mod := claudeSetup{}.plugin(Installation{}).files["hooks/register.js"]
	for _, name := range names {
		if !regexp.MustCompile(name + `: \(value\) => \$\.env\.set\("` + name + `"`).Match(mod) {
			t.Errorf("the mod can't set %s", name)
		}
	}
}

func TestOpencodeIsToldToUseRunUntilItsPluginsLoadAtOnce(t *testing.T) {
	f := newFixture(t, nil)
	if change := f.on("opencode", ProxyUnlessPolicy); !change.StaysOff || len(change.Steps) > 0 || !strings.Contains(change.Notes[0], "gobstopper run") {
		t.Errorf("%+v", change)
	}
	f.write(".config/opencode/node_modules/@opencode-ai/plugin/package.json", "{}")
	f.on("opencode", ProxyUnlessPolicy)
	if with, err := f.setup("opencode").Installed(); err != nil || with == nil || len(f.on("opencode", NeverProxy).Steps) != 1 {
		t.Errorf("it is set up with %+v; %v", with, err)
	}
}

func TestOpencodeRoutesOnlyWhatAProxyCanStandInFor(t *testing.T) {
	f := newFixture(t, map[string]string{".local/share/opencode/auth.json": `{"openai":{"type":"oauth"},"anthropic":{"type":"api"}}`})
	config := opencodeConfig{Providers: map[string]opencodeProvider{}}
	for id, url := range map[string]string{"own": "http://own.example/v1", "amazon-bedrock": "https://b.example", "template": "https://${HOST}", "known": ""} {
		var provider opencodeProvider
		provider.Options.URL = url
		config.Providers[id] = provider
	}
	if got := (invocation{env: f.env}).opencodeGateways(config); !maps.Equal(got, map[string]string{"anthropic": "", "own": "http://own.example/v1"}) {
		t.Errorf("the gateways are %q", got)
	}
}

func TestAMovedBinaryIsAFault(t *testing.T) {
	for _, name := range []string{"claude", "codex"} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, nil)
			f.on(name, NeverProxy)
			if faults := f.faultsOf(name); faults != nil {
				t.Fatalf("before the move, the faults are %q", faults)
			}
			if err := os.Rename(filepath.Join(f.home, "bin/gobstopper"), filepath.Join(f.home, "gobstopper")); err != nil {
				t.Fatal(err)
			}
			if faults := f.faultsOf(name); !slices.Equal(faults, []string{"program"}) {
				t.Errorf("the faults are %q", faults)
			}
		})
	}
}
