package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/sample"
)

// BenchmarkBesideJq runs plan and apply as a user does, and `jq -c .` on the same file. It needs GNU time and jq.
func BenchmarkBesideJq(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "gobstopper")
	if out, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	for _, client := range []struct {
		name  string
		write func(io.Writer, sample.Conversation) error
	}{{"claude", sample.WriteClaude}, {"codex", sample.WriteCodex}} {
		for _, megabytes := range []int{10, 100, 1000} {
			b.Run(fmt.Sprintf("%s/%dMB", client.name, megabytes), func(b *testing.B) {
				path := writeLarge(b, client.write, megabytes)
				commands := [][]string{
					{"jq", "-c", "."},
					{binary, "plan", "--strategy=elide"}, {binary, "plan", "--strategy=auto"},
					{binary, "apply", "--strategy=elide", "--out=copy"}, {binary, "apply", "--strategy=auto", "--out=copy"},
				}
				// The commands take turns, so that a machine whose speed drifts slows them alike.
				runs := make([][]resources, len(commands))
				for range min(max(700/megabytes, 1), 7) {
					for i, command := range commands {
						runs[i] = append(runs[i], measure(b, append(command, path)))
					}
				}
				for i, command := range commands[1:] {
					b.Run(command[1]+"/"+strings.TrimPrefix(command[2], "--strategy="), func(b *testing.B) {
						used := typical(runs[1+i])
						for unit, value := range map[string]float64{"ns/op": 0, "cpu-s": used.cpu, "wall-s": used.wall, "MiB": used.mebibytes, "x-jq": typical(runs[0]).cpu / used.cpu} {
							b.ReportMetric(value, unit)
						}
					})
				}
			})
		}
	}
}

// writeLarge makes up a session of about this size. Of one that is over 100 MB, all but the last 50 MB lie before a compaction.
func writeLarge(b *testing.B, write func(io.Writer, sample.Conversation) error, megabytes int) string {
	const probe = 1000
	var small bytes.Buffer
	if err := write(&small, sample.Work(1, probe)); err != nil {
		b.Fatal(err)
	}
	stepsIn := func(megabytes int) int { return megabytes * 1e6 / (small.Len() / probe) }
	conversation := sample.Work(1, stepsIn(megabytes))
	if megabytes > 100 {
		conversation.Steps[stepsIn(megabytes-50)].Compact = true
	}
	file, err := os.Create(filepath.Join(b.TempDir(), "session.jsonl"))
	if err == nil {
		err = errors.Join(write(file, conversation), file.Close())
	}
	if err != nil {
		b.Fatal(err)
	}
	return file.Name()
}

type resources struct{ cpu, wall, mebibytes float64 }

// typical is the run of median CPU time, with the highest peak of them all.
func typical(runs []resources) resources {
	used := slices.SortedFunc(slices.Values(runs), func(a, b resources) int { return cmp.Compare(a.cpu, b.cpu) })[len(runs)/2]
	for _, run := range runs {
		used.mebibytes = max(used.mebibytes, run.mebibytes)
	}
	return used
}

// measure runs a command in a new home. The peak comes from GNU time, because a child of this process starts with this process's peak.
func measure(b *testing.B, command []string) resources {
	home := b.TempDir()
	report := filepath.Join(home, "time")
	cmd := exec.Command("time", append([]string{"-o", report, "-f", "%e %M"}, command...)...)
	cmd.Dir = home
	cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
	if err := cmd.Run(); err != nil {
		b.Fatalf("%s: %v", cmd, err)
	}
	used := resources{cpu: (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()}
	text, readErr := os.ReadFile(report)
	_, scanErr := fmt.Sscan(string(text), &used.wall, &used.mebibytes)
	if err := errors.Join(readErr, scanErr, os.RemoveAll(home)); err != nil {
		b.Fatal(err)
	}
	used.mebibytes /= 1024
	return used
}
