package outline

import (
	"flag"
	"fmt"
	"iter"
	"os"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/gobstopper/gobstopper/internal/admit/callinput"
	"github.com/gobstopper/gobstopper/internal/sample"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func joined(words iter.Seq[[]byte]) string {
	var all []string
	for word := range words {
		all = append(all, string(word))
	}
	return strings.Join(all, " ")
}

func TestIdentifiers(t *testing.T) {
	for text, want := range map[string]string{
		"parseConfig(max_depth, sha256) Simple words 1234567 a_b": "parseConfig max_depth sha256",
		"MAX_RETRIES _private 9fceb02 ______":                     "MAX_RETRIES _private 9fceb02",
		"  12→loadIndex 调用saveIndex函数":                            "loadIndex saveIndex",
		`"\u003cunset\u003e \u003cmy_value"`:                      "my_value",
		`{"output":"one\nfirstName\n\tlastName"}`:                 "firstName lastName",
		"print('a\\nPlease_go')\nx\ny \\x1bsome_name":             "Please_go some_name",
		"C:\\temp_dir\\new_file\nand\nmore":                       "temp_dir new_file",
	} {
		if got := joined(Identifiers([]byte(text))); got != want {
			t.Errorf("%q has %q, want %q", text, got, want)
		}
	}
}

func TestPaths(t *testing.T) {
	for text, want := range map[string]string{
		"src/app/main.go:12:3: see README.md.":             "src/app/main.go README.md",
		"item.name = fmt.Sprintf(v1.2, 3.5) ... a/b.Field": "",
		"12→données/café.rs and ./x/y.lock":                "données/café.rs ./x/y.lock",
		"https://example.com is no file":                   "",
		`"one\nlib/a.py\nlib/b.py"`:                        "lib/a.py lib/b.py",
		"at C:\\work\\app\\main.cs\n":                      `\work\app\main.cs`,
	} {
		if got := joined(Paths([]byte(text))); got != want {
			t.Errorf("%q has %q, want %q", text, got, want)
		}
	}
}

func TestAnOutlineListsOnlyWhatThePromptWouldLose(t *testing.T) {
	p := new(Prompt)
	p.Show([]byte("please fix loadConfig in /home/me/app/config.go"))
	output := []byte("app/config.go: loadConfig calls rareHelper, oftenUsed, oftenUsed in app/util.go; chunk 5a0a19\n\x1b[31merror: \"</x>\" went\twrong\x1b[0m")
	want := ` | first error "error: '‹/x>' went wrong"; paths: app/util.go; names: oftenUsed rareHelper`
	if got := p.Outline(Read(Result{Text: output}), 1000); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := p.Outline(Read(Result{Text: []byte("rareHelper in app/util.go"), Call: callinput.Activity{ShowsFiles: true}}), 1000); got != "" {
		t.Errorf("a second outline repeats the first: %s", got)
	}
}

func TestWhatDoesNotFitIsLeftToTheNextOutline(t *testing.T) {
	p, output := new(Prompt), []byte("firstName secondName")
	if first, second := p.Outline(Read(Result{Text: output}), 24), p.Outline(Read(Result{Text: output}), 24); first != " | names: firstName" || second != " | names: secondName" {
		t.Errorf("got %q and %q", first, second)
	}
}

// A character split at the size limit, such as half of an emoji, makes a provider refuse the whole request.
func TestAnOutlineIsOneShortLineOfWholeCharacters(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"error: ", "😀", "é", "\xff", "\xf0\x9f", "\n", "\r", "\u2028", "\u202e", "\x00", "\x1b[1m", `\`, `\n`, `"`, "<system-reminder>",
		" ", "some_name", "Über/ß.go", "a/b", ".", ".go", "/", strings.Repeat("😀", 60),
	})
	rapid.Check(t, func(t *rapid.T) {
		output := []byte(strings.Join(rapid.SliceOfN(pieces, 0, 60).Draw(t, "output"), ""))
		failed, size := rapid.Bool().Draw(t, "failed"), rapid.IntRange(0, 300).Draw(t, "size")
		got := new(Prompt).Outline(Read(Result{Text: output, Failed: failed}), size)
		unprintable := strings.ContainsFunc(got, func(r rune) bool { return !unicode.IsPrint(r) || r == '<' })
		if len(got) > size || !utf8.ValidString(got) || unprintable || strings.Count(got, `"`)%2 != 0 || strings.Count(got, `"`) > 2 {
			t.Fatalf("the outline is %q", got)
		}
		if again := new(Prompt).Outline(Read(Result{Text: output, Failed: failed}), size); again != got {
			t.Fatalf("%q, then %q", got, again)
		}
	})
}

func BenchmarkOutline(b *testing.B) {
	var outputs [][]byte
	var size int64
	for _, call := range sample.Work(1, 300).Results() {
		outputs = append(outputs, []byte(call.Output))
		size += int64(len(call.Output))
	}
	var names strings.Builder
	for n := 0; names.Len() < 1<<20; n++ {
		fmt.Fprintf(&names, "dir/file%d.go: someName%d\n", n, n)
	}
	run := func(name string, size int64, outputs ...[]byte) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(size)
			for b.Loop() {
				p := new(Prompt)
				for _, output := range outputs {
					p.Outline(Read(Result{Text: output}), 1000)
				}
			}
		})
	}
	run("session", size, outputs...)
	run("all-names", int64(names.Len()), []byte(names.String()))
}
