package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/protocol"
)

// These tests tie the models in proofs/spin to the code. They stop a real command before each step that a model
// names, and there either kill it or let its rivals run. Then they check the model's properties on what is left.

// stopVariable names a folder in which the program lists its steps. The file "at" there may say where it is to stop.
const stopVariable = "GOBSTOPPER_TEST_STEPS"

func stoppableMain() {
	if dir := os.Getenv(stopVariable); dir != "" {
		protocol.Hook = stepLog(dir).reach
	}
	main()
}

// stepLog is that folder. The processes that a command starts share it.
type stepLog string

func (l stepLog) path(name string) string { return filepath.Join(string(l), name) }

func (l stepLog) read(name string) string {
	text, _ := os.ReadFile(l.path(name)) // one that is missing is empty
	return string(text)
}

func (l stepLog) steps() []string {
	return strings.FieldsFunc(l.read("steps"), func(r rune) bool { return r == '\n' })
}

// stop is the nth time that a step is reached.
type stop struct {
	name string
	nth  int
}

func (s stop) String() string { return fmt.Sprintf("%s #%d", s.name, s.nth) }

// stops numbers the steps so far.
func (l stepLog) stops() []stop {
	var stops []stop
	times := map[string]int{}
	for _, name := range l.steps() {
		times[name]++
		if name != protocol.Waiting {
			stops = append(stops, stop{name: name, nth: times[name]})
		}
	}
	return stops
}

// reach runs in the program. At its stop it gives its process id, and waits until it is told to go on.
func (l stepLog) reach(name string) {
	log, err := os.OpenFile(l.path("steps"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return // its test has ended
	}
	fmt.Fprintln(log, name)
	_ = log.Close()
	isHere := func(s stop) bool { return s.name == name && s.String() == l.read("at") }
	if l.read("stopped") != "" || !slices.ContainsFunc(l.stops(), isHere) {
		return
	}
	_ = os.WriteFile(l.path("stopped"), []byte(strconv.Itoa(os.Getpid())), 0o600)
	for l.read("at") != "" {
		time.Sleep(2 * time.Millisecond)
	}
}

// job is one party's work, which runs beside the test.
type job struct {
	log  stepLog
	done chan struct{}
	err  error
}

// party does something with commands that have this variable in their environment.
type party func(variable string) error

func startJob(t *testing.T, work party, at stop) *job {
	j := &job{log: stepLog(scratchDir(t)), done: make(chan struct{})}
	if at != (stop{}) {
		must(t, os.WriteFile(j.log.path("at"), []byte(at.String()), 0o600))
	}
	go func() {
		defer close(j.done)
		j.err = work(stopVariable + "=" + string(j.log))
	}()
	return j
}

// scratchRoot holds every [scratchDir], and is removed after the last test.
var scratchRoot string

type withScratchRoot struct{ *testing.M }

func (m withScratchRoot) Run() int {
	var err error
	scratchRoot, err = os.MkdirTemp("", "gobstopper-stops")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(scratchRoot) }()
	return m.M.Run()
}

// scratchDir is t.TempDir for a folder that a detached process may still write to as the test ends.
func scratchDir(t *testing.T) string {
	dir, err := os.MkdirTemp(scratchRoot, "")
	must(t, err)
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (j *job) isDone() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// await fails the test if what it waits for never happens, as in a deadlock.
func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// race is a victim that is stopped, the rivals that run meanwhile, and what must hold afterwards.
type race struct {
	victim party
	rivals []party
	check  func(killed bool)
}

// modelledSteps returns the steps of a model, each of which must name a function.
func modelledSteps(t *testing.T, model string) map[string]bool {
	text, err := os.ReadFile("../../proofs/spin/" + model + ".pml")
	must(t, err)
	folders := map[string]string{"main": "cmd/gobstopper", "erase": "internal/session/erase", "detached": "internal/proxy/detached"}
	steps := map[string]bool{}
	for _, m := range regexp.MustCompile(`\("((\w+)\.(\w+)[^"]*)"`).FindAllStringSubmatch(string(text), -1) {
		steps[m[1]] = true
		files, err := filepath.Glob(filepath.Join("../..", cmp.Or(folders[m[2]], "internal/"+m[2]), "*.go"))
		must(t, err)
		declaration := regexp.MustCompile(`(?m)^func (\([^)]*\) )?` + m[3] + `\(`)
		declares := func(file string) bool {
			source, _ := os.ReadFile(file)
			return declaration.Match(source)
		}
		if !slices.ContainsFunc(files, declares) {
			t.Errorf("the step %q of %s.pml names no function", m[1], model)
		}
	}
	return steps
}

// stopEverywhere runs each race once for every step of its victim that is killed there, and once for every step at
// which it only waits. The victims together must take exactly the model's steps.
func stopEverywhere(t *testing.T, model string, races map[string]func(*testing.T) race) {
	if runtime.GOOS == "windows" {
		t.Skip("the tests start a client's helper through sh")
	}
	taken := map[string]bool{}
	// A session's proxy also takes steps of the archive's model.
	others := map[string]bool{}
	if model != "archive" {
		others = modelledSteps(t, "archive")
	}
	for name, newRace := range races {
		undisturbed := startJob(t, newRace(t).victim, stop{})
		await(t, "an undisturbed "+name+" ends", undisturbed.isDone)
		must(t, undisturbed.err)
		for _, at := range undisturbed.log.stops() {
			if others[at.name] {
				continue
			}
			taken[at.name] = true
			for _, fate := range []string{"killed", "overtaken"} {
				t.Run(fmt.Sprintf("%s/%s before %s", name, fate, at), func(t *testing.T) {
					t.Parallel()
					newRace(t).run(t, at, fate == "killed")
				})
			}
		}
	}
	if modelled := modelledSteps(t, model); !maps.Equal(taken, modelled) {
		t.Errorf("the code takes the steps\n%q\nand %s.pml has\n%q", slices.Sorted(maps.Keys(taken)), model, slices.Sorted(maps.Keys(modelled)))
	}
}

func (r race) run(t *testing.T, at stop, kill bool) {
	victim := startJob(t, r.victim, at)
	// How often a step is repeated may depend on timing. Its first time may come in a proxy that outlives the command.
	await(t, "the victim stops", func() bool { return victim.log.read("stopped") != "" || at.nth > 1 && victim.isDone() })
	pid, err := strconv.Atoi(victim.log.read("stopped"))
	if kill && err == nil {
		process, err := os.FindProcess(pid)
		must(t, err)
		// A stop holds one goroutine, so another may have ended the process.
		if err := process.Kill(); !errors.Is(err, os.ErrProcessDone) {
			must(t, err)
		}
	}
	var rivals []*job
	for _, work := range r.rivals {
		rival := startJob(t, work, stop{})
		rivals = append(rivals, rival)
		await(t, "a rival ends or waits", func() bool { return rival.isDone() || slices.Contains(rival.log.steps(), protocol.Waiting) })
	}
	must(t, os.Remove(victim.log.path("at")))
	await(t, "the victim ends", victim.isDone)
	if !kill {
		must(t, victim.err)
	}
	for _, rival := range rivals {
		await(t, "a rival ends", rival.isDone)
		must(t, rival.err)
	}
	r.check(kill)
}

// runs is a party that runs one command, with this as its input.
func (u user) runs(input string, args ...string) party {
	return func(variable string) error {
		cmd := u.command(args...)
		cmd.Env = append(cmd.Env, variable)
		cmd.Stdin = strings.NewReader(input)
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("gobstopper %q: %w: %s", args, err, output)
		}
		return nil
	}
}

// noLog is the variable for a party that need not list its steps.
const noLog = stopVariable + "="
