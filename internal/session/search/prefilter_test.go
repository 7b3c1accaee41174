package search

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/gobstopper/gobstopper/internal/jsonspan"
)

// awkward is a small alphabet, so that matches are common, of the runes that escaping and case folding treat specially.
var awkward = rapid.SampledFrom([]rune("abkKsSu0 /\\\"\n\t\x1b<éÉſKσΣς中😀"))

// spell writes text as a JSON string, with each rune in any of the ways that JSON allows.
func spell(t *rapid.T, text []rune) string {
	var out strings.Builder
	for _, r := range text {
		switch way := rapid.IntRange(0, 7).Draw(t, "way"); {
		case way < 2:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, []string{`\u%04x`, `\u%04X`}[way], unit)
			}
		case way == 2 && r == '/':
			out.WriteString(`\/`)
		default:
			quoted := jsonspan.Quote(string(r))
			out.Write(quoted[1 : len(quoted)-1])
		}
	}
	return `"` + out.String() + `"`
}

func TestThePrefilterPassesEveryMatchHoweverItIsEscaped(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SliceOfN(awkward, 1, 60).Draw(t, "text")
		start := rapid.IntRange(0, len(text)-1).Draw(t, "start")
		wanted := string(text[start:rapid.IntRange(start+1, min(start+9, len(text))).Draw(t, "end")])
		ignoreCase, regex := rapid.Bool().Draw(t, "ignore case"), rapid.Bool().Draw(t, "regex")
		if ignoreCase {
			wanted = strings.ToUpper(wanted)
		}
		if regex {
			wanted = fmt.Sprintf(rapid.SampledFrom([]string{"(%s)+", "zebra|%s", "(zebra)?%s(?:yak)*", "%s|.", "(?:%s){1,2}"}).Draw(t, "shape"), regexp.QuoteMeta(wanted))
		}
		split := rapid.IntRange(0, len(text)).Draw(t, "split")
		line := fmt.Sprintf(`{"content":[{"type":"text","text":%s},{"text":%s,"type":"text"}]}`, spell(t, text[:split]), spell(t, text[split:]))
		p := must(Compile(wanted, regex, ignoreCase))
		if lines := p.prefilter.lines([]byte("{}\n" + line + "\n{}\n")); !slices.Contains(lines, 3) || !p.inLine([]byte(line)) {
			t.Fatalf("%q is not found in %s", wanted, line)
		}
	})
}

func TestThePrefilterStopsWhatCannotMatch(t *testing.T) {
	data := []byte(`{"a":"connection accepted \u001b[0m"}` + "\n" + `{"a":"Connection Refused"}` + "\n" + `{"a":"it was refused"}`)
	for _, p := range []*Pattern{literal("Connection Refused"), must(Compile("connection refused", false, true)), must(Compile(`(?:Refused|Denied)\b`, true, false))} {
		if lines := p.prefilter.lines(data); !slices.Equal(lines, []int{38}) {
			t.Errorf("the lines at %v pass", lines)
		}
	}
}

func TestSkipPassesNoPairAndLittleElse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		letter := rapid.SampledFrom([]byte("aAbcdefgh\x00\x80\xff"))
		data := rapid.SliceOfN(letter, rapid.IntRange(3, 200).Draw(t, "size"), 200).Draw(t, "data")
		first := letter.Draw(t, "first")
		last := letter.Draw(t, "last")
		fold := rapid.SampledFrom([]byte{0, 0x20}).Draw(t, "fold")
		firsts := data[:len(data)-3]
		lasts := data[3:]
		want := 0
		for want < len(firsts) && (firsts[want]|fold != first|fold || lasts[want]|fold != last|fold) {
			want++
		}
		for _, got := range []int{skip(firsts, lasts, first, last, fold), skipWords(firsts, lasts, first, last, fold)} {
			if got > want || got < want && len(firsts)-got >= 8 {
				t.Fatalf("skipped %d, and the pair is at %d", got, want)
			}
		}
	})
}
