package check

import (
	"errors"
	"fmt"
	"slices"
)

const commandDir = "cmd/gobstopper"

// stopTests gives, for each model, the test that stops the real program at its steps.
var stopTests = map[string]string{
	"archive": "TestTheArchiveKeepsItsPromisesWhereverACommandIsStopped",
	"route":   "TestAClientHasAWorkingRouteWhereverACommandIsStopped",
}

// stopSources are the models, the tests, and all that the program is compiled from.
func stopSources(t Tree, _ string) ([]string, error) {
	product, err := t.testImports(commandDir)
	return slices.Concat(product, []string{spinModels, commandDir + "/stops_*test.go", "go.mod", "go.sum", "proofs/internal/check/stops.go"}), err
}

// protocolCode is the part of that in which a planted bug meets these tests.
func protocolCode(Tree, string) ([]string, error) {
	return []string{commandDir, "internal/archive", "internal/engine/cut.go", "internal/session/erase"}, nil
}

// stops runs those tests.
func (t Tree) stops() ([]Result, error) {
	var results []Result
	for _, model := range protocolModels {
		test := stopTests[model]
		events, err := t.command(commandDir, "go", "test", "-buildvcs=false", "-json", "-count=1", "-vet=off", "-run", "^"+test+"$")
		stops := subtests(events, "", "")
		if len(stops) == 0 {
			return nil, errors.Join(errors.New(test+" did not run"), err)
		}
		result := Result{Check: "stops/" + model, Note: fmt.Sprintf("%d runs", len(stops))}
		for _, stop := range failed(stops) {
			result.Failure = errors.Join(result.Failure, stop.Failure)
		}
		if result.Failure == nil {
			result.Failure = err
		}
		results = append(results, result)
	}
	return results, nil
}
