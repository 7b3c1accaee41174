package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/sample"
)

func TestMain(m *testing.M) {
	testscript.Main(withScratchRoot{m}, map[string]func(){"gobstopper": stoppableMain})
}

// scriptCommands are the commands that scripts have beside testscript's own. A test file may add to them in init.
var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	"sample": writeSample,
	"status": expectStatus,
	"field":  saveField,
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		Cmds:                scriptCommands,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("USERPROFILE", env.Getenv("HOME"))
			return os.MkdirAll(env.Getenv("HOME"), 0o700)
		},
	})
}

// writeSample is `sample FORMAT FILE STEPS [SEED]`. The session's directory is $WORK, and
// its id is 5a3b1e00-0000-4000-8000- and the seed, by default 1, in twelve hexadecimal digits.
func writeSample(ts *testscript.TestScript, _ bool, args []string) {
	steps, err := strconv.Atoi(args[2])
	ts.Check(err)
	seed, err := strconv.ParseUint(append(args, "1")[3], 10, 64)
	ts.Check(err)
	conversation := sample.Work(seed, steps)
	conversation.Dir = ts.Getenv("WORK")
	for _, format := range formattest.All {
		if format.Name() == args[0] {
			var data bytes.Buffer
			ts.Check(format.Write(&data, conversation))
			ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[1])), 0o700))
			ts.Check(os.WriteFile(ts.MkAbs(args[1]), data.Bytes(), 0o600))
			return
		}
	}
	ts.Fatalf("no format is called %q", args[0])
}
