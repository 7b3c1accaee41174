package client

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gobstopper/gobstopper/internal/client/plugin"
	"github.com/gobstopper/gobstopper/internal/proxy/detached"
)

// claudeSetup turns Claude Code on with a plugin in its folder of skills, which it loads with no setting. So no
// settings file is written, and no base URL can outlive a proxy: the plugin's mod sets one in each process.
type claudeSetup struct{ invocation }

func (claudeSetup) Title() string { return "Claude Code" }

func (s claudeSetup) Dir() string { return s.home("CLAUDE_CONFIG_DIR", ".claude") }

func claudePlugin(dir string, settings plugin.Settings) folder {
	files := plugin.Claude(settings)
	files[launcherFile] = launcher(settings.Program)
	return folder{dir: dir, files: files, label: plugin.ClaudeSettings, trigger: plugin.ClaudeManifest}
}

func (s claudeSetup) pluginDir() string { return filepath.Join(s.Dir(), "skills", programName) }

func (s claudeSetup) plugin(with Installation) folder {
	return claudePlugin(s.pluginDir(), plugin.Settings{Program: with.Program, Flags: with.Mode.flags()})
}

func (s claudeSetup) Installed() (*Installation, error) {
	return installedPlugin(filepath.Join(s.pluginDir(), plugin.ClaudeSettings))
}

// installedPlugin reads the file that has a plugin's settings. It returns nil if there is none.
func installedPlugin(path string) (*Installation, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	settings, err := plugin.ReadSettings(data)
	if err != nil {
		return nil, fmt.Errorf("can't read %s: %w", path, err)
	}
	return &Installation{Program: settings.Program, Mode: modeIn(settings.Flags)}, nil
}

func (s claudeSetup) On(ctx context.Context, with Installation) (*Change, error) {
	config, err := s.userConfig()
	if err != nil {
		return nil, err
	}
	ours := s.plugin(with)
	if ours.isForeign() {
		return nil, fmt.Errorf("%s is not gobstopper's, and was left alone; move it away", ours.dir)
	}
	change := &Change{program: with.Program, write: ours.write}
	if len(ours.outdated()) > 0 {
		change.stepf("Write the plugin %s, which starts %s.", ours.dir, with.Program)
	}
	if reason := config.directReason(with.Mode); reason != "" {
		change.notef("No proxy is used, because %s. Old output is cut when Claude Code would otherwise write a summary.", reason)
	} else {
		change.proxies = []detached.Spec{{Client: "claude", Gateway: config.route().gateway}}
		change.Notes = append(change.Notes, config.proxyNotes()...)
	}
	change.Notes = append(change.Notes, asNotes(s.examineLoading(ctx, config))...)
	return change, nil
}

// userConfig reads the settings that hold in every folder. It refuses a settings file that can't be read, since that may name a gateway.
func (s claudeSetup) userConfig() (*claudeConfig, error) {
	path := filepath.Join(s.Dir(), "settings.json")
	data, err := os.ReadFile(path)
	if err == nil {
		_, err = parseObject(data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("can't read %s, which was left alone: %w", path, err)
	}
	s.args = arguments{"--setting-sources=user"}
	s.env = s.env.withoutDetour()
	return s.claudeConfig()
}

func (c *claudeConfig) proxyNotes() []string {
	notes := []string{"Each session starts a proxy of its own, which ends with it."}
	if c.losesManagedSettings() {
		notes = append(notes, "warning: "+claudeLosesManagedSettings+". `gobstopper on claude` keeps them.")
	}
	if c.route().isAnthropicsOwn() {
		notes = append(notes, "Remote Control is off behind a proxy; --no-proxy keeps it.")
	}
	return notes
}

func (s claudeSetup) Off() (*Change, error) {
	ours := s.plugin(Installation{})
	change := &Change{write: func() error {
		err := ours.remove()
		_ = os.Remove(filepath.Dir(ours.dir)) // it stays if the user has skills
		return err
	}}
	if _, err := os.Stat(ours.path(ours.label)); err == nil {
		change.stepf("Remove the plugin %s.", ours.dir)
	}
	return change, nil
}
