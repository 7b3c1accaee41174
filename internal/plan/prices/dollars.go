package prices

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// listedDollars is the published price of some models.
type listedDollars struct {
	// Models are names as [priceList.listedName] gives them.
	Models []string `json:"models"`
	Row
	// Regional is set if a fixed region costs more.
	Regional bool `json:"regional"`
}

const (
	// regionMultiple is what a fixed region costs, and slowMultiple the batch or flex tier, with both providers.
	regionMultiple = 1.1
	slowMultiple   = 0.5
)

// Tariff is what a model's tokens cost in dollars.
type Tariff struct {
	plan.ModelPricing
	// Missing names the settings without which the tokens can't be priced.
	Missing []string

	// input and output are dollars for a token, and outputStep is the output's multiple for a long prompt.
	input, output, outputStep float64
}

// Tariff returns the prices of a use of a model with a kind of service.
func (t Table) Tariff(use Use, service transcript.Service) Tariff {
	listed, isListed := builtIn().dollarsOf(use.Model)
	row := listed.Row
	cacheKnown := isListed
	for _, own := range t.rowsOf(use.Model) {
		set(&row.InputUSD, own.InputUSD)
		set(&row.OutputUSD, own.OutputUSD)
		set(&row.Fast, own.Fast)
		set(&row.StepOutputMultiple, own.StepOutputMultiple)
		cacheKnown = cacheKnown || own.Read > 0
	}
	tariff := Tariff{ModelPricing: t.For(use), outputStep: max(row.StepOutputMultiple, 1)}
	if row.InputUSD == 0 {
		tariff.Missing = append(tariff.Missing, "input_price_usd")
	}
	if row.OutputUSD == 0 {
		tariff.Missing = append(tariff.Missing, "output_price_usd")
	}
	if !cacheKnown {
		tariff.Missing = append(tariff.Missing, cacheReadSetting)
	}
	if service.Fast && row.Fast == 0 {
		tariff.Missing = append(tariff.Missing, "fast_price_multiple")
	}
	multiple := 1.0
	if service.Fast {
		multiple *= row.Fast
	}
	if service.Slow {
		multiple *= slowMultiple
	}
	if service.Region && (listed.Regional || !isListed) {
		multiple *= regionMultiple
	}
	tariff.input = row.InputUSD * multiple / 1e6
	tariff.output = row.OutputUSD * multiple / 1e6
	return tariff
}

// Names reports whether the table has a row for a model.
func (t Table) Names(model string) bool { return len(t.rowsOf(model)) > 0 }

// HasDollars reports whether a model's plain input and output have a price.
func (t Table) HasDollars(model string) bool {
	return t.Tariff(Use{Model: model}, transcript.Service{}).WithoutReads().Known()
}

const cacheReadSetting = "cache_read_price"

// WithoutReads is the tariff for tokens of which none came from the cache. They need no price for that.
func (t Tariff) WithoutReads() Tariff {
	t.Missing = slices.DeleteFunc(slices.Clone(t.Missing), func(setting string) bool { return setting == cacheReadSetting })
	return t
}

// Known reports whether the tokens can be priced.
func (t Tariff) Known() bool { return len(t.Missing) == 0 }

// Dollars is the price of some tokens. pastStep says that each of their prompts was past the price step.
func (t Tariff) Dollars(tokens transcript.Tokens, pastStep bool) float64 {
	input := float64(tokens.Plain) + float64(tokens.Read)*t.Read + float64(tokens.Written)*t.Short.Write + float64(tokens.WrittenLong)*t.Long.Write
	output := float64(tokens.Output)
	if pastStep {
		input *= max(t.Step.Multiple, 1)
		output *= t.outputStep
	}
	return t.InputDollars(input) + output*t.output
}

// InputDollars is the price of this many plain input tokens.
func (t Tariff) InputDollars(tokens float64) float64 { return tokens * t.input }

func (l priceList) dollarsOf(model string) (listedDollars, bool) {
	name := l.listedName(strings.ToLower(model))
	i := slices.IndexFunc(l.Dollars, func(d listedDollars) bool { return slices.Contains(d.Models, name) })
	if i < 0 {
		return listedDollars{}, false
	}
	return l.Dollars[i], true
}

// gptName matches a GPT model's version and its further words, such as "mini", before any date.
var gptName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`gpt-?(\d)(?:[-.](\d{1,2})\b)?(o?(?:-[a-z]+)*)`)
})

// variantName matches what gateways add to a model's name to sell it, or a model derived from it, at another price.
var variantName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`:[a-z]+$|[^a-z](fast|free|flex|batch|turbo|distill(ed)?)([^a-z]|$)`)
})

// listedName gives a model's name, which is in lower case, in one spelling: "claude-opus-4.5" or "gpt-5.4-mini".
// Every word after a GPT's version stays, since each makes it another model at another price.
func (l priceList) listedName(name string) string {
	maker, _ := l.lookUp(name)
	if maker == nil || variantName().MatchString(name) {
		return ""
	}
	if match := gptName().FindStringSubmatch(strings.ReplaceAll(name, "_", "-")); match != nil {
		return "gpt-" + newVersion(match[1], match[2]).String() + match[3]
	}
	family := maker.familyAmong(wordsOf(name))
	return maker.Name + "-" + family + "-" + versionAfter(name, family, maker.Name).String()
}
