package termtext

import (
	"slices"
	"strings"
	"testing"
)

func TestNothingOutgrowsItsWidth(t *testing.T) {
	for _, text := range []string{"plain words in a row; try --a-flag", "長いファイルの名前/です.go", "👩‍👩‍👧 e\u0301 \x1b[31mred\n\tline"} {
		for width := 2; width < 30; width++ {
			for _, got := range append(Wrap(text, width), Fit(text, width), FitEnd(text, width)) {
				if Width(got) > width || strings.ContainsAny(got, "\x1b\n\t") {
					t.Errorf("%q in %d columns is %q", text, width, got)
				}
			}
		}
	}
	start := Fit("a/b/名前.go", 7)
	end := FitEnd("a/b/名前.go", 7)
	if start != "a/b/名…" || end != "…前.go" {
		t.Errorf("got %q and %q", start, end)
	}
}

func TestAlignCountsColumnsNotCharacters(t *testing.T) {
	got := Align([][]string{{"名前", "1"}, {"a", "100"}}, 1)
	if want := []string{"名前    1  ", "a     100  "}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestCount(t *testing.T) {
	for n, want := range map[int64]string{0: "0", 999: "999", 1000: "1k", 9540: "9.5k", 9960: "10k", 999_499: "999k", 999_500: "1M", 1_250_001: "1.3M", 2_040_000_000: "2B", 1 << 62: "5e+18"} {
		if got := Count(n); got != want {
			t.Errorf("%d is %q, want %q", n, got, want)
		}
	}
}

func TestATableAlignsWideCellsAndKeepsEachRowOnALine(t *testing.T) {
	got := Table([][]string{{"名前", "two\nlines"}, {"a", "\x1b[2J"}, {"", ""}})
	if want := "名前  two lines\na     ␛[2J\n\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPlural(t *testing.T) {
	for n, want := range map[int]string{0: "0 results", 1: "1 result", 1234: "1,234 results"} {
		if got := Plural(n, "result"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
