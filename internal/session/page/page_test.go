package page

import (
	"flag"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestLines(t *testing.T) {
	for spec, want := range map[string]string{"": "a\nb\r\nc", "2": "a\nb\r\n", "2:2": "b\r\n", "2-3": "b\r\nc", "3:": "c", ":1": "a\n", "9:": "", "2:99": "b\r\nc"} {
		lines, err := ParseLines(spec)
		if got := (Request{Lines: lines}).Of([]byte("a\nb\r\nc")); err != nil || string(got.Text) != want {
			t.Errorf("lines %q give %q, %v; want %q", spec, got.Text, err, want)
		}
	}
	for _, spec := range []string{"0", "3:2", "x", "1:2:3", "99999999999999999999"} {
		if lines, err := ParseLines(spec); err == nil {
			t.Errorf("%q was read as %v", spec, lines)
		}
	}
}

func TestPagesJoinToTheWholeAndSplitNoCharacter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.String()).Draw(t, "lines"), "\n")
		r := Request{MaxBytes: rapid.IntRange(1, 40).Draw(t, "bytes"), MaxLines: rapid.IntRange(0, 3).Draw(t, "count")}
		joined := ""
		for {
			p := r.Of([]byte(text))
			if !utf8.Valid(p.Text) || len(p.Text) > r.MaxBytes && utf8.RuneCount(p.Text) > 1 {
				t.Fatalf("a page is %q", p.Text)
			}
			if r.MaxLines > 0 && CountLines(p.Text) > r.MaxLines {
				t.Fatalf("a page has too many lines: %q", p.Text)
			}
			joined += string(p.Text)
			r.Offset = p.Next
			if p.Next == 0 {
				break
			}
		}
		if joined != text {
			t.Fatalf("the pages join to %q", joined)
		}
	})
}

// TestMain seeds the property tests. -rapid.seed picks another seed.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}
