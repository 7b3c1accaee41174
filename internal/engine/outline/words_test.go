package outline

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
)

func TestIdentifiersAreFoundAtEveryPlaceOfABlock(t *testing.T) {
	word := regexp.MustCompile(`\\(?:u[0-9a-f]{4}|.)|\w+`)
	hasLetter, likeCode := regexp.MustCompile(`[a-zA-Z]`), regexp.MustCompile(`[0-9_]|.[A-Z]`)
	pieces := []string{"a", "word", "Z", "7", "_", " ", " ", "é", `\n`, `\u003c`, "manyplainlettersinarowthatcrosstheend"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text := `\n`
		for range random.IntN(80) {
			text += pieces[random.IntN(len(pieces))]
		}
		want := slices.DeleteFunc(word.FindAllString(text, -1), func(w string) bool {
			return w[0] == '\\' || len(w) < shortestIdentifier || !hasLetter.MatchString(w) || !likeCode.MatchString(w)
		})
		var got []string
		for identifier := range Identifiers([]byte(text)) {
			got = append(got, string(identifier))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%q gives %q, not %q", text, got, want)
		}
	}
}

func TestEveryProgramsComplaintIsFound(t *testing.T) {
	for _, program := range complainers {
		want := program + ": a.go: No such file"
		if got := complaint([]byte("note: a\nsay " + program + ": b\n" + want + "\nmore")); string(got) != want {
			t.Errorf("%q, not %q", got, want)
		}
	}
}
