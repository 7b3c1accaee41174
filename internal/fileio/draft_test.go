package fileio

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestANameTakenMeanwhileIsNotReplaced(t *testing.T) {
	for name, way := range map[string]struct {
		start  func(string) (*Draft, error)
		commit func(*Draft) error
	}{"as usual": {NewDraft, (*Draft).Commit}, "by link": {draftFor, (*Draft).Commit}, "by rename": {draftFor, (*Draft).rename}} {
		dir := t.TempDir()
		path := filepath.Join(dir, "copy")
		draft, err := way.start(path)
		if err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte("theirs"), 0o600); err != nil {
			t.Fatal(err)
		}
		err = way.commit(draft)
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

func TestTheNextDraftClearsAwayThoseOfProcessesThatAreGone(t *testing.T) {
	ended := exec.Command(os.Args[0], "-test.run=^$")
	if err := ended.Run(); err != nil {
		t.Skipf("no process can be started here: %v", err)
	}
	dir := t.TempDir()
	now, old := time.Now(), time.Now().AddDate(0, 0, -2)
	files := []struct {
		name     string
		modified time.Time
		stays    bool
	}{
		{fmt.Sprintf(".gobstopper-%d-1.tmp", ended.Process.Pid), now, false},
		{fmt.Sprintf(".gobstopper-%d-2.tmp", os.Getpid()), now, true},
		{fmt.Sprintf(".gobstopper-%d-3.tmp", os.Getpid()), old, false},
		{".gobstopper-4.tmp", now, true},
		{".gobstopper-5.tmp", old, false},
		{".gobstopper-notes.tmp", old, true},
	}
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chtimes(path, f.modified, f.modified)); err != nil {
			t.Fatal(err)
		}
	}
	if err := Publish(filepath.Join(dir, "copy"), strings.NewReader("ours")); err != nil {
		t.Fatal(err)
	}
	for _, f := range files {
		if _, err := os.Stat(filepath.Join(dir, f.name)); (err == nil) != f.stays {
			t.Errorf("%s: %v", f.name, err)
		}
	}
}

func TestAFileIsReplacedThoughAnotherProgramIsReadingIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "settings")
	if err := Replace(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	reader, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	closed := make(chan error)
	time.AfterFunc(50*time.Millisecond, func() { closed <- reader.Close() })
	err = errors.Join(Replace(path, []byte("new")), <-closed)
	if data, _ := os.ReadFile(path); err != nil || string(data) != "new" {
		t.Errorf("error %v, content %q", err, data)
	}
}
