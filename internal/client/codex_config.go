package client

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const builtInProvider = "openai"

// codexSystemDir holds the settings that an administrator has put on this machine.
var codexSystemDir = "/etc/codex"

// codexLayer is the part of one file of Codex's settings, or of one -c, that says where requests go and where commands are found.
type codexLayer struct {
	Provider  string `toml:"model_provider"`
	OpenAIURL string `toml:"openai_base_url"`
	Providers map[string]struct {
		URL string `toml:"base_url"`
	} `toml:"model_providers"`
	Shell struct {
		Inherit string            `toml:"inherit"`
		Set     map[string]string `toml:"set"`
		Only    []string          `toml:"include_only"`
	} `toml:"shell_environment_policy"`
	Features struct {
		ShellSnapshot *bool `toml:"shell_snapshot"`
	} `toml:"features"`
	Projects map[string]struct {
		Trust string `toml:"trust_level"`
	} `toml:"projects"`
	Window          int64  `toml:"model_context_window"`
	CompactAt       int64  `toml:"model_auto_compact_token_limit"`
	Sandbox         string `toml:"sandbox_mode"`
	CredentialStore string `toml:"cli_auth_credentials_store"`
	MCP             struct {
		Ours codexEntry `toml:"gobstopper_proxy"`
	} `toml:"mcp_servers"`
}

// gateway is the base URL that the layer gives a provider, or "".
func (layer codexLayer) gateway(id string) string {
	if id == builtInProvider {
		return layer.OpenAIURL
	}
	return layer.Providers[id].URL
}

// codexConfig is what the layers come to.
type codexConfig struct {
	invocation
	// dir is Codex's own folder.
	dir string
	// provider is the id of the one in use, and gateways has each provider's base URL, or "" for OpenAI's own.
	provider string
	gateways map[string]string
	// path is the PATH that is set for commands, or "".
	path string
	// inherit says which of Codex's own variables a command gets.
	inherit string
	// onlyVariables has patterns for the only variables that a command gets, if there is such a limit.
	onlyVariables []string
	// noSnapshot is set if a command's login shell has the last word on the PATH.
	noSnapshot      bool
	credentialStore string
	sandbox         string
	// contextWindow is the model's window and compactAt the size at which Codex compacts, or 0 where they are not set.
	contextWindow, compactAt int64
	// trust has the trust level of each folder that the user was asked about.
	trust map[string]string
	// managed is the administrator's layer, which wins even over -c.
	managed codexLayer
	// hasKeeper is set if Codex is on, and so starts gobstopper as an MCP server.
	hasKeeper bool
}

// codexConfig reads the layers of Codex's settings, the weakest first.
func (in invocation) codexConfig() (*codexConfig, error) {
	c := &codexConfig{
		invocation: in, dir: in.home("CODEX_HOME", ".codex"),
		provider: builtInProvider, gateways: map[string]string{builtInProvider: ""}, trust: map[string]string{},
	}
	usersFile := filepath.Join(c.dir, "config.toml")
	files := []string{filepath.Join(codexSystemDir, "config.toml")}
	if !in.args.has("--ignore-user-config") {
		files = append(files, usersFile)
	}
	if profile := in.args.last("-p", "--profile").value; profile != "" {
		files = append(files, filepath.Join(c.dir, profile+".config.toml"))
	}
	for _, file := range files {
		layer, err := readCodexLayer(file)
		if err != nil {
			return nil, err
		}
		c.overlay(layer)
		if file == usersFile {
			c.seeThroughProxies(layer)
		}
	}
	c.path = cmp.Or(c.projectPath(), c.path)
	for _, override := range in.args.flags("-c", "--config") {
		c.overlay(parseCodexOverride(override.value))
	}
	managed, err := readCodexLayer(filepath.Join(codexSystemDir, "managed_config.toml"))
	if err != nil {
		return nil, err
	}
	c.managed = managed
	c.overlay(managed)
	return c, nil
}

// seeThroughProxies puts the user's own base URLs in the place of those that `on` has written in a layer.
func (c *codexConfig) seeThroughProxies(layer codexLayer) {
	c.hasKeeper = layer.MCP.Ours.Command != ""
	record := codexRecordOf(layer, c.dir)
	if record == nil {
		return
	}
	for _, route := range record.Routes {
		if c.gateways[route.Provider] == route.url() {
			c.gateways[route.Provider] = route.Gateway
		}
	}
}

func (c *codexConfig) overlay(layer codexLayer) {
	c.provider = cmp.Or(layer.Provider, c.provider)
	c.path = cmp.Or(layer.Shell.Set["PATH"], c.path)
	c.inherit = cmp.Or(layer.Shell.Inherit, c.inherit)
	if layer.Shell.Only != nil {
		c.onlyVariables = layer.Shell.Only
	}
	if layer.Features.ShellSnapshot != nil {
		c.noSnapshot = !*layer.Features.ShellSnapshot
	}
	c.contextWindow = cmp.Or(layer.Window, c.contextWindow)
	c.compactAt = cmp.Or(layer.CompactAt, c.compactAt)
	c.sandbox = cmp.Or(layer.Sandbox, c.sandbox)
	c.credentialStore = cmp.Or(layer.CredentialStore, c.credentialStore)
	c.gateways[builtInProvider] = cmp.Or(layer.OpenAIURL, c.gateways[builtInProvider])
	for id := range layer.Providers {
		c.gateways[id] = cmp.Or(layer.gateway(id), c.gateways[id])
	}
	for dir, project := range layer.Projects {
		c.trust[dir] = project.Trust
	}
}

// projectPath is the PATH for commands that a trusted project sets nearest to the working directory, or "".
// It is all that is read from a project's settings, which can't choose a provider.
func (c *codexConfig) projectPath() string {
	dir, err := filepath.Abs(c.args.last("-C", "--cd").value)
	if err != nil {
		return ""
	}
	root := repositoryOf(dir)
	for ; ; dir = filepath.Dir(dir) {
		if cmp.Or(c.trust[dir], c.trust[root]) == "trusted" && filepath.Join(dir, ".codex") != c.dir {
			layer, _ := readCodexLayer(filepath.Join(dir, ".codex", "config.toml")) // Codex reports one that it can't read
			if path := layer.Shell.Set["PATH"]; path != "" {
				return path
			}
		}
		if dir == root {
			return ""
		}
	}
}

// bypass says why a proxy can't stand in for a provider, or returns "" if one can.
func (c *codexConfig) bypass(id string) string {
	_, configured := c.gateways[id]
	switch {
	case id == c.provider && c.args.has("--oss"):
		return "with --oss, Codex uses a local provider of its own"
	case strings.HasPrefix(id, "amazon-bedrock"):
		return "Codex is set to use Amazon Bedrock"
	case !configured:
		return fmt.Sprintf("Codex's provider %q has no base_url in config.toml", id)
	case strings.Contains(id, "."):
		return fmt.Sprintf("Codex's provider %q has a dot in its id, so -c can't set its base_url", id)
	case c.managed.gateway(id) != "":
		return "managed settings fix Codex's base URL"
	}
	return ""
}

// readCodexLayer gives an empty layer for a file that does not exist.
func readCodexLayer(file string) (codexLayer, error) {
	var layer codexLayer
	data, err := os.ReadFile(file)
	if err == nil {
		layer, err = parseCodexLayer(data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return codexLayer{}, fmt.Errorf("can't read %s: %w", file, err)
	}
	return layer, nil
}

func parseCodexLayer(data []byte) (codexLayer, error) {
	var layer codexLayer
	err := toml.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &layer)
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := at.Position()
		return layer, fmt.Errorf("line %d: %w", line, err)
	}
	return layer, err
}

// parseCodexOverride reads the KEY=VALUE of a -c. Codex takes a value that is not TOML for a string, and refuses what is still wrong.
func parseCodexOverride(text string) codexLayer {
	key, value, _ := strings.Cut(text, "=")
	asString := key + "=" + encode(strings.Trim(value, ` "'`))
	for _, reading := range []string{text, asString} {
		var layer codexLayer
		if err := toml.Unmarshal([]byte(reading), &layer); err == nil {
			return layer
		}
	}
	return codexLayer{}
}
