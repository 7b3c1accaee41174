package client

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/internal/client/plugin"
)

// Claude Code runs background jobs under a service, which the first of them starts and which keeps that one's environment.
// Both outlive `run`, so neither may be left with the address of a proxy that has ended.

// wireClaudeJob gives a job that starts in the background the plugin, and no address: its process starts a proxy itself.
// The plugin's folder stays, since the job may be started again with the same flags at any time.
func (l *Launch) wireClaudeJob(config *claudeConfig) error {
	if config.skipsOurHooks() || settingIn[bool](config.managed, "disableSideloadFlags") || l.args.has("--bare") {
		l.warnOfBypass("a background job needs gobstopper's plugin, and Claude Code is set not to load one")
		return nil
	}
	if config.losesManagedSettings() {
		l.noticef("warning: %s", claudeManagedSettingsWarning)
	}
	settings := plugin.Settings{Program: lastingPath(l.options.Self), Flags: append(AlwaysProxy.flags(), l.options.ProxyFlags...)}
	name := sha256.Sum256([]byte(encode(settings)))
	ours := claudePlugin(filepath.Join(l.dataHome(), programName, "plugins", fmt.Sprintf("%x", name[:8])), settings)
	if err := ours.write(); err != nil {
		return err
	}
	l.args = slices.Insert(l.args, 0, "--plugin-dir="+ours.dir)
	l.InBackground = true
	return nil
}

// Heir returns the id of a process that has inherited the address of the run's proxy, and still needs it. It is that of
// Claude Code's background service, if the session was sent to the background. Otherwise it is 0.
func (l *Launch) Heir(address string) int {
	if l.claudeDir == "" {
		return 0
	}
	var pid int
	var startedAt int64
	service := readObject(l.claudeDir, "daemon.lock")
	service.get(&pid, "pid")
	service.get(&startedAt, "startedAt")
	if pid == 0 || time.UnixMilli(startedAt).After(l.started) || anyJobNames(l.claudeDir, address) {
		return pid
	}
	return 0
}

// anyJobNames reports whether a background job has an address in its flags.
func anyJobNames(claudeDir, address string) bool {
	jobs, _ := os.ReadDir(filepath.Join(claudeDir, "jobs")) // there may be none
	return slices.ContainsFunc(jobs, func(job os.DirEntry) bool {
		return strings.Contains(string(readObject(claudeDir, "jobs", job.Name(), "state.json")["respawnFlags"]), address)
	})
}

// mayGoToBackground reports whether a person can send the session there, with /bg for one.
func (l *Launch) mayGoToBackground() bool {
	return l.options.HasTerminal && !l.args.has("-p", "--print") && !l.args.startsWith(claudeBareCommands...)
}
