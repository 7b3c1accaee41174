package proxy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/standin"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// summing is an upstream that answers with the size and the checksum of what it was sent.
func summing(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, sum(r.Body)) }

func sum(r io.Reader) string {
	h := crc32.NewIEEE()
	return fmt.Sprint(sure(io.Copy(h, r)), " bytes, ", h.Sum32())
}

// withOldOutput is an agent's request in which a part of the first result is replaced, and a proxy that would cut it.
func withOldOutput(t *testing.T) (p *running, before, after []byte) {
	w := newWorld(t)
	a := w.agent(w.start().set(never), "main").call("Read", "{}", "HERE").read(22)
	before, after, _ = bytes.Cut(a.body(), []byte(`"HERE"`))
	return w.start().upstream(t, summing), before, after
}

func TestARequestIsCutUpToTheLimitAndForwardedPastIt(t *testing.T) {
	if testing.Short() {
		t.Skip("it sends 256 MiB several times")
	}
	p, before, after := withOldOutput(t)
	past := bytes.Repeat([]byte(" "), limits.MaxLineBytes+1)
	copy(past, bytes.Join([][]byte{before, after}, []byte(`"output"`)))
	for _, encoding := range []string{"", "zstd"} {
		for _, body := range [][]byte{past, past[:limits.MaxLineBytes]} {
			fits, notices := len(body) == limits.MaxLineBytes, p.Totals().Notices
			sent := encode(encoding, body)
			got := p.post("/v1/messages", sent, "Content-Encoding", encoding)
			equal(t, "status", got.status, 200)
			equal(t, fmt.Sprint(len(body), " bytes were edited"), string(got.body) != sum(bytes.NewReader(sent)), fits)
			equal(t, "no notice", p.Totals().Notices == notices, fits)
			debug.FreeOSMemory()
		}
	}
	contains(t, p.logged(), "larger than 256 MiB")

	unsized := p.request("/v1/messages", past)
	unsized.ContentLength = -1
	equal(t, "a body of no stated size", string(p.do(unsized).body), sum(bytes.NewReader(past)))
}

// Both encodings allow one compressed piece after another, so 16 GiB is cheap to make.
func TestABodyThatExpandsWithoutEndCostsLittleAndFailsNoTurn(t *testing.T) {
	if testing.Short() {
		t.Skip("it decompresses 256 MiB several times")
	}
	for _, encoding := range []string{"gzip", "zstd"} {
		bomb := bytes.Repeat(encode(encoding, make([]byte, 4<<20)), 4096)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := newBudget().decode(t.Context(), encoding, bomb)
		runtime.ReadMemStats(&after)
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; !errors.Is(err, wire.ErrTooLarge) || allocated > 64 {
			t.Errorf("%s: %v, after allocating %d MiB", encoding, err, allocated)
		}

		p := newWorld(t).start().upstream(t, summing)
		equal(t, "forwarded", string(p.post("/v1/responses", bomb, "Content-Encoding", encoding).body), sum(bytes.NewReader(bomb)))
		contains(t, p.logged(), "larger than 256 MiB")

		for _, status := range []int{200, 400} {
			p.upstream(t, func(w http.ResponseWriter, r *http.Request) {
				sure(io.Copy(io.Discard, r.Body))
				w.Header().Set("Content-Encoding", encoding)
				w.WriteHeader(status)
				_, _ = w.Write(bomb)
			})
			equal(t, "such an answer passes unchanged", bytes.Equal(p.post("/v1/messages", []byte(hello)).body, bomb), true)
		}
	}
}

func TestNestingIsReadUpToTheLimitAndForwardedPastIt(t *testing.T) {
	t.Parallel()
	const outer = 5 // the request, its messages, a message, its content, a block
	for depth, fits := range map[int]bool{limits.MaxDepth: true, limits.MaxDepth + 1: false, 5_000_000: false} {
		p, before, after := withOldOutput(t)
		body := fmt.Appendf(nil, `%s"output","deep":%s%s%s`, before, strings.Repeat("[", depth-outer), strings.Repeat("]", depth-outer), after)
		equal(t, fmt.Sprint("edited at ", depth, " levels"), string(p.post("/v1/messages", body).body) != sum(bytes.NewReader(body)), fits)
		equal(t, "a notice names the limit", strings.Contains(p.logged(), "10000 levels deep"), !fits)
	}
}

func TestItemsAreReadUpToTheLimitAndForwardedPastIt(t *testing.T) {
	t.Parallel()
	for items, fits := range map[int]bool{limits.MaxItems: true, limits.MaxItems + 1: false} {
		p := newWorld(t).start().upstream(t, summing)
		body := []byte(`{"messages":[` + strings.Repeat(`,{"role":"user","content":"a"}`, items)[1:] + `]}`)
		equal(t, "forwarded", string(p.post("/v1/chat/completions", body).body), sum(bytes.NewReader(body)))
		equal(t, fmt.Sprint("read with ", items, " items"), p.Totals().Notices == 0, fits)
	}
}

func TestDuplicateKeysAndIDs(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.agent(w.start().set(never), "main").read(25)
	results := a.last().Only(standin.ToolResult)
	body := strings.Replace(string(a.body()), `"tool_use_id":"`+results[1].ID, `"tool_use_id":"`+results[0].ID, 1)
	body = strings.Replace(body, `"content":`+quote(fileText(2)), `"content":"the first of two","content":`+quote(fileText(2)), 1)
	p := w.start().upstream(t, echo)

	sent := string(p.post("/v1/messages", []byte(body)).body)
	contains(t, sent, quote(fileText(0))) // results that answer one call stay
	contains(t, sent, quote(fileText(1)))
	contains(t, sent, `"content":"the first of two","content":"[output elided`) // of two keys, parsers take the last
	equal(t, "the same request again", string(p.post("/v1/messages", []byte(body)).body), sent)

	twice := `{"messages":[],` + body[1:]
	equal(t, "a request with two histories", string(p.post("/v1/messages", []byte(twice)).body), twice)
	contains(t, p.logged(), `exactly one "messages"`)
}

// FuzzRequests takes any body through a proxy that is eager to cut. Only JSON is read,
// what is sent for it is JSON, and nothing goes wrong inside.
func FuzzRequests(f *testing.F) {
	work := sample.Conversation{Steps: make([]sample.Step, 10)}
	for n := range work.Steps {
		work.Steps[n].Calls = []sample.Call{{ID: fmt.Sprint("c", n), Tool: "Read", Output: "x"}}
	}
	work.Steps[0].Prompt, work.Steps[0].Calls[0].Output = "Go", strings.Repeat("stale ", 200)
	work.Steps[3].Thinking, work.Steps[9].Calls[0].Output = "Hm.", stub
	settings := config.Default()
	settings.Policy.Trigger, settings.Policy.Floor, settings.Policy.MinSavings = 2, 1, 0
	formats := requestFormats()
	var seeds [][]byte
	for _, format := range formats {
		seeds = append(seeds, format.Bytes(f, work))
	}
	// edit takes a body as far as the editor's answer. The store is in memory, so that no input waits for a disk.
	edit := func(editor *live.Editor, format int, body []byte, rejected transcript.Rejection) (live.Edited, error) {
		r := httptest.NewRequest(http.MethodPost, paths[formats[format%len(formats)].Name()], nil)
		p := &Proxy{editor: editor, options: Options{Now: time.Now}}
		x := &exchange{proxy: p, request: r, route: routeOf(r, other), caller: identify(r.Header, ""), settings: settings}
		request, err := x.load(body)
		if err != nil {
			return live.Edited{}, err
		}
		x.open(request)
		defer x.conversation.Close()
		return x.edit(request, rejected), nil
	}
	// cutSeed gives an editor a cut that it may find again.
	cutSeed := func(editor *live.Editor, n int) live.Edited {
		return sure(edit(editor, n, seeds[n%len(seeds)], transcript.NotRejected))
	}
	for n, seed := range seeds {
		f.Add(uint8(n), false, seed)
		f.Add(uint8(n), true, bytes.ReplaceAll(seed, []byte("stale"), []byte("other")))
		equal(f, "the seed is cut", cutSeed(live.NewEditor(live.Options{Store: new(live.MemoryStore)}), n).Body != nil, true)
	}
	f.Fuzz(func(t *testing.T, n uint8, refused bool, body []byte) {
		var notices []string
		editor := live.NewEditor(live.Options{Store: new(live.MemoryStore), Notice: func(text string) { notices = append(notices, text) }})
		cutSeed(editor, int(n))
		edited, err := edit(editor, int(n), body, map[bool]transcript.Rejection{true: transcript.TooLong}[refused])
		if err == nil {
			equal(t, "what was read is JSON", json.Valid(body), true)
			equal(t, "what is sent is JSON", edited.Body == nil || json.Valid(edited.Body), true)
		}
		if text := fmt.Sprint(err, notices); strings.Contains(text, "a fault in gobstopper") {
			t.Error(text)
		}
	})
}
