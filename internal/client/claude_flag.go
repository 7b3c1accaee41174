package client

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// claudeSettingsFlag is the user's --settings. Claude Code takes only one, so ours are added to it.
type claudeSettingsFlag struct {
	flag
	settings object
	// file is the file that the flag names, or "" if it holds JSON or was not given.
	file string
}

func readClaudeSettingsFlag(args arguments) (claudeSettingsFlag, error) {
	given := claudeSettingsFlag{flag: args.last("--settings")}
	data := []byte(given.value)
	var err error
	if given.value != "" && !strings.HasPrefix(strings.TrimSpace(given.value), "{") {
		given.file, err = filepath.Abs(given.value)
		if err == nil {
			data, err = os.ReadFile(given.file)
		}
	}
	if err == nil {
		given.settings, err = parseObject(data)
	}
	if err != nil {
		return given, fmt.Errorf("can't read claude's --settings: %w", err)
	}
	return given, nil
}

// claudeSettingsValue is the value to give --settings. Settings may hold keys, so those from a file stay off the command line.
func (l *Launch) claudeSettingsValue(given claudeSettingsFlag) (string, error) {
	if given.file == "" {
		return encode(given.settings), nil
	}
	// The merged file is in another folder, so the paths that start at the file's own are made absolute.
	anchorPermissionRules(given.settings, filepath.Dir(given.file))
	anchorSandboxPaths(given.settings, filepath.Dir(given.file))
	dir, err := l.scratchDir()
	if err != nil {
		return "", err
	}
	merged := filepath.Join(dir, "settings.json")
	return merged, os.WriteFile(merged, []byte(encode(given.settings)), 0o600)
}

// anchoredRule matches a permission rule whose path starts at the folder of the file that holds it.
var anchoredRule = regexp.MustCompile(`^((?:Read|Edit|Write)\()(/[^/].*)$`)

func anchorPermissionRules(settings object, dir string) {
	for _, list := range []string{"allow", "ask", "deny"} {
		var rules []string
		if !settings.get(&rules, "permissions", list) {
			continue
		}
		for i, rule := range rules {
			if parts := anchoredRule.FindStringSubmatch(rule); parts != nil {
				rules[i] = parts[1] + "//" + strings.TrimPrefix(filepath.ToSlash(dir), "/") + parts[2]
			}
		}
		settings.set(rules, "permissions", list)
	}
}

func anchorSandboxPaths(settings object, dir string) {
	anchor := func(path string) string {
		if filepath.IsAbs(path) || strings.HasPrefix(path, "~") {
			return path
		}
		return filepath.Join(dir, path)
	}
	for _, list := range []string{"allowRead", "allowWrite", "denyRead", "denyWrite"} {
		var paths []string
		if !settings.get(&paths, "sandbox", "filesystem", list) {
			continue
		}
		for i, path := range paths {
			paths[i] = anchor(path)
		}
		settings.set(paths, "sandbox", "filesystem", list)
	}
	var files []object
	if !settings.get(&files, "sandbox", "credentials", "files") {
		return
	}
	for _, file := range files {
		var path string
		if file.get(&path, "path") {
			file.set(anchor(path), "path")
		}
	}
	settings.set(files, "sandbox", "credentials", "files")
}
