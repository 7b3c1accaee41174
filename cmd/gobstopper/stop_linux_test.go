package main

import (
	"bufio"
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
)

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// addingAll prepares `archive add --all` in a home with so many sessions and an empty archive, whose database it opens.
func addingAll(t *testing.T, sessions int) (*exec.Cmd, *sql.DB) {
	home := t.TempDir()
	folder := filepath.Join(home, ".claude", "projects", "p")
	succeed(t, os.MkdirAll(folder, 0o700))
	for n := range sessions {
		id := fmt.Sprintf("5a3b1e00-0000-4000-8000-%012d", n)
		record := fmt.Appendf(nil, `{"type":"user","parentUuid":null,"uuid":"u","sessionId":%q,"message":{"role":"user","content":"hello"}}`+"\n", id)
		succeed(t, os.WriteFile(filepath.Join(folder, id+".jsonl"), record, 0o600))
	}
	store, err := archive.Open(filepath.Join(home, ".local", "share", "gobstopper"))
	succeed(t, err)
	succeed(t, store.Close())
	db, err := sql.Open("sqlite", "file:"+store.Path()+"?_txlock=exclusive")
	succeed(t, err)
	t.Cleanup(func() { succeed(t, db.Close()) })
	cmd := exec.CommandContext(t.Context(), "gobstopper", "archive", "add", "--all")
	cmd.Env = []string{"HOME=" + home}
	return cmd, db
}

func TestCtrlZNeverLeavesTheDatabaseLocked(t *testing.T) {
	t.Parallel()
	cmd, db := addingAll(t, 3000)
	cmd.Stderr = os.Stderr
	succeed(t, cmd.Start())
	defer func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}()
	for added, began := 0, time.Now(); added == 0; time.Sleep(time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatal("no session was added")
		}
		_ = db.QueryRow(`SELECT count(*) FROM snapshots`).Scan(&added) // it is often locked
	}
	for stops := range 20 {
		succeed(t, cmd.Process.Signal(syscall.SIGTSTP))
		var status syscall.WaitStatus
		_, err := syscall.Wait4(cmd.Process.Pid, &status, syscall.WUNTRACED, nil)
		succeed(t, err)
		if !status.Stopped() {
			if stops == 0 {
				t.Fatal("the command ended without stopping")
			}
			return
		}
		tx, err := db.Begin()
		succeed(t, err)
		succeed(t, tx.Rollback())
		succeed(t, cmd.Process.Signal(syscall.SIGCONT))
		time.Sleep(5 * time.Millisecond)
	}
}

func TestACommandSaysWhatItWaitsForAndEndsOnCtrlC(t *testing.T) {
	t.Parallel()
	cmd, db := addingAll(t, 1)
	tx, err := db.BeginTx(context.Background(), nil)
	succeed(t, err)
	defer func() { _ = tx.Rollback() }()
	pipe, err := cmd.StderrPipe()
	succeed(t, err)
	succeed(t, cmd.Start())
	stderr := bufio.NewReader(pipe)
	first, _ := stderr.ReadString('\n')
	succeed(t, cmd.Process.Signal(os.Interrupt))
	rest, _ := io.ReadAll(stderr)
	_ = cmd.Wait()
	if !strings.HasPrefix(first, "Waiting for") || !bytes.Equal(rest, []byte("gobstopper: interrupted\n")) {
		t.Errorf("the command says %q and then %q", first, rest)
	}
}
