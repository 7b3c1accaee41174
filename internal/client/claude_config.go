package client

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/platform"
)

// claudeManagedDir holds the settings that an administrator has put on this machine.
var claudeManagedDir = managedDir("/etc/claude-code", "/Library/Application Support/ClaudeCode", `C:\Program Files\ClaudeCode`)

// managedDir chooses this system's folder for a client's managed settings.
func managedDir(unix, macOS, windows string) string {
	switch platform.Here {
	case platform.MacOS:
		return macOS
	case platform.Windows:
		return windows
	default:
		return unix
	}
}

// claudeConfig is what Claude Code will read as it starts. Each list of settings has the weakest first.
type claudeConfig struct {
	env environment
	// dir is Claude Code's own folder.
	dir string
	// state gives its .claude.json, which may be large and so is read only when it is needed.
	state func() object
	// own are the settings of the user and of the project, and last those of --settings. They win over the environment.
	own []object
	// managed are the administrator's, which win over all.
	managed []object
	// untrusted are the project's, if they will apply only once the user trusts its folder.
	untrusted []object
	flag      claudeSettingsFlag
}

// claudeEnvironment is the config of a process that is running, whose environment already has what its own settings add.
func (in invocation) claudeEnvironment() *claudeConfig {
	return &claudeConfig{
		env: in.env, managed: readClaudeManaged(),
		dir:   in.home("CLAUDE_CONFIG_DIR", ".claude"),
		state: sync.OnceValue(func() object { return readObject(in.home("CLAUDE_CONFIG_DIR", ""), ".claude.json") }),
	}
}

func (in invocation) claudeConfig() (*claudeConfig, error) {
	flag, err := readClaudeSettingsFlag(in.args)
	if err != nil {
		return nil, err
	}
	c := in.claudeEnvironment()
	c.flag = flag
	c.own = []object{c.state()}

	sources := []string{"user", "project", "local"}
	if chosen := in.args.last("--setting-sources"); chosen.end > 0 {
		sources = strings.FieldsFunc(chosen.value, func(r rune) bool { return r == ',' || r == ' ' })
	}
	if slices.Contains(sources, "user") {
		c.own = append(c.own, readObject(c.dir, "settings.json"))
	}
	dir := fileio.Resolved(".")
	var project []object
	if slices.Contains(sources, "project") {
		project = append(project, readObject(dir, ".claude", "settings.json"))
	}
	if slices.Contains(sources, "local") {
		project = append(project, readObject(dir, ".claude", "settings.local.json"), readObject(repositoryOf(dir), ".claude", "settings.local.json"))
	}
	// A repository must not be able to have the user's key sent to a host of its choice before it is trusted.
	if in.args.has("-p", "--print") || trusts(c.state().member("projects"), dir) {
		c.own = append(c.own, project...)
	} else if dir != fileio.Resolved(in.home("", "")) {
		c.untrusted = project
	}
	c.own = append(c.own, flag.settings)
	return c, nil
}

func readClaudeManaged() []object {
	managed := []object{readObject(claudeManagedDir, "managed-settings.json")}
	dropIns, _ := filepath.Glob(filepath.Join(claudeManagedDir, "managed-settings.d", "[^.]*.json")) // the pattern is well formed
	for _, file := range dropIns {
		managed = append(managed, readObject(file))
	}
	return managed
}

// variable is the value that Claude Code will have for an environment variable.
func (c *claudeConfig) variable(name string) string {
	value, _ := c.lookUp(name)
	return value
}

func (c *claudeConfig) lookUp(name string) (value string, found bool) {
	if value, found := variableIn(slices.Concat(c.own, c.managed), name); found {
		return value, true
	}
	return c.env.lookUp(name)
}

// isOn reads a variable as Claude Code reads a switch.
func (c *claudeConfig) isOn(name string) bool {
	value := strings.ToLower(strings.TrimSpace(c.variable(name)))
	return slices.Contains([]string{"1", "true", "yes", "on"}, value)
}

// variableIn is the value that the strongest of these settings gives a variable. A number or a boolean counts as its text.
func variableIn(settings []object, name string) (value string, found bool) {
	raw := settingIn[json.RawMessage](settings, "env", name)
	if raw == nil {
		return "", false
	}
	if err := json.Unmarshal(raw, &value); err != nil {
		return string(raw), true
	}
	return value, true
}

func setsVariable(settings []object, name string) bool {
	_, found := variableIn(settings, name)
	return found
}

// settingIn is the value that the strongest of these settings has at a path, or the zero value.
func settingIn[T any](settings []object, path ...string) T {
	var value T
	for _, source := range settings {
		source.get(&value, path...)
	}
	return value
}

// trusts reports whether the user has trusted a folder, or one above it in the same repository.
func trusts(projects object, dir string) bool {
	root := repositoryOf(dir)
	return findUp(dir, func(folder string) bool {
		var accepted bool
		projects.get(&accepted, filepath.ToSlash(folder), "hasTrustDialogAccepted")
		aboveRepository := isRepository(root) && len(folder) < len(root)
		return accepted && !aboveRepository
	}) != ""
}
