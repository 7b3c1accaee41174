package proxy

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/plan/prices"
	"github.com/gobstopper/gobstopper/internal/sample"
)

// megabyteRequest is a request of a little over 1 MB.
func megabyteRequest(b *testing.B, format formattest.Format) (body []byte) {
	for steps := 100; len(body) < 1e6; steps += 5 {
		body = format.Bytes(b, sample.Work(1, steps))
	}
	return body
}

// streaming is an upstream that takes any request, and pauses before its answer and in the middle of it.
func streaming(pause time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		size := sure(io.Copy(io.Discard, r.Body))
		time.Sleep(pause)
		fmt.Fprintf(w, `data: {"type":"message_start","usage":{"input_tokens":%d}}`+"\n\n", size/4)
		_ = http.NewResponseController(w).Flush()
		time.Sleep(pause)
		fmt.Fprint(w, `data: {"type":"message_stop"}`+"\n\n")
	}
}

// BenchmarkAddedLatency gives what a request through the proxy takes beyond one through a bare ReverseProxy, beside
// one decode of the same body by encoding/json. Each is a median, and the three take turns.
func BenchmarkAddedLatency(b *testing.B) {
	for _, format := range requestFormats() {
		body, path := megabyteRequest(b, format), paths[format.Name()]
		for _, name := range []string{"uncut", "earlier_cuts"} {
			b.Run(format.Name()+"/"+name, func(b *testing.B) {
				p, cuts := newWorld(b).start().upstream(b, streaming(0)), 0
				if name == "earlier_cuts" {
					p.post(path, body)
					cuts++
				}
				p.set(never).set(func(s *config.Settings) { s.Models = prices.Table{"gpt-5.5": {Window: 1_000_000}} })
				relay := httputil.NewSingleHostReverseProxy(sure(url.Parse(p.settings.Upstreams.Anthropic)))
				server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serveBothWays(relay, w, r) }))
				defer server.Close()
				bare := at(server.Listener.Addr().String())
				var proxied, relayed, decoded timings
				for b.Loop() {
					proxied.take(func() { p.post(path, body) })
					relayed.take(func() { bare.post(path, body) })
					decoded.take(func() { equal(b, "error", json.Unmarshal(body, new(any)), nil) })
				}
				equal(b, "cuts", p.Totals().Cuts, cuts)
				equal(b, "notices", p.Totals().Notices, 0)
				added := proxied.median() - relayed.median()
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(added, "added-ms")
				b.ReportMetric(decoded.median(), "decode-ms")
				b.ReportMetric(added/decoded.median(), "decodes")
			})
		}
	}
}

// timings are in milliseconds.
type timings []float64

// take times several runs in a row, so that most pay for their own garbage and for no other work's.
func (t *timings) take(work func()) {
	for range 10 {
		start := time.Now()
		work()
		*t = append(*t, time.Since(start).Seconds()*1000)
	}
}

func (t *timings) median() float64 { return slices.Sorted(slices.Values(*t))[len(*t)/2] }

// BenchmarkStreams sends 10,000 requests of 1 MB with earlier cuts, 64 at a time, over many conversations. It gives
// the most memory that the process held, with the clients and the upstream in it, and the live heap half way and at the end.
func BenchmarkStreams(b *testing.B) {
	const streams, requests = 64, 10_000
	body := megabyteRequest(b, requestFormats()[0])
	p := newWorld(b).start().upstream(b, streaming(100*time.Millisecond))
	p.post("/v1/messages", body)
	p.set(never)
	debug.FreeOSMemory()
	var peaks [streams]float64
	for b.Loop() {
		for half, unit := range []string{"halfway-heap-MiB", "final-heap-MiB"} {
			var sent atomic.Int64
			var group sync.WaitGroup
			for stream := range streams {
				group.Go(func() {
					for n := sent.Add(1); n <= requests/2; n = sent.Add(1) {
						equal(b, "status", p.post("/v1/messages", body, "X-Session-Id", fmt.Sprint(half, "-", n/50, "-", n%8)).status, http.StatusOK)
						peaks[stream] = max(peaks[stream], mebibytes("/memory/classes/total:bytes")-mebibytes("/memory/classes/heap/released:bytes"))
					}
				})
			}
			group.Wait()
			runtime.GC()
			runtime.GC() // the second empties the pools
			b.ReportMetric(mebibytes("/gc/heap/live:bytes"), unit)
		}
	}
	equal(b, "cuts", p.Totals().Cuts, 1)
	b.ReportMetric(slices.Max(peaks[:]), "peak-MiB")
}

func mebibytes(metric string) float64 {
	samples := []metrics.Sample{{Name: metric}}
	metrics.Read(samples)
	return float64(samples[0].Value.Uint64()) / (1 << 20)
}
