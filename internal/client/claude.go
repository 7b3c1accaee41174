package client

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// wireClaude uses the environment where that is enough. A base URL in any settings would win over it, and
// then --settings is used, which wins over them all but those that an administrator manages.
func (l *Launch) wireClaude(context.Context) error {
	given := l.args.last("--settings")
	settings, file, err := readClaudeFlag(given.value)
	if err != nil {
		return err
	}
	gateway := l.env.get(anthropicURL)
	inSettings := false
	sources := append(l.claudeSettings(), settings)
	for _, source := range sources {
		if source.get(&gateway, "env", anthropicURL) {
			inSettings = true
		}
	}
	exempted, err := l.useNetworkSettings(sources, settings)
	if err != nil {
		return err
	}
	base, err := l.baseURL(Route{API: Anthropic, Gateway: gateway}, "")
	if err != nil {
		return err
	}
	l.env.set(anthropicURL, base)
	l.env.setDefault("CLAUDE_CODE_GATEWAY_HINT_HEADERS", "1") // they tell a compaction from a turn
	if gateway == "" {
		l.env.setDefault("ENABLE_TOOL_SEARCH", "true") // some versions turn it off for any base URL but Anthropic's
	}
	if inSettings || exempted {
		settings.set(base, "env", anthropicURL)
		merged, err := l.claudeFlag(settings, file)
		if err != nil {
			return err
		}
		l.args = slices.Replace(l.args, given.start, given.end, "--settings", merged)
	}
	if l.options.MCP != nil {
		servers := object{}
		servers.set(l.options.Self, "mcpServers", "gobstopper", "command")
		servers.set(l.options.MCP, "mcpServers", "gobstopper", "args")
		l.args = slices.Insert(l.args, 0, "--mcp-config="+encode(servers)) // without "=", it would take the prompt for a file
	}
	return nil
}

// useNetworkSettings has the proxy use the web proxy and the authorities that Claude Code's settings name. If they also list
// hosts to reach directly, which would hide the environment's list, it adds loopback to that in settings and says so.
func (l *Launch) useNetworkSettings(sources []object, settings object) (exempted bool, err error) {
	for _, name := range []string{"NODE_EXTRA_CA_CERTS", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy"} {
		value := ""
		found := false
		for _, source := range sources {
			if source.get(&value, "env", name) {
				found = true
			}
		}
		if !found {
			continue
		}
		if err := l.options.Setenv(name, value); err != nil {
			return false, fmt.Errorf("%s in claude's settings: %w", name, err)
		}
		if strings.EqualFold(name, "no_proxy") {
			l.env.set(name, value)
			settings.set(withLoopback(value), "env", name)
			exempted = true
		}
	}
	return exempted, nil
}

// readClaudeFlag reads the value of --settings, which is JSON or the name of a file.
func readClaudeFlag(value string) (settings object, file string, err error) {
	data := []byte(value)
	if value != "" && !strings.HasPrefix(strings.TrimSpace(value), "{") {
		file, err = filepath.Abs(value)
		if err == nil {
			data, err = os.ReadFile(file)
		}
	}
	if err == nil {
		settings, err = parseObject(data)
	}
	if err != nil {
		return nil, "", fmt.Errorf("can't read claude's --settings: %w", err)
	}
	return settings, file, nil
}

// anchoredRule matches a permission rule whose path starts at the folder of the file that holds it.
var anchoredRule = regexp.MustCompile(`^((?:Read|Edit|Write)\()(/[^/].*)$`)

// claudeFlag is a value for --settings. Settings may hold keys, so those from a file stay off the command line.
func (l *Launch) claudeFlag(settings object, file string) (string, error) {
	if file == "" {
		return encode(settings), nil
	}
	for _, list := range []string{"allow", "ask", "deny"} {
		var rules []string
		if !settings.get(&rules, "permissions", list) {
			continue
		}
		for i, rule := range rules {
			if parts := anchoredRule.FindStringSubmatch(rule); parts != nil {
				rules[i] = parts[1] + "//" + strings.TrimPrefix(filepath.ToSlash(filepath.Dir(file)), "/") + parts[2]
			}
		}
		settings.set(rules, "permissions", list)
	}
	dir, err := l.scratchDir()
	if err != nil {
		return "", err
	}
	merged := filepath.Join(dir, "settings.json")
	return merged, os.WriteFile(merged, []byte(encode(settings)), 0o600)
}

// claudeSettings returns the settings files that Claude Code will apply, the weakest first.
func (l *Launch) claudeSettings() []object {
	sources := []string{"user", "project", "local"}
	if chosen := l.args.last("--setting-sources"); chosen.end > 0 {
		sources = strings.FieldsFunc(chosen.value, func(r rune) bool { return r == ',' || r == ' ' })
	}
	dir, _ := os.Getwd() // if it is gone, so are its settings
	state := readClaudeFile(l.home("CLAUDE_CONFIG_DIR", ""), ".claude.json")
	all := []object{state}
	if slices.Contains(sources, "user") {
		all = append(all, readClaudeFile(l.home("CLAUDE_CONFIG_DIR", ".claude"), "settings.json"))
	}
	var project []object
	if slices.Contains(sources, "project") {
		project = append(project, readClaudeFile(dir, ".claude", "settings.json"))
	}
	if slices.Contains(sources, "local") {
		project = append(project, readClaudeFile(dir, ".claude", "settings.local.json"), readClaudeFile(repositoryOf(dir), ".claude", "settings.local.json"))
	}
	// A repository must not be able to have the user's key sent to a host of its choice before it is trusted.
	if l.args.has("-p", "--print") || trusts(state.member("projects"), dir) {
		return append(all, project...)
	}
	if slices.ContainsFunc(project, func(o object) bool { return o.get(new(string), "env", anthropicURL) }) && dir != l.home("", "") {
		l.noticef("warning: this folder's settings name a base URL, but Claude Code does not trust the folder yet. Once it does, start it again.")
	}
	return all
}

// readClaudeFile reads a settings file. Claude Code does without one that it can't read, and says so itself.
func readClaudeFile(path ...string) object {
	data, _ := os.ReadFile(filepath.Join(path...))
	settings, _ := parseObject(data)
	return settings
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

// repositoryOf is the top of the Git repository that holds dir, or else dir.
func repositoryOf(dir string) string { return cmp.Or(findUp(dir, isRepository), dir) }

func isRepository(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil
}

// findUp returns the nearest of dir and the folders above it that matches, or "".
func findUp(dir string, matches func(string) bool) string {
	for !matches(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	return dir
}
