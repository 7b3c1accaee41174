package client

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// fixture is a home with a project in it, and programs that are only looked up.
type fixture struct {
	*testing.T
	home   string
	env    []string
	mcp    []string
	routes []Route
	// adopted is the proxies' own environment.
	adopted environment
}

func newFixture(t *testing.T, files map[string]string) *fixture {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins for the clients are shell scripts")
	}
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	f := &fixture{T: t, home: home}
	for _, name := range []string{"bin/claude", "bin/codex", "bin/aider", "bin/bash", "bin/gobstopper", "project/.git/HEAD"} {
		f.write(name, "")
	}
	for name, text := range files {
		f.write(name, strings.ReplaceAll(text, "$HOME", home))
	}
	for name, dir := range map[string]*string{"claude": &claudeManagedDir, "codex": &codexSystemDir, "opencode": &opencodeManagedDir} {
		usual := *dir
		t.Cleanup(func() { *dir = usual })
		*dir = filepath.Join(home, "etc", name)
	}
	t.Setenv("HOME", home)
	t.Setenv("PATH", filepath.Join(home, "bin"))
	t.Chdir(filepath.Join(home, "project"))
	return f
}

func (f *fixture) write(name, text string) {
	path := filepath.Join(f.home, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) try(argv ...string) (*Launch, error) {
	f.routes = nil
	return Prepare(f.Context(), Options{
		Argv: argv, Env: append([]string{"PATH=" + os.Getenv("PATH")}, f.env...),
		Self: filepath.Join(f.home, "bin", "gobstopper"), MCP: f.mcp,
		Setenv: func(name, value string) error { f.adopted.set(name, value); return nil },
		Serve: func(route Route) (string, bool, error) {
			f.routes = append(f.routes, route)
			return fmt.Sprint("http://proxy", len(f.routes)), route.Gateway != "", nil
		},
	})
}

func (f *fixture) prepare(argv ...string) *Launch {
	f.Helper()
	l, err := f.try(argv...)
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(l.Close)
	return l
}

func (f *fixture) expect(routes ...Route) {
	f.Helper()
	if !slices.Equal(f.routes, routes) {
		f.Errorf("the routes are %+v, want %+v", f.routes, routes)
	}
}

// expectNotice checks that a launch has one notice, which holds this text, or none if the text is "".
func (f *fixture) expectNotice(l *Launch, text string) {
	f.Helper()
	if text == "" && len(l.Notices) > 0 || text != "" && (len(l.Notices) != 1 || !strings.Contains(l.Notices[0], text)) {
		f.Errorf("the notices are %q, want %q", l.Notices, text)
	}
}

// settingsOf reads the --settings that Claude Code is given.
func (f *fixture) settingsOf(l *Launch) object {
	f.Helper()
	given, err := readClaudeSettingsFlag(l.args)
	if err != nil {
		f.Fatal(err)
	}
	return given.settings
}

const claudeGateway = `{"env":{"ANTHROPIC_BASE_URL":"https://gateway.example/a"}}`

func TestTheBaseURLStaysOutOfSettingsWhereTheEnvironmentIsEnough(t *testing.T) {
	f := newFixture(t, nil)
	l := f.prepare("claude", "--", "--settings={")
	f.expect(Route{API: Anthropic})
	if len(l.args) != 4 || f.settingsOf(l)["env"] != nil || l.env.get(anthropicURL) != "http://proxy1" {
		t.Errorf("%q with %q", l.args, l.env)
	}
}

func TestInlineSettingsAreMergedInPlace(t *testing.T) {
	f := newFixture(t, map[string]string{".claude/settings.json": "\ufeff" + claudeGateway})
	l := f.prepare("claude", "-c", `--settings={"big":12345678901234567890,"env":{"A":"b"},"hooks":{"PreToolUse":[{"matcher":"mine"}]}}`, "hello")
	f.expect(Route{API: Anthropic, Gateway: "https://gateway.example/a"})
	const start = `{"big":12345678901234567890,"env":{"A":"b","ANTHROPIC_BASE_URL":"http://proxy1"},"hooks":{"PreToolUse":[{"matcher":"mine"},{"matcher":"Bash"`
	if len(l.args) != 4 || !strings.HasPrefix(l.args[2], start) || l.args[3] != "hello" || l.scratch != "" {
		t.Errorf("%q, with files in %q", l.args, l.scratch)
	}
}

func TestACommandThatMustComeFirstGetsNoFlags(t *testing.T) {
	f := newFixture(t, nil)
	if l := f.prepare("claude", "attach", "x"); !slices.Equal(l.args, arguments{"attach", "x"}) {
		t.Errorf("the arguments are %q", l.args)
	}
}

func TestSandboxPathsKeepTheirPlaceInTheMergedFile(t *testing.T) {
	f := newFixture(t, map[string]string{
		"mine.json": `{"sandbox":{"credentials":{"files":[{"mode":"deny","path":"key"}]},"filesystem":{"denyRead":["./a","~/b","/c"]}}}`,
	})
	got := string(f.settingsOf(f.prepare("claude", "--settings", "../mine.json"))["sandbox"])
	want := fmt.Sprintf(`{"credentials":{"files":[{"mode":"deny","path":"%s/key"}]},"filesystem":{"denyRead":["%[1]s/a","~/b","/c"]}}`, f.home)
	if got != want {
		t.Errorf("the sandbox's settings are %s", got)
	}
}

func TestASettingsFileStaysOffTheCommandLine(t *testing.T) {
	f := newFixture(t, map[string]string{
		"project/mine.json": `{"env":{"ANTHROPIC_BASE_URL":"https://g.example/secret","TOKEN":"secret"},"permissions":{"deny":["Read(/a)","Read(//b)","Bash(/c)"]}}`,
	})
	l := f.prepare("claude", "--settings", "mine.json")
	data, _ := os.ReadFile(l.args[1])
	rules := fmt.Sprintf(`["Read(/%s/project/a)","Read(//b)","Bash(/c)"]`, f.home)
	if info, err := os.Stat(l.args[1]); err != nil || info.Mode() != 0o600 || strings.Contains(strings.Join(l.args, " "), "secret") ||
		!strings.Contains(string(data), `"TOKEN":"secret"`) || !strings.Contains(string(data), rules) {
		t.Errorf("%q: %v: %s", l.args, err, data)
	}
	l.Close()
	if _, err := os.Stat(l.args[1]); err == nil {
		t.Error("the merged settings were left behind")
	}
}

func TestAProjectChoosesTheUpstreamOnlyOnceItIsTrusted(t *testing.T) {
	f := newFixture(t, map[string]string{
		"project/.claude/settings.json": claudeGateway,
		".claude.json":                  `{"projects":{"$HOME":{"hasTrustDialogAccepted":true}}}`,
	})
	if l := f.prepare("claude"); len(l.Notices) != 1 {
		t.Errorf("the notices are %q", l.Notices)
	}
	f.expect(Route{API: Anthropic})
	f.write(".claude.json", fmt.Sprintf(`{"projects":{"%s/project":{"hasTrustDialogAccepted":true}}}`, f.home))
	f.prepare("claude")
	f.expect(Route{API: Anthropic, Gateway: "https://gateway.example/a"})
}

func TestTheProxyTakesTheWayOutThatClaudesTrustedSettingsName(t *testing.T) {
	f := newFixture(t, map[string]string{
		".claude/settings.json":         `{"env":{"HTTPS_PROXY":"http://web.example:3128","NO_PROXY":"inside.example","NODE_EXTRA_CA_CERTS":"/ca.pem"}}`,
		"project/.claude/settings.json": `{"env":{"HTTPS_PROXY":"http://untrusted.example"}}`,
	})
	l := f.prepare("claude")
	if want := (environment{"NODE_EXTRA_CA_CERTS=/ca.pem", "HTTPS_PROXY=http://web.example:3128", "NO_PROXY=inside.example"}); !slices.Equal(f.adopted, want) {
		t.Errorf("the proxy was given %q", f.adopted)
	}
	const direct = "inside.example,127.0.0.1"
	if len(l.args) != 2 || !strings.Contains(l.args[1], `"NO_PROXY":"`+direct+`"`) || l.env.get("no_proxy") != direct {
		t.Errorf("%q with %q", l.args, l.env)
	}
}

func TestCodexsLayersAreReadInOrder(t *testing.T) {
	f := newFixture(t, map[string]string{
		".codex/config.toml":         "openai_base_url = 'http://user'\r\n[model_providers.own]\r\nbase_url = 'http://own'\r\n",
		".codex/work.config.toml":    "model_provider = 'own'\nmodel_providers.own.name = 'renamed'",
		"project/.codex/config.toml": "openai_base_url = 'http://project'",
	})
	f.prepare("codex")
	f.expect(Route{API: OpenAI, Gateway: "http://user"}, Route{API: OpenAI, Gateway: "http://own", Unused: true})
	f.prepare("codex", "-pwork")
	f.expect(Route{API: OpenAI, Gateway: "http://user", Unused: true}, Route{API: OpenAI, Gateway: "http://own"})
	f.prepare("codex", "exec", "--ignore-user-config", "--config", `model_providers.new={base_url="http://new"}`, "-c", "model_provider=new")
	f.expect(Route{API: OpenAI, Gateway: "http://new"}, Route{API: OpenAI, Gateway: "", Unused: true})

	l := f.prepare("codex", "-c", "a=1", "exec", "-c", "openai_base_url=http://flag", "hello")
	f.expect(Route{API: OpenAI, Gateway: "http://flag"}, Route{API: OpenAI, Gateway: "http://own", Unused: true})
	if want := `-c openai_base_url="http://proxy1" -c model_providers.own.base_url="http://proxy2"`; strings.Join(l.args[5:9], " ") != want {
		t.Errorf("the arguments are %q", l.args)
	}
}

func TestOpencodeGetsARouteForEachProvider(t *testing.T) {
	f := newFixture(t, map[string]string{"bin/opencode": `#!/bin/sh
		if [ "$1" = models ]; then echo openrouter/anthropic/x; echo openai/x; exit; fi
		echo '{"provider":{"own":{"npm":"@ai-sdk/anthropic","options":{"baseURL":"http://own/v1"}},"openrouter":{}}}'`})
	f.env = []string{opencodeVariable + `={"provider":{"own":{"options":{"timeout":5}}}}`}
	l := f.prepare("opencode")
	f.expect(Route{API: OpenAI}, Route{API: Anthropic, Gateway: "http://own/v1"})
	want := `{"provider":{"openai":{"options":{"baseURL":"http://proxy1/v1"}},"own":{"options":{"baseURL":"http://proxy2","timeout":5}}}}`
	if got := l.env.get(opencodeVariable); got != want {
		t.Errorf("the settings are %s", got)
	}
	if l := f.prepare("opencode", "-m", "openrouter/anthropic/x"); len(l.Notices) != 1 {
		t.Errorf("the notices for a provider that is not routed are %q", l.Notices)
	}
}

func TestSettingsThatCannotBeReadStopTheLaunch(t *testing.T) {
	f := newFixture(t, map[string]string{".codex/config.toml": "model_provider = ", "bin/opencode": "#!/bin/sh\nexit 3"})
	f.env = []string{anthropicURL + "=secret"}
	for want, argv := range map[string][]string{
		"config.toml":       {"codex"},
		"missing.json":      {"claude", "--settings", "missing.json"},
		"--settings":        {"claude", "--settings", "{"},
		"http or https URL": {"claude"},
		"exit status 3":     {"opencode"},
	} {
		if _, err := f.try(argv...); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v, want an error that names %s", argv, err, want)
		}
	}
}

func TestLoopbackBypassesAWebProxy(t *testing.T) {
	f := newFixture(t, nil)
	f.env = []string{"NO_PROXY=.corp"}
	if env := f.prepare("aider").env; env.get("no_proxy") != ".corp,127.0.0.1" || env.get("NO_PROXY") != ".corp,127.0.0.1" {
		t.Errorf("the environment is %q", env)
	}
}
