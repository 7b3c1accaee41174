package callinput

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
)

func TestShellWordsFollowTheirGrammar(t *testing.T) {
	grammar := regexp.MustCompile(`\d?>&\d|(?:'[^']*'|"[^"]*"|[^\s;|&'"])+|\|\||&&|[;|&\n]`)
	pieces := []string{"a", "é", "2", ">", "&", "|", ";", " ", "\n", "\t", "'", `"`, ">&1"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		var command string
		for range random.IntN(14) {
			command += pieces[random.IntN(len(pieces))]
		}
		if got, want := shellWords(command, 6), grammar.FindAllString(command, 6); !slices.Equal(got, want) {
			t.Fatalf("%q gives %q, not %q", command, got, want)
		}
	}
}
