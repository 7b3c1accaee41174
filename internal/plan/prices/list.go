package prices

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

//go:embed prices.json
var listJSON []byte

// priceList is prices.json: the providers' published figures.
type priceList struct {
	// AsOf is the day on which they were read from the Sources.
	AsOf    string   `json:"as_of"`
	Sources []string `json:"sources"`
	// Unknown is for a model of no listed maker. It has the cheapest reads, the dearest writes and the longest lives in
	// use, so that a doubt delays a cut and never hastens it.
	Unknown Row     `json:"unknown"`
	Makers  []maker `json:"makers"`
	// Dollars has no entry for a model whose price is not published, since that is never guessed.
	Dollars []listedDollars `json:"dollars"`
}

// maker is a line of models whose names have one word in common.
type maker struct {
	Name string `json:"name"`
	// Terms hold wherever a model's entry is silent.
	Terms Row `json:"terms"`
	// Models has each family's newest entry first. Those without a family are for all other names.
	Models []entry `json:"models"`
}

// entry is for a range of versions of some families.
type entry struct {
	Families []string `json:"families"`
	From     version  `json:"from"`
	To       version  `json:"to"`
	terms
	// Earlier is what was different before a date.
	Earlier struct {
		Until time.Time `json:"until"`
		terms
	} `json:"earlier"`
}

type terms struct {
	Row
	// ClaudeCodeWindow is the window that Claude Code uses, where that is not the model's own.
	ClaudeCodeWindow int64 `json:"claude_code_window_tokens"`
	// LongWindow is the window that a request can ask for.
	LongWindow int64 `json:"long_window_tokens"`
}

var builtIn = sync.OnceValue(func() (list priceList) {
	_ = json.Unmarshal(listJSON, &list) // a test reads it strictly
	return list
})

// version is a hundred times the major number, plus the minor one. It is 0 where a name has none.
type version int

func newVersion(major, minor string) version {
	whole, _ := strconv.Atoi(major) // a part that is missing counts as 0
	part, _ := strconv.Atoi(minor)
	return version(100*whole + part)
}

func (v version) String() string { return strings.TrimSuffix(fmt.Sprintf("%d.%d", v/100, v%100), ".0") }

func (v *version) UnmarshalText(text []byte) error {
	major, minor, _ := strings.Cut(string(text), ".")
	*v = newVersion(major, minor)
	return nil
}

// versionInName matches a version after the maker or the family, as in claude-opus-4-5-20251101, claude-4.5-sonnet and gpt-4o.
var versionInName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-_ ]?(\d{1,2})(?:[-._](\d{1,2}))?(?:\D|$)`)
})

// versionAfter returns the version that follows one of these words in a name.
func versionAfter(name string, words ...string) version {
	for _, word := range words {
		_, rest, _ := strings.Cut(name, word)
		if match := versionInName().FindStringSubmatch(rest); match != nil {
			return newVersion(match[1], match[2])
		}
	}
	return 0
}

// lookUp finds a model by its name in lower case. Gateways put words of their own around it, and change the order of its parts.
func (l priceList) lookUp(name string) (*maker, *entry) {
	words := wordsOf(name)
	for i := range l.Makers {
		m := &l.Makers[i]
		family := m.familyAmong(words)
		// Claude's families are used alone, as aliases. GPT's are common words. Its open models are served by others.
		if slices.Contains(words, m.Name) && !slices.Contains(words, "oss") || family != "" && m.Name == "claude" {
			return m, m.entryFor(family, versionAfter(name, family, m.Name))
		}
	}
	return nil, nil
}

func wordsOf(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' })
}

// familyAmong returns the first of the maker's families that is among the words, or "".
func (m *maker) familyAmong(words []string) string {
	for _, e := range m.Models {
		for _, family := range e.Families {
			if slices.Contains(words, family) {
				return family
			}
		}
	}
	return ""
}

// entryFor gives a version that is not listed its family's newest entry.
func (m *maker) entryFor(family string, v version) *entry {
	var newest *entry
	for i := range m.Models {
		e := &m.Models[i]
		inFamily := slices.Contains(e.Families, family) || family == "" && len(e.Families) == 0
		if inFamily && e.From <= v && v <= e.To {
			return e
		}
		if inFamily && newest == nil {
			newest = e
		}
	}
	return newest
}
