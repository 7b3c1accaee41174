package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/client/plugin"
	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/tomledit"
)

// Rehearsal describes a session of a client that is to touch nothing of the user's, and reach no provider.
type Rehearsal struct {
	Installation
	// Scratch is an empty folder for all that the client and gobstopper write.
	Scratch string
	// Provider is the URL of the stand-in that answers. It is also the client's web proxy, so that nothing leaves the machine.
	Provider string
}

// Trial is a client that has been turned on in a scratch folder, and is ready to take one turn.
type Trial struct {
	Argv, Env []string
	// Proxied is set if its requests are to go through a proxy.
	Proxied bool
}

// ErrNoTrial reports that a client can't be kept from a real provider.
var ErrNoTrial = errors.New("managed settings choose the client's provider, so it was not run")

const (
	trialKey    = "a-made-up-key-for-gobstopper-doctor"
	trialPrompt = "This is a test by gobstopper doctor."
)

// scratchEnv is the user's environment without what leads to their accounts and their files.
// HOME stays, since a version manager and a login shell need it.
func (in invocation) scratchEnv(scratch string) environment {
	prefixes := []string{"ANTHROPIC_", "CLAUDE", "OPENAI_", "CODEX_", "OPENCODE_", "GOBSTOPPER_", "OTEL_"}
	env := slices.DeleteFunc(slices.Clone(in.env), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		ofClient := slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		return ofClient && name != "CLAUDE_CODE_GIT_BASH_PATH" || strings.HasSuffix(name, "_PROXY")
	})
	for _, kind := range []string{"config", "data", "cache", "state"} {
		env.set("XDG_"+strings.ToUpper(kind)+"_HOME", filepath.Join(scratch, kind))
	}
	return append(env, "TMPDIR="+scratch, "CLAUDE_CODE_TMPDIR="+scratch,
		"CLAUDE_CONFIG_DIR="+filepath.Join(scratch, "claude"), "CODEX_HOME="+filepath.Join(scratch, "codex"))
}

// trialEnv is the environment of a rehearsal, with a client's own variables.
func (in invocation) trialEnv(r Rehearsal, variables ...string) environment {
	return slices.Concat(in.scratchEnv(r.Scratch), []string{"HTTPS_PROXY=" + r.Provider, "NO_PROXY=127.0.0.1"}, variables)
}

// turnOn is `on` for a client in a scratch folder.
func turnOn(ctx context.Context, setup Setup, with Installation) error {
	change, err := setup.On(ctx, with)
	if err != nil {
		return err
	}
	return change.write()
}

// Rehearse tries the plugin that is installed, if there is one.
func (s claudeSetup) Rehearse(ctx context.Context, r Rehearsal) (*Trial, error) {
	config, err := s.userConfig()
	if err != nil {
		return nil, err
	}
	if config.directReason(r.Mode) != "" {
		r.Mode = NeverProxy
	}
	env := s.trialEnv(r, anthropicURL+"="+r.Provider, "ANTHROPIC_API_KEY="+trialKey, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1")
	if r.Mode == NeverProxy {
		env.set("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "10")
	}
	scratch := claudeSetup{invocation{env: env}}
	if scratch.claudeEnvironment().route() != (claudeRoute{variable: anthropicURL, gateway: r.Provider}) {
		return nil, ErrNoTrial
	}
	trial := &Trial{Argv: []string{"claude", "--permission-mode", "default", "-p", trialPrompt}, Env: env, Proxied: r.Mode != NeverProxy}
	if installed, _ := s.Installed(); installed == nil { // the caller has reported it if that fails
		return trial, turnOn(ctx, scratch, r.Installation)
	}
	copied := scratch.plugin(r.Installation)
	if err := os.CopyFS(copied.dir, os.DirFS(s.plugin(r.Installation).dir)); err != nil {
		return nil, err
	}
	return trial, fileio.Replace(copied.path(plugin.ClaudeSettings), copied.files[plugin.ClaudeSettings])
}

func (s codexSetup) Rehearse(ctx context.Context, r Rehearsal) (*Trial, error) {
	config, err := s.codexConfig()
	if err != nil {
		return nil, err
	}
	if config.directReason(config.provider, r.Mode) != "" {
		r.Mode = NeverProxy
	}
	env := s.trialEnv(r, "CODEX_API_KEY="+trialKey)
	scratch := codexSetup{invocation{env: env}}
	sandbox := "read-only"
	if config.sandbox == "danger-full-access" { // it may be because the sandbox does not work here
		sandbox = config.sandbox
	}
	settings := fmt.Sprintf(codexTrialSettings, tomledit.String(r.Provider+"/v1"), sandbox, tomledit.String(env.get("XDG_DATA_HOME")))
	if err := fileio.Replace(filepath.Join(scratch.Dir(), "config.toml"), []byte(settings)); err != nil {
		return nil, err
	}
	if tried, err := scratch.codexConfig(); err != nil || tried.provider != builtInProvider || tried.bypass(builtInProvider) != "" {
		return nil, ErrNoTrial
	}
	trial := &Trial{Argv: []string{"codex", "exec", "--skip-git-repo-check", trialPrompt}, Env: env, Proxied: r.Mode != NeverProxy}
	return trial, turnOn(ctx, scratch, r.Installation)
}

const codexTrialSettings = `model_provider = "openai"
openai_base_url = %s
sandbox_mode = %q
shell_environment_policy.set.XDG_DATA_HOME = %s
approval_policy = "never"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
features.apps = false
features.daemon_auto_start = false
`

func (s opencodeSetup) Rehearse(ctx context.Context, r Rehearsal) (*Trial, error) {
	env := s.trialEnv(r, "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1")
	scratch := opencodeSetup{invocation{env: env}}
	// opencode takes its package for plugins to be there, and so fetches nothing. Ours does not use it.
	files := map[string]string{
		filepath.Join(scratch.pluginPackage(), "package.json"): "{}",
		filepath.Join(scratch.Dir(), "package-lock.json"):      `{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}`,
		filepath.Join(scratch.Dir(), "opencode.json"):          fmt.Sprintf(opencodeTrialSettings, encode(r.Provider+"/v1"), trialKey),
	}
	for path, text := range files {
		if err := fileio.Replace(path, []byte(text)); err != nil {
			return nil, err
		}
	}
	trial := &Trial{Argv: []string{"opencode", "run", "--model", "trial/model", trialPrompt}, Env: env, Proxied: true}
	return trial, turnOn(ctx, scratch, r.Installation)
}

const opencodeTrialSettings = `{"provider": {"trial": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": %s, "apiKey": %q},
	"models": {"model": {"limit": {"context": 400000, "output": 8000}}}}}}`
