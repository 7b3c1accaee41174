//go:build unix

package replay

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// BenchmarkReplay times all that the command does but print, and then `jq -c .` over the same files.
// Compare their cpu-s/op. The generated sessions are each one history, so they show how time grows.
func BenchmarkReplay(b *testing.B) {
	b.Run("real", func(b *testing.B) {
		lines, _ := filepath.Glob("../../../../shared/corpus/*/*.jsonl")
		documents, _ := filepath.Glob("../../../../shared/corpus/*/*.json")
		if len(lines) == 0 {
			b.Skip("there are no real sessions in ../shared/corpus")
		}
		besideJQ(b, slices.Concat(lines, documents)...)
	})
	for _, f := range []formattest.Format{claude, codex} {
		for _, requests := range []int{2000, 20_000} {
			b.Run(fmt.Sprint(f.Name(), "-", requests), func(b *testing.B) {
				path := filepath.Join(b.TempDir(), "session.jsonl")
				if err := os.WriteFile(path, f.Bytes(b, sample.Work(1, requests)), 0o600); err != nil {
					b.Fatal(err)
				}
				besideJQ(b, path)
			})
		}
	}
}

func besideJQ(b *testing.B, paths ...string) {
	homes := session.Homes{Claude: b.TempDir(), Codex: b.TempDir()}
	b.Run("replay", func(b *testing.B) {
		defer reportCPU(b, syscall.RUSAGE_SELF)()
		for b.Loop() {
			for _, path := range paths {
				s, err := homes.Open(session.Entry{Path: path}, transcript.Options{Past: true})
				if err != nil {
					b.Fatal(err)
				}
				_, err = New(s.Transcript, nil).Compare(b.Context(), plan.Default(), new(Seen))
				s.Close()
				if err != nil {
					b.Fatal(err)
				}
			}
		}
	})
	b.Run("jq", func(b *testing.B) {
		if _, err := exec.LookPath("jq"); err != nil {
			b.Skip(err)
		}
		defer reportCPU(b, syscall.RUSAGE_CHILDREN)()
		for b.Loop() {
			if err := exec.CommandContext(b.Context(), "jq", append([]string{"-c", "."}, paths...)...).Run(); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// reportCPU returns a function that reports the CPU time that this process, or its children, took in the meantime.
func reportCPU(b *testing.B, who int) func() {
	used := func() time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(who, &usage); err != nil {
			b.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	start := used()
	return func() { b.ReportMetric((used()-start).Seconds()/float64(b.N), "cpu-s/op") }
}
