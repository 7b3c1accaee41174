package search

import (
	"bytes"
	"flag"
	"testing"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// must panics, which fails the test, on an error.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// shelf is an archive under test.
type shelf struct {
	*archive.Archive
	t testing.TB
}

func newShelf(t testing.TB) shelf {
	store := must(archive.Open(t.TempDir()))
	t.Cleanup(func() { _ = store.Close() })
	return shelf{store, t}
}

func written(t testing.TB, format string, c sample.Conversation) []byte {
	for _, f := range formattest.All {
		if f.Name() == format {
			return f.Bytes(t, c)
		}
	}
	panic("no format is called " + format)
}

func snapshotOf(format string, data []byte) transcript.Snapshot {
	doc := transcript.FromBytes(data)
	meta := must(session.FormatNamed(format).Index(doc, transcript.Options{})).Meta
	return transcript.Snapshot{Client: format, Format: format, Meta: meta, Source: doc, Doc: doc}
}

func (s shelf) keep(format string, data []byte) string {
	return must(s.Keep(s.t.Context(), snapshotOf(format, data)))
}

func literal(text string) *Pattern { return must(Compile(text, false, false)) }

func (s shelf) run(q Query) []Match { return must(Run(s.t.Context(), s.Archive, q)).Matches }

func (s shelf) find(text string) []Match { return s.run(Query{Pattern: literal(text)}) }

func (s shelf) text(m Match) string { return string(must(s.Resolve(s.t.Context(), m.Ref)).Text) }

// only wants text to be found once, in something of this kind whose text is whole.
func (s shelf) only(text string, kind Kind, whole string) Match {
	s.t.Helper()
	matches := s.find(text)
	if len(matches) != 1 || matches[0].Kind != kind || !bytes.Contains([]byte(s.text(matches[0])), []byte(whole)) {
		s.t.Fatalf("%q gives %+v, want one %s", text, matches, kind)
	}
	return matches[0]
}

// saying is a conversation in which each output is the result of a step of its own.
func saying(seed uint64, outputs ...string) sample.Conversation {
	c := sample.Work(seed, 0)
	for i, output := range outputs {
		id := c.ID[30:] + "_" + string(rune('a'+i))
		c.Steps = append(c.Steps, sample.Step{Prompt: "Go on.", Calls: []sample.Call{{ID: id, Tool: "Bash", Output: output}}})
	}
	return c
}

// TestMain seeds the property tests. -rapid.seed picks another seed.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "3000")
	m.Run()
}
