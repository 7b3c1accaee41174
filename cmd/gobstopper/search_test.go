package main

import (
	"encoding/json"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gobstopper/gobstopper/internal/session/search"
)

func init() { scriptCommands["ref"] = saveRef }

// saveRef is `ref VARIABLE`: it sets the variable to the ref of the one match on standard output.
func saveRef(ts *testscript.TestScript, _ bool, args []string) {
	var results search.Results
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &results))
	if len(results.Matches) != 1 {
		ts.Fatalf("there are %d matches", len(results.Matches))
	}
	ts.Setenv(args[0], results.Matches[0].Ref)
}
