package main

import (
	"database/sql"
	"os"
	"path/filepath"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gobstopper/gobstopper/internal/sample"
)

func init() {
	scriptCommands["devin-save"] = saveDevin
	scriptCommands["devin-sql"] = runDevinSQL
}

// openDevin opens a store as a running Devin has it: in WAL mode, until the script ends.
func openDevin(ts *testscript.TestScript, dir string) *sql.DB {
	ts.Check(os.MkdirAll(ts.MkAbs(dir), 0o700))
	db, err := sql.Open("sqlite", filepath.Join(ts.MkAbs(dir), "sessions.db")+"?_pragma=journal_mode(wal)&_pragma=synchronous(off)")
	ts.Check(err)
	ts.Defer(func() { _ = db.Close() })
	return db
}

// saveDevin is `devin-save FOLDER ID STEPS`. The session's directory is $WORK, and it has a retry with the text "A dead end.".
func saveDevin(ts *testscript.TestScript, _ bool, args []string) {
	steps, err := strconv.Atoi(args[2])
	ts.Check(err)
	c := sample.Work(1, steps)
	c.ID = args[1]
	c.Dir = ts.Getenv("WORK")
	c.Steps = append(c.Steps, sample.Step{Prompt: "A dead end.", Dead: true})
	ts.Check(sample.SaveDevin(openDevin(ts, args[0]), c))
}

// runDevinSQL is `devin-sql FOLDER STATEMENTS`.
func runDevinSQL(ts *testscript.TestScript, _ bool, args []string) {
	_, err := openDevin(ts, args[0]).Exec(args[1])
	ts.Check(err)
}
