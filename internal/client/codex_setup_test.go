package client

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func (f *fixture) setup(name string) Setup {
	return SetupOf(name, append([]string{"PATH=" + os.Getenv("PATH"), "SHELL=" + filepath.Join(f.home, "bin/bash")}, f.env...))
}

func (f *fixture) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(f.home, name))
	return string(data)
}

// on makes the change that `on` would, without its trial of a proxy.
func (f *fixture) on(name string, mode Mode) *Change {
	f.Helper()
	return f.make(f.setup(name).On(f.Context(), Installation{Program: filepath.Join(f.home, "bin", "gobstopper"), Mode: mode}))
}

func (f *fixture) off(name string) *Change {
	f.Helper()
	return f.make(f.setup(name).Off())
}

func (f *fixture) make(change *Change, err error) *Change {
	f.Helper()
	if err == nil && len(change.Steps) > 0 {
		err = change.write()
	}
	if err != nil {
		f.Fatal(err)
	}
	return change
}

// faultsOf lists the names of a client's faults, leaving out that of its stand-in's version.
func (f *fixture) faultsOf(name string) (names []string) {
	for _, fault := range f.setup(name).Examine(f.Context()) {
		if fault.Fix != "" && !fault.Harmless && fault.Name != "version" {
			names = append(names, fault.Name)
		}
	}
	return names
}

func (f *fixture) codexRoutes() []codexRoute {
	f.Helper()
	file, err := readCodexFile(filepath.Join(f.home, ".codex"))
	if err != nil || file.record == nil {
		f.Fatalf("there is no record in %s; %v", f.read(codexSettings), err)
	}
	return file.record.Routes
}

const codexSettings = ".codex/config.toml"

// codexFiles has config.toml as people write it, each with the gateway that it names.
var codexFiles = map[string]string{
	"":                                "",
	"# only a note\n":                 "",
	"model = 'x'\n[tui]\ntheme = 1\n": "",
	"[projects.'/a b']\ntrust_level='trusted'\n\n\n":                                             "",
	"  \"openai_base_url\"='https://gw.example/v1?key=\"s\"'  # office\n":                        `https://gw.example/v1?key="s"`,
	"[mcp_servers.docs]\ncommand = 'd'\n[mcp_servers.docs.env]\nN = '1'\n":                       "",
	"[mcp_servers]\ndocs = { command = 'd' }\n":                                                  "",
	"mcp_servers = { docs = { command = 'd' } }\nshell_environment_policy = { set = {} }\n":      "",
	"shell_environment_policy.inherit = 'none'\n":                                                "",
	"shell_environment_policy = { inherit = 'all' }\n":                                           "",
	"[shell_environment_policy]\nset = { A = 'b' }\n":                                            "",
	"[shell_environment_policy.set]\n":                                                           "",
	"model_provider = 'own'\n[model_providers.own]\nbase_url = \"\"\"http://own.example\"\"\"\n": "http://own.example",
	"model_provider = 'own'\nmodel_providers = { own = { base_url = 'http://own.example' } }\n":  "http://own.example",
}

func TestCodexIsTurnedOnOnceAndOffWithoutATrace(t *testing.T) {
	for clean, gateway := range codexFiles {
		for _, text := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.TrimSpace(clean)} {
			f := newFixture(t, map[string]string{codexSettings: text})
			f.on("codex", ProxyUnlessPolicy)
			on := f.read(codexSettings)
			if routes := f.codexRoutes(); len(routes) != 1 || routes[0].Gateway != gateway || !strings.Contains(on, routes[0].url()) {
				t.Errorf("%q became %q", text, on)
			}
			if again := f.on("codex", ProxyUnlessPolicy); len(again.Steps) > 0 || f.faultsOf("codex") != nil {
				t.Errorf("after %q, a second on does %q, and the faults are %q", text, again.Steps, f.faultsOf("codex"))
			}
			f.on("codex", NeverProxy)
			f.on("codex", ProxyUnlessPolicy)
			if now := f.read(codexSettings); now != on {
				t.Errorf("a change of mode and back turned %q into %q", on, now)
			}
			f.off("codex")
			if left, _ := os.ReadDir(filepath.Join(f.home, ".codex")); f.read(codexSettings) != text || len(left) != 1 || len(f.off("codex").Steps) > 0 {
				t.Errorf("%q came back as %q, among %v", text, f.read(codexSettings), left)
			}
		}
	}
}

func TestOffRemovesAConfigThatOnCreatedAndKeepsALink(t *testing.T) {
	f := newFixture(t, map[string]string{"dotfiles/codex.toml": "model = 'x'\n"})
	path := filepath.Join(f.home, codexSettings)
	f.on("codex", ProxyUnlessPolicy)
	f.off("codex")
	if err := os.Symlink(filepath.Join(f.home, "dotfiles/codex.toml"), path); err != nil {
		t.Fatal(err)
	}
	f.on("codex", ProxyUnlessPolicy)
	if !strings.Contains(f.read("dotfiles/codex.toml"), codexEntryName) {
		t.Error("the link was not written through")
	}
	f.off("codex")
	if _, err := os.Readlink(path); err != nil || f.read(codexSettings) != "model = 'x'\n" {
		t.Errorf("the link holds %q; %v", f.read(codexSettings), err)
	}
}

func TestABaseURLThatTheUserChangesLaterStaysAndIsRoutedAnew(t *testing.T) {
	f := newFixture(t, map[string]string{codexSettings: "openai_base_url = 'http://old.example'\n"})
	f.on("codex", ProxyUnlessPolicy)
	old := f.codexRoutes()[0]
	f.write(codexSettings, strings.Replace(f.read(codexSettings), `"`+old.url()+`"`, "'http://new.example'", 1))
	if faults := f.faultsOf("codex"); !slices.Equal(faults, []string{"proxy"}) {
		t.Errorf("the faults are %q", faults)
	}
	f.on("codex", ProxyUnlessPolicy)
	if route := f.codexRoutes()[0]; route.Gateway != "http://new.example" || route.Address == old.Address {
		t.Errorf("the route is %+v, and was %+v", route, old)
	}
	f.off("codex")
	if got := f.read(codexSettings); got != "openai_base_url = 'http://new.example'\n" {
		t.Errorf("off left %q", got)
	}
}

func TestATakenPortIsFoundAndLeft(t *testing.T) {
	f := newFixture(t, nil)
	f.on("codex", ProxyUnlessPolicy)
	taken := f.codexRoutes()[0].Address
	listener, err := net.Listen("tcp", taken)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			_ = connection.Close()
		}
	}()
	if faults := f.faultsOf("codex"); !slices.Equal(faults, []string{"port"}) {
		t.Errorf("the faults are %q", faults)
	}
	f.on("codex", ProxyUnlessPolicy)
	if f.codexRoutes()[0].Address == taken || f.faultsOf("codex") != nil {
		t.Errorf("on left %s", f.read(codexSettings))
	}
}

func TestAFileThatChangesMeanwhileIsLeftAlone(t *testing.T) {
	f := newFixture(t, nil)
	change, err := f.setup("codex").On(t.Context(), Installation{Program: "/gobstopper"})
	if err != nil {
		t.Fatal(err)
	}
	f.write(codexSettings, "model = 'x'\n")
	if err := change.write(); err == nil || f.read(codexSettings) != "model = 'x'\n" {
		t.Errorf("the file holds %q; %v", f.read(codexSettings), err)
	}
}

func TestRunSeesThroughTheProxyOfOn(t *testing.T) {
	f := newFixture(t, map[string]string{codexSettings: "openai_base_url = 'http://gw.example/v1'\n"})
	f.on("codex", ProxyUnlessPolicy)
	l := f.prepare("codex")
	f.expect(Route{API: OpenAI, Gateway: "http://gw.example/v1"})
	if !slices.Contains(l.args, "mcp_servers.gobstopper_proxy.required=false") {
		t.Errorf("the arguments are %q", l.args)
	}
}

func TestAWorkspacesRegionIsNeverLostSilently(t *testing.T) {
	const workspace = `{"auth_mode":"chatgpt","tokens":{"id_token":"e30.e30.c2ln"}}`
	f := newFixture(t, nil)
	keeperStarts := func() error {
		file, _ := readCodexFile(filepath.Join(f.home, ".codex"))
		_, _, err := CodexProxies([]string{codexRecordVariable + "=" + file.settings.MCP.Ours.Env.Record}, 1)
		return err
	}
	f.on("codex", ProxyUnlessPolicy)
	f.write(".codex/auth.json", workspace)
	if err := keeperStarts(); err == nil || !slices.Equal(f.faultsOf("codex"), []string{"proxy"}) {
		t.Errorf("after a later sign-in the keeper gives %v, and the faults are %q", err, f.faultsOf("codex"))
	}
	change := f.on("codex", ProxyUnlessPolicy)
	if len(f.codexRoutes()) > 0 || keeperStarts() != nil || !strings.Contains(change.Notes[0], "--proxy") {
		t.Errorf("the notes are %q, for %s", change.Notes, f.read(codexSettings))
	}
	change = f.on("codex", AlwaysProxy)
	if len(f.codexRoutes()) != 1 || keeperStarts() != nil || !strings.Contains(change.Notes[1], "warning") {
		t.Errorf("with --proxy the notes are %q, for %s", change.Notes, f.read(codexSettings))
	}
}

func TestLinesThatAreAddedLaterKeepTheirMeaningAndSurviveOff(t *testing.T) {
	for _, own := range []string{"model = 'x'\n", "model = 'x'\n\n[tui]\n"} {
		for _, later := range []string{"later = true\n", "[mcp_servers]\n", "[shell_environment_policy]\nset = { A = 'b' }\n"} {
			f := newFixture(t, map[string]string{codexSettings: own})
			f.on("codex", ProxyUnlessPolicy)
			f.write(codexSettings, f.read(codexSettings)+later)
			f.off("codex")
			if got := f.read(codexSettings); got != own+later {
				t.Errorf("%q and %q became %q", own, later, got)
			}
		}
	}
}

func TestCodexGetsNoProxyThatItCouldNotReach(t *testing.T) {
	f := newFixture(t, nil)
	f.env = []string{"HTTP_PROXY=http://web.example"}
	if change := f.on("codex", ProxyUnlessPolicy); change.UsesProxy() || !strings.Contains(change.Notes[0], "NO_PROXY") {
		t.Errorf("the notes are %q", change.Notes)
	}
	f.env = append(f.env, "no_proxy=localhost, 127.0.0.1")
	if change := f.on("codex", ProxyUnlessPolicy); !change.UsesProxy() {
		t.Errorf("the notes are %q", change.Notes)
	}
}

func TestAShellThatIsDeniedTheFunctionIsAFinding(t *testing.T) {
	f := newFixture(t, map[string]string{codexSettings: "shell_environment_policy.include_only = ['PATH']\n"})
	f.on("codex", ProxyUnlessPolicy)
	if faults := f.faultsOf("codex"); !slices.Equal(faults, []string{"shell"}) {
		t.Errorf("the faults are %q", faults)
	}
}
