package fileio

import (
	"path/filepath"
	"testing"
)

func TestAnXDGVariableCountsOnlyIfItIsAbsolute(t *testing.T) {
	home := t.TempDir()
	elsewhere := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	usual := filepath.Join(home, ".local", "share")
	for value, want := range map[string]string{"": usual, "relative": usual, elsewhere: elsewhere} {
		t.Setenv("XDG_DATA_HOME", value)
		if got, err := DataHome(); got != want || err != nil {
			t.Errorf("with %q: got %q and %v, want %q", value, got, err, want)
		}
	}
}

func TestAbsoluteLeavesAnEmptyPathEmpty(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for path, want := range map[string]string{"": "", "file": filepath.Join(dir, "file")} {
		if got := Absolute(path); got != want {
			t.Errorf("%q became %q, want %q", path, got, want)
		}
	}
}
