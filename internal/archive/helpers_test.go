package archive

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// sample is a made-up session: one result on each line.
type sample struct {
	id        string
	data      []byte
	texts     []string
	originals []transcript.Original
	random    *rand.Rand
}

func newSample(id string, size int) *sample {
	var seed [32]byte
	copy(seed[:], id)
	return (&sample{id: id, random: rand.New(rand.NewChaCha8(seed))}).grow(size)
}

// grow appends at least size bytes.
func (s *sample) grow(size int) *sample {
	for end := len(s.data) + size; len(s.data) < end; {
		var text strings.Builder
		for range 1 + s.random.IntN(200) {
			fmt.Fprintf(&text, "pkg/file%d.go:%d: \"%s\" is not used\n", s.random.IntN(40), s.random.IntN(900), s.id)
		}
		call, value := fmt.Sprintf("call%d", len(s.texts)), jsonspan.Quote(text.String())
		s.data = fmt.Appendf(s.data, `{"call":%q,"output":`, call)
		item := &transcript.Item{ID: call, Tool: "Bash", Span: transcript.Span{Off: int64(len(s.data)), Len: int64(len(value))}}
		s.data = append(append(s.data, value...), "}\n"...)
		s.texts = append(s.texts, text.String())
		s.originals = append(s.originals, transcript.Original{Hash: content.Decode(value).Hash(), Item: item, Marker: "[gone " + call + "]"})
	}
	return s
}

func (s *sample) doc() transcript.Doc { return transcript.FromBytes(s.data) }

// added is the sample as `archive add` stores it: with no copy, and with all of its results.
func (s *sample) added() transcript.Snapshot {
	in := s.snapshot()
	in.Originals = nil
	for _, original := range s.originals {
		in.Results = append(in.Results, original.Item)
	}
	return in
}

func (s *sample) snapshot() transcript.Snapshot {
	return transcript.Snapshot{
		Client: "claude", Format: "claude", Meta: transcript.Meta{ID: s.id, Title: "title of " + s.id},
		Source: s.doc(), Doc: s.doc(), Originals: s.originals,
	}
}

// sure gives a value, and panics, which fails the test, if there is an error with it.
func sure[T any](value T, err error) T { return must(value, err) }

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openAt(t testing.TB, dir string) *Archive {
	t.Helper()
	a := sure(Open(dir))
	t.Cleanup(func() { noError(t, a.Close()) })
	return a
}

// to is a change of state that ignores the stored one.
func to(state string) func([]byte) ([]byte, error) {
	return func([]byte) ([]byte, error) { return []byte(state), nil }
}

func sizeOf(a *Archive) int64 { return sure(os.Stat(a.Path())).Size() }

func readAll(t testing.TB, a *Archive, file File) ([]byte, error) {
	doc, err := a.Read(t.Context(), file.Hash)
	if err != nil {
		return nil, err
	}
	return doc.Bytes(doc.Whole())
}

func wantSource(t testing.TB, a *Archive, id string, want []byte) {
	t.Helper()
	if got := sure(readAll(t, a, sure(a.Snapshot(t.Context(), id)).Source)); !bytes.Equal(got, want) {
		t.Fatalf("snapshot %s gives %d bytes that are not the %d that were kept", id, len(got), len(want))
	}
}

// wantOutputs looks up the first and the last output, and some between.
func wantOutputs(t testing.TB, a *Archive, s *sample) {
	t.Helper()
	for n := range 9 {
		i := n * (len(s.texts) - 1) / 8
		if got := sure(a.Output(t.Context(), Hash(s.originals[i].Hash).String())); string(got.Text) != s.texts[i] {
			t.Fatalf("output %d of %s came back changed", i, s.id)
		}
	}
}

func wantWhole(t testing.TB, a *Archive) {
	t.Helper()
	if report := sure(a.Check(t.Context())); len(report.Problems) > 0 {
		t.Fatalf("check finds %+v", report.Problems)
	}
}

// nothingSurvives is a prune at which no session is on disk.
func nothingSurvives() Retention {
	return Retention{Now: time.Now(), Exists: func(string, string) bool { return false }}
}
