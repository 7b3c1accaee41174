package archive

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

// writerVariable makes the test binary a writer of the archive that it names.
const writerVariable = "GOBSTOPPER_TEST_WRITER"

func TestMain(m *testing.M) {
	if dir := os.Getenv(writerVariable); dir != "" {
		if err := writeUntilKilled(dir, os.Args[1]); err != nil {
			fmt.Println("failed:", err)
		}
		os.Exit(1)
	}
	m.Run()
}

// stateOf is the nth state of a writer's session.
func stateOf(name string, n int) *sample { return newSample(name, 1+n*40_000) }

// writeUntilKilled prints the id of each snapshot once it is durable. It also cuts and prunes.
func writeUntilKilled(dir, name string) error {
	ctx := context.Background()
	a, err := Open(dir)
	for n := 0; err == nil; n++ {
		s, id := stateOf(name, n), ""
		id, err = a.Keep(ctx, s.snapshot())
		if err == nil {
			fmt.Println(id)
			_, err = a.AddCut(ctx, Cut{Conversation: Conversation{Session: name}, At: time.Unix(0, 0)}, s.doc(), s.originals[:1])
		}
		if err == nil && n%2 == 1 {
			_, err = a.Prune(ctx, nothingSurvives())
		}
	}
	return err
}

type writerProcess struct {
	*exec.Cmd
	name  string
	lines *bufio.Scanner
	// kept counts the states that it has reported as durable.
	kept int
}

func startWriter(t *testing.T, dir, name string, wrapper ...string) *writerProcess {
	argv := slices.Concat(wrapper, []string{os.Args[0], name})
	w := &writerProcess{Cmd: exec.CommandContext(t.Context(), argv[0], argv[1:]...), name: name}
	w.Env = append(os.Environ(), writerVariable+"="+dir)
	w.Stderr = os.Stderr
	w.lines = bufio.NewScanner(sure(w.StdoutPipe()))
	noError(t, w.Start())
	return w
}

// await reads until the writer has kept so many states or has ended.
func (w *writerProcess) await(states int) error {
	for w.kept < states && w.lines.Scan() {
		if strings.HasPrefix(w.lines.Text(), "failed") {
			return fmt.Errorf("writer %s %s", w.name, w.lines.Text())
		}
		w.kept++
	}
	return nil
}

func (w *writerProcess) kill(t *testing.T) {
	_ = w.Process.Kill()
	noError(t, w.await(1<<30))
	_ = w.Wait()
}

// wantDurable checks that the archive is whole and holds every state that the writers reported.
func wantDurable(t *testing.T, dir string, writers ...*writerProcess) {
	t.Helper()
	a := openAt(t, dir)
	wantWhole(t, a)
	for _, w := range writers {
		if w.kept > 0 {
			wantOutputs(t, a, stateOf(w.name, w.kept-1))
		}
	}
}

func TestKilledAtRandomPoints(t *testing.T) {
	t.Parallel()
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	var writers []*writerProcess
	for round := range 16 {
		w := startWriter(t, dir, fmt.Sprint("killed", round))
		noError(t, w.await(round%3)) // the first may die while it creates the archive
		time.Sleep(time.Duration(random.IntN(25_000)) * time.Microsecond)
		w.kill(t)
		writers = append(writers, w)
		if reader, err := OpenReadOnly(dir); err == nil {
			wantWhole(t, reader)
			noError(t, reader.Close())
		} else if round > 0 {
			t.Fatal(err)
		}
	}
	wantDurable(t, dir, writers...)
}

func TestEightWritersPruneAtOnce(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var writers []*writerProcess
	var group errgroup.Group
	for n := range 8 {
		w := startWriter(t, dir, fmt.Sprint("writer", n))
		writers = append(writers, w)
		group.Go(func() error {
			defer func() { _ = w.Process.Kill() }()
			return w.await(5)
		})
	}
	noError(t, group.Wait())
	for _, w := range writers {
		w.kill(t)
		if w.kept < 5 {
			t.Errorf("%s ended after %d states", w.name, w.kept)
		}
	}
	wantDurable(t, dir, writers...)
}

func TestAFullDisk(t *testing.T) {
	t.Parallel()
	dir, after := t.TempDir(), t.TempDir()
	mount := []string{"unshare", "--map-root-user", "--mount", "sh", "-c"}
	if out, err := exec.Command(mount[0], append(mount[1:], `mount -t tmpfs small "$0"`, dir)...).CombinedOutput(); err != nil {
		t.Skipf("no small file system can be mounted: %v %s", err, out)
	}
	// The mount ends with its namespace, so what is on it is copied out first.
	w := startWriter(t, dir, "full", append(mount, `mount -t tmpfs -o size=400k small "$0" && "$2" "$3"; cp "$0"/* "$1"`, dir, after)...)
	if err := w.await(1000); err == nil || !strings.Contains(err.Error(), "the disk is full") || w.kept == 0 {
		t.Fatalf("after %d states the writer gave %v", w.kept, err)
	}
	noError(t, w.Wait())
	wantDurable(t, after, w)
	sure(openAt(t, after).Keep(t.Context(), stateOf("full", w.kept).snapshot()))
}
