package prices

import (
	"fmt"
	"testing"
)

func TestFor(t *testing.T) {
	overrides := Table{"claude-": {LifeMS: 10 * minute}, "claude-opus-5": {Window: 400_000}, "Local": {Window: 32_000, Read: 0.01}}
	for _, c := range []struct {
		table       Table
		model, want string
	}{
		{nil, "claude-sonnet-4-5-20250929", "{200000 0.1 {5m0s 1.25} {1h0m0s 2}}"},
		{nil, "claude-opus-5-5[1m]", "{1000000 0.05 {5m0s 1.25} {1h0m0s 2}}"},
		{nil, "us.anthropic.claude-opus-4-6-v1", "{1000000 0.1 {5m0s 1.25} {1h0m0s 2}}"},
		{nil, "anthropic/claude-fable-5-1", "{1000000 0.025 {5m0s 1.25} {1h0m0s 2}}"},
		{nil, "anthropic/claude-opus-4.6", "{1000000 0.1 {5m0s 1.25} {1h0m0s 2}}"},
		{nil, "claude-sonnet-5.5", "{1000000 0.05 {5m0s 1.25} {1h0m0s 2}}"},
		{nil, "gpt-6-astra", "{272000 0.1 {30m0s 1.25} {12h0m0s 2.5}}"},
		{nil, "gpt-6.2-sol", "{272000 0.05 {30m0s 1.25} {12h0m0s 2.5}}"},
		{nil, "gpt-5.4", "{272000 0.1 {10m0s 1} {12h0m0s 1}}"},
		{nil, "openai/GPT-5.6-sol", "{272000 0.1 {30m0s 1.25} {12h0m0s 2.5}}"},
		{nil, "", "{0 0.1 {30m0s 1.25} {1h0m0s 2}}"},
		{overrides, "claude-opus-5-5", "{400000 0.05 {10m0s 1.25} {1h0m0s 2}}"},
		{overrides, "local-coder", "{32000 0.01 {30m0s 1.25} {1h0m0s 2}}"},
	} {
		if got := fmt.Sprint(c.table.For(c.model)); got != c.want {
			t.Errorf("%q has %s, want %s", c.model, got, c.want)
		}
	}
}

func TestValid(t *testing.T) {
	if !builtIn.Valid() {
		t.Error("the built-in table is out of range")
	}
	for _, row := range []Row{{Window: 1023}, {Read: -0.1}, {Read: 1.1}, {Write: 0.9}, {LongWrite: 101}, {LifeMS: -1}, {LongLifeMS: week + 1}} {
		if (Table{"m": row}).Valid() {
			t.Errorf("%+v is accepted", row)
		}
	}
}
