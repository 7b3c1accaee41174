package correspondence

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/gobstopper/gobstopper/internal/format/formattest"
)

var casesDir = flag.String("cases", "testdata", "the `folder` of cases that the model printed")

// The proofs' runner makes a check of each subtest.
func TestProductAgreesWithTheModel(t *testing.T) {
	cuts := readCases[cutCase](t, "cuts")
	priors := readCases[priorCase](t, "priors")
	plans := readCases[autoCase](t, "auto")
	trees := readCases[treeCase](t, "trees")
	run := func(name string, check func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(t)
		})
	}
	run("variety", func(t *testing.T) {
		checkVariety(t, cuts, (*cutCase).traits)
		checkVariety(t, priors, (*priorCase).traits)
		checkVariety(t, plans, (*autoCase).traits)
		checkVariety(t, trees, (*treeCase).traits)
	})
	run("splice", func(t *testing.T) { each(t, cuts, func(c *cutCase) error { return c.Splice.check(t.Context()) }) })
	run("priors", func(t *testing.T) { each(t, priors, func(c *priorCase) error { return c.check(t) }) })
	run("auto", func(t *testing.T) { each(t, plans, func(c *autoCase) error { return c.check(t) }) })
	run("outlines", checkOutlines)
	for _, format := range formattest.All {
		run("cuts/"+format.Name(), func(t *testing.T) { each(t, cuts, func(c *cutCase) error { return c.check(t, format) }) })
		if !format.Saved {
			run("trees/"+format.Name(), func(t *testing.T) { checkTrees(t, format, trees) })
		}
	}
}

func readCases[C any](t *testing.T, kind string) []C {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(*casesDir, kind+".jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var cases []C
	for line := range bytes.Lines(data) {
		var c C
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatalf("%s, case %d: %v", kind, len(cases)+1, err)
		}
		cases = append(cases, c)
	}
	return cases
}

func each[C any](t *testing.T, cases []C, check func(*C) error) {
	for i := range cases {
		if err := check(&cases[i]); err != nil {
			t.Fatalf("case %d: %v", i+1, err)
		}
	}
}

// checkVariety requires a case of each kind. traits says, of each kind, whether a case is of it.
func checkVariety[C any](t *testing.T, cases []C, traits func(*C) map[string]bool) {
	counts := map[string]int{}
	for i := range cases {
		for trait, has := range traits(&cases[i]) {
			if has {
				counts[trait]++
			}
		}
	}
	for trait := range traits(new(C)) {
		if counts[trait] == 0 {
			t.Errorf("no case is of the kind %q", trait)
		}
	}
	t.Logf("%d cases: %v", len(cases), counts)
}
