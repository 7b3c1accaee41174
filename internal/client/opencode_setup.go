package client

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gobstopper/gobstopper/internal/client/plugin"
	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/proxy/detached"
)

// opencodeTested is the oldest opencode that the plugin is known to work with.
const opencodeTested = "1.18.33"

// opencodeSetup turns opencode on with one file in its folder of plugins, which starts proxies for each process.
type opencodeSetup struct{ invocation }

func (opencodeSetup) Title() string { return "opencode" }

func (s opencodeSetup) Dir() string {
	return filepath.Join(s.home("XDG_CONFIG_HOME", ".config"), "opencode")
}

func (s opencodeSetup) pluginFile() string {
	return filepath.Join(s.Dir(), "plugins", programName+".js")
}

// pluginPackage is what opencode fetches from npm in the background. Once it has any plugin, every start waits for
// that, which without a network takes more than a minute.
func (s opencodeSetup) pluginPackage() string {
	return filepath.Join(s.Dir(), "node_modules", "@opencode-ai", "plugin")
}

func (s opencodeSetup) Installed() (*Installation, error) { return installedPlugin(s.pluginFile()) }

func (s opencodeSetup) On(ctx context.Context, with Installation) (*Change, error) {
	if _, err := s.Installed(); err != nil {
		return nil, fmt.Errorf("%w, and was left alone; move it away", err)
	}
	if reason := s.obstacle(ctx, with.Mode); reason != "" {
		change, err := s.Off()
		change.StaysOff = true
		change.notef("%s. Use `gobstopper run -- opencode`.", reason)
		return change, err
	}
	source := plugin.Opencode(plugin.Settings{Program: with.Program})
	change := &Change{program: with.Program, proxies: []detached.Spec{{Client: "opencode"}}}
	change.write = func() error { return fileio.Replace(s.pluginFile(), source) }
	if present, _ := os.ReadFile(s.pluginFile()); !bytes.Equal(present, source) { // there may be none
		change.stepf("Write the plugin %s, which starts %s.", s.pluginFile(), with.Program)
	}
	change.notef("Each process starts proxies of its own, which end with it. Its sessions are not archived.")
	return change, nil
}

// obstacle says why opencode is not to have the plugin, or is "".
func (s opencodeSetup) obstacle(ctx context.Context, mode Mode) string {
	if mode == NeverProxy {
		return "Without a proxy nothing can be done for it"
	}
	if _, err := os.Stat(s.pluginPackage()); err != nil {
		return "It has not yet fetched its package for plugins, and a plugin would make each start wait for that"
	}
	if version := s.version(ctx); version.Fix != "" {
		return version.Detail
	}
	return ""
}

func (s opencodeSetup) Off() (*Change, error) {
	change := &Change{write: func() error {
		err := os.Remove(s.pluginFile())
		_ = os.Remove(filepath.Dir(s.pluginFile())) // it stays if the user has plugins
		return err
	}}
	if installed, _ := s.Installed(); installed != nil { // a file that can't be read is not ours
		change.stepf("Remove the plugin %s.", s.pluginFile())
	}
	return change, nil
}

func (s opencodeSetup) version(ctx context.Context) Finding {
	return s.examineVersion(ctx, "opencode", opencodeTested, "Run `opencode upgrade`.")
}

func (s opencodeSetup) Examine(ctx context.Context) []Finding {
	findings := []Finding{s.version(ctx)}
	with, _ := s.Installed() // the caller has reported it if that fails
	if with == nil {
		return findings
	}
	return append(findings, examineProgram("opencode", *with), examinePath(s.env.get("PATH"), with.Program))
}
