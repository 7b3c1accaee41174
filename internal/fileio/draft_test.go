package fileio

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestANameTakenMeanwhileIsNotReplaced(t *testing.T) {
	for name, commit := range map[string]func(*Draft) error{"by link": (*Draft).Commit, "by rename": (*Draft).rename} {
		dir := t.TempDir()
		path := filepath.Join(dir, "copy")
		draft, err := NewDraft(path)
		if err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte("theirs"), 0o600); err != nil {
			t.Fatal(err)
		}
		err = commit(draft)
		draft.Discard()
		data, _ := os.ReadFile(path)
		if left, _ := os.ReadDir(dir); !errors.Is(err, fs.ErrExist) || string(data) != "theirs" || len(left) != 1 {
			t.Errorf("%s: error %v, content %q, %d files", name, err, data, len(left))
		}
	}
}

func TestAFileAppearsOnlyWhenItIsWhole(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "copy")
	draft, err := NewDraft(path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := draft.WriteString("ours"); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("the draft is visible")
	}
	err = draft.Commit()
	draft.Discard()
	data, _ := os.ReadFile(path)
	if left, _ := os.ReadDir(dir); err != nil || string(data) != "ours" || len(left) != 1 {
		t.Errorf("error %v, content %q, %d files", err, data, len(left))
	}
}
