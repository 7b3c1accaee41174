package fileio

import (
	"os"
	"path/filepath"
)

// Absolute makes a path mean the same from any directory. An empty path stays empty,
// and a relative one stays as it is if the current directory is gone.
func Absolute(path string) string {
	full, err := filepath.Abs(path)
	if path == "" || err != nil {
		return path
	}
	return full
}

// Resolved is [Absolute] without links, as a client records its directory. On macOS that makes /private/tmp of /tmp.
// A path that is gone keeps its links.
func Resolved(path string) string {
	resolved, err := filepath.EvalSymlinks(Absolute(path))
	if path == "" || err != nil {
		return Absolute(path)
	}
	return resolved
}

// DataHome is the folder under which programs keep the user's data: $XDG_DATA_HOME, or ~/.local/share.
func DataHome() (string, error) { return xdgFolder("XDG_DATA_HOME", ".local/share") }

// ConfigHome is the folder under which programs keep the user's settings: $XDG_CONFIG_HOME, or ~/.config.
func ConfigHome() (string, error) { return xdgFolder("XDG_CONFIG_HOME", ".config") }

// xdgFolder ignores a variable that holds a relative path, as the XDG specification requires.
func xdgFolder(variable, underHome string) (string, error) {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(home, underHome), nil
}
