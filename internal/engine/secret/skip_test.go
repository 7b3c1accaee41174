package secret

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestOnlyHarmlessTokensAreSkipped(t *testing.T) {
	pieces := slices.Concat(passwordParts, passwordEnds, passwordWords, settingParts, secretEnds, secretNames,
		strings.Fields("a B 7 _ - / @ é return aB3dE5fG7h"), slices.Repeat([]string{" ", "\n", "=", "plain words, "}, 8))
	random := rand.New(rand.NewPCG(1, 2))
	skippedTokens := 0
	for range 3000 {
		var text []byte
		for range random.IntN(60) {
			piece := pieces[random.IntN(len(pieces))]
			if random.IntN(3) == 0 {
				piece = strings.ToUpper(piece)
			}
			text = append(text, piece...)
		}
		var s skipper
		for from := 0; from < len(text); {
			at := s.next(text, from)
			for token := range strings.FieldsFuncSeq(string(text[from:at]), func(r rune) bool { return r != '@' && (r > 'z' || !inToken[r]) }) {
				skippedTokens++
				if len(token) >= shortestKey || strings.ContainsAny(token, "-@") || kindOfName([]byte(token)) != harmless {
					t.Fatalf("%q is skipped in %q", token, text)
				}
			}
			from = max(len(text)-len(inToken.skip(text[at:])), at+1)
		}
	}
	if skippedTokens < 1000 {
		t.Errorf("only %d tokens were skipped", skippedTokens)
	}
}
