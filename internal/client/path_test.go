package client

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestOnlyThisProgramInAnAbsoluteFolderCounts(t *testing.T) {
	f := newFixture(t, map[string]string{"older/gobstopper": "", "project/gobstopper": ""})
	bin := filepath.Join(f.home, "bin")
	for path, want := range map[string]bool{
		bin: true, "/nowhere:" + bin: true, bin + ":.": true,
		"": false, f.home + "/older:" + bin: false, ".:" + bin: false, ":" + bin: false, "../bin": false,
	} {
		if got := leadsTo(path, filepath.Join(bin, "gobstopper")); got != want {
			t.Errorf("%q leads to this program: %v", path, got)
		}
	}
}

func TestCodexsCommandsAlwaysGetAPathWithThisProgram(t *testing.T) {
	f := newFixture(t, map[string]string{"project/.codex/config.toml": "shell_environment_policy.set.PATH = '/project'"})
	const mine = "shell_environment_policy.set.PATH = '/mine'\n"
	trusted := mine + "projects.'" + f.home + "/project'.trust_level = 'trusted'"
	for _, c := range []struct {
		config string
		args   []string
		want   string
	}{
		{"", nil, f.home + "/bin"},
		{mine, nil, ":/mine"},
		{trusted, nil, ":/project"},
		{trusted, []string{"--cd", f.home}, ":/mine"},
		{trusted, []string{"-c", "shell_environment_policy.set.PATH=/flag"}, ":/flag"},
	} {
		f.write(".codex/config.toml", c.config)
		l := f.prepare(append([]string{"codex"}, c.args...)...)
		if !slices.Contains(l.args, `shell_environment_policy.set.PATH="`+l.scratch+c.want+`"`) {
			t.Errorf("with %q, the arguments are %q", c.config, l.args)
		}
	}
	f.expectNotice(f.prepare("codex", "-c", "features.shell_snapshot=false"), "login shell")
}

func TestCodexsCommandsFindTheArchiveWithoutAHome(t *testing.T) {
	f := newFixture(t, map[string]string{".codex/config.toml": "shell_environment_policy.inherit = 'none'"})
	if l := f.prepare("codex"); !slices.Contains(l.args, `shell_environment_policy.set.XDG_DATA_HOME="`+f.home+`/.local/share"`) {
		t.Errorf("the arguments are %q", l.args)
	}
}

func TestAPathInClaudesSettingsGetsThisProgram(t *testing.T) {
	f := newFixture(t, map[string]string{".claude/settings.json": `{"env":{"PATH":"/mine"}}`})
	l := f.prepare("claude")
	if path, _ := variableIn([]object{f.settingsOf(l)}, "PATH"); path != l.scratch+":/mine" || !leadsTo(path, l.options.Self) {
		t.Errorf("the PATH is %q", path)
	}
}
