package prices

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/plan"
)

func describe(p plan.ModelPricing) string {
	text := fmt.Sprintf("%dk %v %v %v", p.Window/1000, p.Read, p.Short, p.Long)
	if p.Step.Multiple > 1 {
		text += fmt.Sprint(" step ", p.Step)
	}
	return text
}

const (
	claudeCaches = " {5m0s 1.25} {1h0m0s 2}"
	freeWrites   = " {30m0s 1} {12h0m0s 1}"
	paidWrites   = " {30m0s 1.25} {12h0m0s 2.5} step {272000 2}"
)

func TestEverySpellingOfAModelFindsItsTerms(t *testing.T) {
	for want, models := range map[string][]string{
		"200k 0.1" + claudeCaches: {
			"claude-sonnet-4-5-20250929", "claude-4.5-sonnet", "databricks-claude-sonnet-4-5", "claude-sonnet-4-20250514", "claude-3-7-sonnet-20250219",
			"claude-opus-4-1", "claude-haiku-4-5@20251001", "claude-3-5-haiku",
		},
		"1000k 0.1" + claudeCaches:                      {"us.anthropic.claude-opus-4-6-v1", "anthropic/claude-opus-4.8", "claude-opus-5", "claude-sonnet-5", "claude-fable-5"},
		"1000k 0.05" + claudeCaches:                     {"claude-opus-5-5[1m]", "claude-opus-5-6", "claude-sonnet-5.6", "claude-opus-7", "claude-sonnet-5-9", "opus"},
		"1000k 0.025" + claudeCaches:                    {"anthropic/claude-fable-5-1", "claude-mythos-5-2", "claude-fable-6", "claude-sestina-1"},
		"1000k 0.1" + claudeCaches + " step {100000 5}": {"claude-haiku-5-5", "claude-haiku-6"},
		"128k 0.5" + freeWrites:                         {"gpt-4o", "gpt-4o-mini-2024-07-18"},
		"1000k 0.25" + freeWrites:                       {"gpt-4.1"},
		"272k 0.1" + freeWrites:                         {"gpt-5", "gpt-5-mini", "gpt-5.3-codex", "gpt-5-2025-08-07"},
		"272k 0.1" + freeWrites + " step {272000 2}":    {"gpt-5.4", "gpt-5.5"},
		"272k 0.1" + paidWrites:                         {"openai/GPT-5.6-sol", "gpt-6-astra", "gpt-6-luna", "gpt-7-luna"},
		"272k 0.05" + paidWrites:                        {"gpt-6.2-sol", "gpt-6.3-astra", "gpt-6.1-terra", "gpt-6.4-sol", "gpt-7"},
		"500k 0.05" + paidWrites:                        {"gpt-6.1-sol"},
		"0k 0.02 {12h0m0s 1.25} {12h0m0s 2.5}":          {"", "deepseek-chat", "gpt-oss-120b", "solar-pro", "luna"},
	} {
		for _, model := range models {
			if got := describe(Table(nil).For(Use{Model: model})); got != want {
				t.Errorf("%q has %s, want %s", model, got, want)
			}
		}
	}
}

func TestTheTermsFollowTheUse(t *testing.T) {
	march, november := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), time.Date(2026, 11, 1, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		use  Use
		want string
	}{
		{Use{Model: "claude-opus-4-6", Client: "claude"}, "200k 0.1" + claudeCaches},
		{Use{Model: "claude-sonnet-4-6[1m]", Client: "claude"}, "1000k 0.1" + claudeCaches},
		{Use{Model: "claude-sonnet-4-6", Client: "claude", LongWindow: true}, "1000k 0.1" + claudeCaches},
		{Use{Model: "claude-sonnet-4-5", LongWindow: true, At: march}, "1000k 0.1" + claudeCaches},
		{Use{Model: "claude-sonnet-4-5", LongWindow: true, At: november}, "200k 0.1" + claudeCaches},
		{Use{Model: "claude-sonnet-5-5", At: march}, "1000k 0.1" + claudeCaches},
		{Use{Model: "claude-sonnet-5-5", At: november}, "1000k 0.05" + claudeCaches},
		{Use{Model: "claude-opus-5", Client: "claude", ClientWindow: 300_000}, "300k 0.1" + claudeCaches},
		{Use{Model: "claude-haiku-4-5", Client: "claude", ClientWindow: 300_000}, "200k 0.1" + claudeCaches},
		{Use{Model: "gpt-5.6-sol", Client: "codex", ClientWindow: 900_000, ChatGPT: true}, "900k 0.1" + freeWrites + " step {272000 2}"},
	} {
		if got := describe(Table(nil).For(c.use)); got != c.want {
			t.Errorf("%+v has %s, want %s", c.use, got, c.want)
		}
	}
	if near := Table(nil).For(Use{Model: "opus", Client: "claude", ClientWindow: 100_000}).Near(); near != 65_000 {
		t.Errorf("a client that compacts at 67,000 tokens is near its window at %d", near)
	}
}

func TestTheSettingsWin(t *testing.T) {
	table := Table{"claude-": {LifeMS: 600_000}, "claude-opus-5": {Window: 400_000}, "Local": {Window: 32_000, Read: 0.01, StepTokens: 2000, StepMultiple: 3}}
	for model, want := range map[string]string{
		"anthropic/claude-opus-5.5": "400k 0.05 {10m0s 1.25} {1h0m0s 2}",
		"local-coder":               "32k 0.01 {12h0m0s 1.25} {12h0m0s 2.5} step {2000 3}",
	} {
		if got := describe(table.For(Use{Model: model, LongWindow: true, ClientWindow: 500_000})); got != want {
			t.Errorf("%q has %s, want %s", model, got, want)
		}
	}
}

func TestTheBuiltInListIsWellFormed(t *testing.T) {
	var list priceList
	decoder := json.NewDecoder(bytes.NewReader(listJSON))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&list); err != nil {
		t.Fatal(err)
	}
	if _, err := time.Parse(time.DateOnly, list.AsOf); err != nil || len(list.Sources) == 0 || !list.Unknown.valid() {
		t.Errorf("as of %q, from %q, with %+v", list.AsOf, list.Sources, list.Unknown)
	}
	for _, m := range list.Makers {
		if !m.Terms.valid() || m.entryFor("", 0) == nil {
			t.Errorf("%s is out of range, or has nothing for a name without a family", m.Name)
		}
		for _, e := range m.Models {
			if !e.valid() || !e.Earlier.valid() || e.From > e.To {
				t.Errorf("%+v is out of range", e)
			}
			for _, family := range e.Families {
				if newest := m.entryFor(family, 9999); newest.To < e.To {
					t.Errorf("the newest entry for %s is not the first", family)
				}
			}
		}
	}
}

func TestValid(t *testing.T) {
	for _, row := range []Row{
		{Window: 1023}, {Read: -0.1}, {Read: 1.1}, {Write: 0.9}, {LongWrite: 101}, {LifeMS: -1}, {LongLifeMS: week + 1}, {StepTokens: 5}, {StepMultiple: 0.5},
	} {
		if (Table{"m": row}).Valid() {
			t.Errorf("%+v is accepted", row)
		}
	}
}
