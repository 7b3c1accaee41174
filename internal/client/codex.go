package client

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const (
	builtInProvider   = "openai"
	codexSystemConfig = "/etc/codex/config.toml"
)

// mcpVariables say where the MCP server finds the archive, its settings and the sessions. Codex hands a server only those that it is told to.
var mcpVariables = []string{"XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "DEVIN_DATA_DIR"}

// codexConfig is the part of Codex's settings that says where requests go, and where commands are found.
type codexConfig struct {
	Provider  string                   `toml:"model_provider"`
	OpenAIURL string                   `toml:"openai_base_url"`
	Providers map[string]codexProvider `toml:"model_providers"`
	Shell     struct {
		Set map[string]string `toml:"set"`
	} `toml:"shell_environment_policy"`
}

type codexProvider struct {
	URL string `toml:"base_url"`
}

// overlay lays more settings over c.
func (c *codexConfig) overlay(data []byte) error {
	var over codexConfig
	if err := toml.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &over); err != nil {
		return err
	}
	c.Provider = cmp.Or(over.Provider, c.Provider)
	c.OpenAIURL = cmp.Or(over.OpenAIURL, c.OpenAIURL)
	maps.Copy(c.Shell.Set, over.Shell.Set)
	for id, provider := range over.Providers {
		c.Providers[id] = codexProvider{cmp.Or(provider.URL, c.Providers[id].URL)}
	}
	return nil
}

// codexConfig reads the layers of Codex's settings. A project's own can't choose a provider.
func (l *Launch) codexConfig() (*codexConfig, error) {
	home := l.home("CODEX_HOME", ".codex")
	files := []string{codexSystemConfig}
	if !l.args.has("--ignore-user-config") {
		files = append(files, filepath.Join(home, "config.toml"))
	}
	if profile := l.args.last("-p", "--profile").value; profile != "" {
		files = append(files, filepath.Join(home, profile+".config.toml"))
	}
	c := &codexConfig{Provider: builtInProvider, Providers: map[string]codexProvider{}}
	c.Shell.Set = map[string]string{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err == nil {
			err = c.overlay(data)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("can't read %s: %w", file, err)
		}
	}
	for _, override := range l.args.flags("-c", "--config") {
		if err := c.overlay([]byte(override.value)); err != nil {
			key, value, _ := strings.Cut(override.value, "=")
			// Codex takes a value that is not TOML for a string, and refuses what is still wrong.
			_ = c.overlay([]byte(key + "=" + encode(strings.Trim(value, ` "'`))))
		}
	}
	return c, nil
}

// wireCodex keeps every provider's id, to which a session is tied, and changes only its base URL.
// Each gets a proxy, since a resumed session goes back to its own.
func (l *Launch) wireCodex(context.Context) error {
	config, err := l.codexConfig()
	if err != nil {
		return err
	}
	config.Providers[builtInProvider] = codexProvider{config.OpenAIURL}
	var overrides []string
	set := func(key string, value any) { overrides = append(overrides, "-c", key+"="+encode(value)) }
	routed := false
	for _, id := range slices.Sorted(maps.Keys(config.Providers)) {
		key := "model_providers." + id + ".base_url"
		gateway := config.Providers[id].URL
		if id == builtInProvider {
			key = "openai_base_url"
		} else if strings.Contains(id, ".") || strings.HasPrefix(id, "amazon-bedrock") {
			continue // -c can't name the first, and the second signs each request's host and body
		}
		base, err := l.baseURL(Route{API: OpenAI, Gateway: gateway, Unused: id != config.Provider}, "/v1")
		if err != nil {
			return fmt.Errorf("provider %q: %w", id, err)
		}
		set(key, base)
		routed = routed || id == config.Provider
	}
	if !routed || l.args.has("--oss") {
		l.noticef("warning: the provider that Codex is set to use can't be routed through the proxy.")
	}
	if data := l.env.get("XDG_DATA_HOME"); data != "" { // so that `show` finds the archive, whatever commands inherit
		set("shell_environment_policy.set.XDG_DATA_HOME", data)
	}
	if l.selfDir != "" { // commands run in a login shell, which may start its PATH afresh
		set("shell_environment_policy.set.PATH", l.withSelf(cmp.Or(config.Shell.Set["PATH"], l.env.get("PATH"))))
	}
	if l.options.MCP != nil {
		set("mcp_servers.gobstopper.command", l.options.Self)
		set("mcp_servers.gobstopper.args", l.options.MCP)
		set("mcp_servers.gobstopper.env_vars", mcpVariables)
	}
	// The last -c wins, and those after a subcommand can hide those before it.
	l.args = slices.Insert(l.args, l.args.last("-c", "--config").end, overrides...)
	return nil
}
