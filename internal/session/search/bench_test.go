//go:build unix

package search

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/gobstopper/gobstopper/internal/sample"
)

// BenchmarkSearch searches 1 GB of sessions, of which one in ten holds the text, beside `zstd -dc | grep -F` on the same sessions.
func BenchmarkSearch(b *testing.B) {
	const text = "connection refused"
	s := newShelf(b)
	dir := b.TempDir()
	encoder := must(zstd.NewWriter(nil))
	var size int64
	for n := uint64(0); size < 1e9; n++ {
		c := sample.Work(n, 1500)
		c.Start = c.Start.Add(time.Duration(n) * 24 * time.Hour)
		if n%10 == 0 {
			c.Steps[1001].Calls[0].Output += "dial tcp: " + text
		}
		format := []string{"claude", "codex", "claude"}[n%3]
		data := written(b, format, c)
		s.keep(format, data)
		must(0, os.WriteFile(filepath.Join(dir, fmt.Sprint(n, ".zst")), encoder.EncodeAll(data, nil), 0o600))
		size += int64(len(data))
	}
	measure := func(name string, found func() bool) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(size)
			start := cpuTime()
			for b.Loop() {
				if !found() {
					b.Fatal("nothing was found")
				}
			}
			b.ReportMetric((cpuTime()-start).Seconds()/float64(b.N), "cpu-s/op")
		})
	}
	measure("literal", func() bool { return len(s.find(text)) > 0 })
	measure("ignore-case", func() bool { return len(s.run(Query{Pattern: must(Compile(text, false, true))})) > 0 })
	if _, err := exec.LookPath("zstd"); err != nil {
		b.Skip(err)
	}
	measure("zstd-grep", func() bool {
		return bytes.Contains(must(exec.Command("sh", "-c", `zstd -dc "$0"/*.zst | grep -F "$1"`, dir, text).Output()), []byte(text))
	})
}

// cpuTime counts this process and the children that it has waited for.
func cpuTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		must(0, syscall.Getrusage(who, &usage))
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}
