package check

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// shortSuites are what a planted bug meets: the laws, fewer cases, the theorems with a quicker replay, the
// protocols with one proxy, and the stops of the real program.
var shortSuites = []Suite{
	{run: Tree.laws, sources: lawSources},
	{run: func(t Tree) ([]Result, error) { return t.correspondence(committedCases) }, sources: correspondenceSources},
	{
		run:     func(t Tree) ([]Result, error) { return t.theorems(quickReplay) },
		sources: func(t Tree, _ string) ([]string, error) { return t.allTheoremSources() },
	},
	{run: func(t Tree) ([]Result, error) { return t.protocols(true) }, sources: protocolSources},
	{run: Tree.stops, sources: protocolCode},
}

func plantSources(t Tree, _ string) ([]string, error) {
	all, err := stopSources(t, "")
	if err != nil {
		return nil, err
	}
	all = append(all, "proofs/internal/check")
	for _, suite := range shortSuites {
		sources, err := suite.sources(t, "")
		if err != nil {
			return nil, err
		}
		all = append(all, sources...)
	}
	return all, nil
}

// planted shows that each check can fail, by planting one bug at a time in a copy of the tree.
func (t Tree) planted() ([]Result, error) {
	dir, err := os.MkdirTemp("", "gobstopper-planted")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a scratch copy
	scratch := Tree(dir)
	if err := t.copyTo(scratch); err != nil {
		return nil, err
	}
	control, err := scratch.runShort(func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	if bad := failed(control); len(bad) > 0 {
		return nil, fmt.Errorf("%s fails with nothing planted: %w", bad[0].Check, bad[0].Failure)
	}
	var results []Result
	for _, p := range plants {
		results = append(results, Result{Check: "planted/" + p.name, Failure: scratch.try(p), Note: "fails " + p.fails + " and no other"})
	}
	return results, nil
}

func (t Tree) copyTo(scratch Tree) error {
	for _, dir := range []string{"cmd", "internal", "proofs"} {
		if err := os.CopyFS(scratch.path(dir), os.DirFS(t.path(dir))); err != nil {
			return err
		}
	}
	for _, pattern := range []string{"go.mod", "go.sum", "*.go"} {
		files, err := t.read(pattern)
		if err != nil {
			return err
		}
		for _, f := range files {
			if err := (file{scratch.path(filepath.Base(f.path)), f.text}).write(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f file) write() error { return os.WriteFile(f.path, f.text, 0o666) }

// runShort runs each short suite that has a changed source. The others would only repeat their results.
func (t Tree) runShort(changed func(source string) bool) ([]Result, error) {
	var all []Result
	for _, suite := range shortSuites {
		sources, err := suite.sources(t, "")
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(sources, changed) {
			results, err := suite.run(t)
			if err != nil {
				return nil, err
			}
			all = append(all, results...)
		}
	}
	return all, nil
}

// site returns the one file in which a plant matches, as it is and with the bug.
func (t Tree) site(p plant) (clean, buggy file, err error) {
	files, err := t.read(p.source)
	pattern := regexp.MustCompile(p.old)
	matches := 0
	for _, f := range files {
		if n := len(pattern.FindAll(f.text, -1)); n > 0 {
			clean = f
			buggy = file{f.path, pattern.ReplaceAll(f.text, []byte(p.new))}
			matches += n
		}
	}
	if matches != 1 {
		err = errors.Join(err, fmt.Errorf("the plant %s no longer fits: `%s` matches %d times in %s, not once; "+
			"change it in proofs/internal/check/plants.go to suit the code", p.name, p.old, matches, p.source))
	}
	return clean, buggy, err
}

func (t Tree) try(p plant) error {
	clean, buggy, err := t.site(p)
	if err != nil {
		return err
	}
	if err := buggy.write(); err != nil {
		return err
	}
	results, err := t.runShort(func(source string) bool {
		matches, _ := filepath.Match(t.path(source), buggy.path) // a source is a valid pattern
		return matches || t.path(source) == filepath.Dir(buggy.path)
	})
	if err := errors.Join(err, clean.write()); err != nil {
		return fmt.Errorf("the checks did not run with the bug planted: %w", err)
	}
	return p.judge(failed(results))
}

// judge requires that the named check failed, for the expected reason, and that no other did.
func (p plant) judge(failures []Result) error {
	if len(failures) == 0 {
		return fmt.Errorf("no check noticed it; %s should have", p.fails)
	}
	var all []error
	for _, r := range failures {
		if !r.Under(p.fails) {
			return fmt.Errorf("it should fail %s alone, and fails %s: %w", p.fails, r.Check, r.Failure)
		}
		all = append(all, r.Failure)
	}
	if said := errors.Join(all...); !strings.Contains(said.Error(), p.says) {
		return fmt.Errorf("%s fails without saying %q: %w", p.fails, p.says, said)
	}
	return nil
}
