package prices

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

func TestAPriceIsNeverGuessed(t *testing.T) {
	for want, models := range map[float64][]string{
		4:    {"claude-opus-5-5", "anthropic/claude-opus-5.5", "claude-opus-5-5[1m]", "gpt-5.6-sol"},
		15:   {"claude-opus-4-20250514", "us.anthropic.claude-opus-4-1-20250805-v1:0"},
		3:    {"claude-4.5-sonnet", "databricks-claude-sonnet-4-5", "claude-sonnet-4-5@20250929"},
		0.8:  {"claude-3-5-haiku-20241022"},
		1.25: {"gpt-5", "gpt-5-2025-08-07", "openai/GPT-5.1-codex"},
		0.75: {"gpt-5.4-mini", "databricks-gpt-5-4-mini", "gpt-5.4_mini"},
		2.5:  {"gpt-5.4", "gpt-4o-2024-08-06"},
		0: {"", "opus", "claude-opus-7", "claude-3-7-sonnet", "claude-5", "gpt-5-pro", "gpt-5.10", "gpt-4o-mini", "gpt-6", "gpt-oss-120b", "house-model",
			"anthropic/claude-opus-5.5:free", "claude-opus-5-5-fast", "qwen-claude-4.5-opus-distill", "gpt-5.4-2026-03-05:online"},
	} {
		for _, model := range models {
			tariff := Table{}.Tariff(Use{Model: model}, transcript.Service{})
			if got := tariff.InputDollars(1e6); math.Abs(got-want) > 1e-9 || tariff.Known() != (want > 0) {
				t.Errorf("%q costs $%v and lacks %v, want $%v", model, got, tariff.Missing, want)
			}
		}
	}
}

func TestEveryListedPriceIsFoundByItsName(t *testing.T) {
	for _, listed := range builtIn().Dollars {
		for _, model := range listed.Models {
			if got, _ := builtIn().dollarsOf(model); got.Row != listed.Row || !listed.valid() {
				t.Errorf("%s has %+v", model, got)
			}
		}
	}
}

func TestATariffPricesEachKindOfToken(t *testing.T) {
	million := transcript.Tokens{Plain: 1e6, Read: 1e6, Written: 1e6, WrittenLong: 1e6, Output: 1e6}
	own := Table{"house": {InputUSD: 2, OutputUSD: 10, Read: 0.5}, "claude-haiku-4-5": {OutputUSD: 7}}
	for _, c := range []struct {
		use      Use
		service  transcript.Service
		pastStep bool
		want     float64
	}{
		{use: Use{Model: "claude-opus-5-5"}, want: 4*(1+0.05+1.25+2) + 20},
		{use: Use{Model: "claude-opus-5-5"}, service: transcript.Service{Fast: true, Region: true}, want: (4*(1+0.05+1.25+2) + 20) * 2 * 1.1},
		{use: Use{Model: "claude-sonnet-5-5", At: time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC)}, want: 2*(1+0.1+1.25+2) + 10},
		{use: Use{Model: "claude-haiku-5-5"}, pastStep: true, want: 0.5*(1+0.1+1.25+2) + 2.5},
		{use: Use{Model: "gpt-6.1-sol"}, pastStep: true, want: 2*2*(1+0.05+1.25+2.5) + 10*1.5},
		{use: Use{Model: "gpt-6.1-sol", ChatGPT: true}, service: transcript.Service{Slow: true}, want: (2*(1+0.05+1+1) + 10) / 2},
		{use: Use{Model: "gpt-5.2"}, service: transcript.Service{Region: true}, pastStep: true, want: 1.75*(1+0.1+1+1) + 14},
		{use: Use{Model: "house-model"}, want: 2*(1+0.5+1.25+2.5) + 10},
		{use: Use{Model: "claude-haiku-4-5"}, want: 1*(1+0.1+1.25+2) + 7},
	} {
		tariff := own.Tariff(c.use, c.service)
		if got := tariff.Dollars(million, c.pastStep); math.Abs(got-c.want) > 1e-9 || !tariff.Known() {
			t.Errorf("%+v costs $%v", c, got)
		}
	}
	if missing := own.Tariff(Use{Model: "house"}, transcript.Service{Fast: true}).Missing; !slices.Equal(missing, []string{"fast_price_multiple"}) {
		t.Errorf("fast mode lacks %v", missing)
	}
}

func TestReadsFromTheCacheNeedAPriceOfTheirOwn(t *testing.T) {
	tariff := Table{"house": {InputUSD: 2, OutputUSD: 10}}.Tariff(Use{Model: "house"}, transcript.Service{})
	if !tariff.WithoutReads().Known() || !slices.Equal(tariff.Missing, []string{"cache_read_price"}) {
		t.Errorf("the tariff lacks %v", tariff.Missing)
	}
}
