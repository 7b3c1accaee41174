// Package plugin holds the JavaScript that gobstopper installs in the clients which load plugins. It is thin:
// each plugin hands the client's events to `gobstopper mod`, and carries out the answer.
//
// An installed plugin outlasts an upgrade of the binary, so what `gobstopper mod` takes and answers may only be added to.
package plugin

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"
)

//go:embed claude/.claude-plugin/plugin.json claude/hooks/*.js claude/hooks/hooks.json claude/hooks/shell.sh opencode/*.js
var sources embed.FS

// The files of Claude Code's plugin that are named elsewhere.
const (
	ClaudeManifest = ".claude-plugin/plugin.json"
	ClaudeSettings = "hooks/settings.js"
	ClaudeShell    = "hooks/shell.sh"
)

// Settings are what an installed plugin knows of gobstopper.
type Settings struct {
	// Program is the absolute path of gobstopper, and Flags are those of its `mod` command.
	Program string   `json:"program"`
	Flags   []string `json:"flags"`
}

const settingsPrefix = "const settings = "

func (s Settings) declaration() []byte {
	s.Flags = append([]string{}, s.Flags...)
	data, _ := json.Marshal(s) // strings can always be encoded
	return []byte(settingsPrefix + string(data) + ";\n")
}

// ReadSettings reads the settings in an installed file.
func ReadSettings(file []byte) (Settings, error) {
	var s Settings
	_, value, found := bytes.Cut(file, []byte(settingsPrefix))
	if !found {
		return s, errors.New("it holds no settings of gobstopper's")
	}
	return s, json.NewDecoder(bytes.NewReader(value)).Decode(&s)
}

// Claude returns the files of Claude Code's plugin, by their paths in its folder.
func Claude(settings Settings) map[string][]byte {
	files := map[string][]byte{ClaudeSettings: append([]byte("export "), settings.declaration()...)}
	_ = fs.WalkDir(sources, "claude", func(path string, entry fs.DirEntry, _ error) error { // embedded files can always be read
		if !entry.IsDir() {
			files[strings.TrimPrefix(path, "claude/")], _ = sources.ReadFile(path)
		}
		return nil
	})
	return files
}

// Opencode returns opencode's plugin, which is one file: opencode takes every file in its folder of plugins for one.
func Opencode(settings Settings) []byte {
	source, _ := sources.ReadFile("opencode/gobstopper.js") // embedded files can always be read
	return bytes.Replace(source, []byte(`import { settings } from "./settings.js";`), settings.declaration(), 1)
}
