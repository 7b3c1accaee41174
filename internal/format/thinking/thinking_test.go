package thinking

import (
	"testing"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

func TestEachModelHasItsRule(t *testing.T) {
	for want, models := range map[transcript.ThinkingRule][]string{
		transcript.ThinkingBound: {
			"claude-opus-5-5", "claude-sonnet-5-6-20261101", "claude-fable-5-1", "claude-mythos-6", "claude-next", "anthropic/claude-opus-5.5",
			"us.anthropic.claude-haiku-5-5-v1:0", "claude-opus-5-5[1m]", "claude-opus-5-5@20260901", "Team-Opus", "sonnet", "claude-5.1-fable",
		},
		transcript.ThinkingFree: {
			"claude-opus-5", "claude-opus-5-1", "claude-fable-5", "claude-opus-4-20250514", "claude-sonnet-4-5-20250929", "claude-3-7-sonnet-latest",
			"anthropic/claude-sonnet-4.5", "my-opus-4-8", "gpt-6", "glm-5.3", "octopus-v2", "house-model", "",
		},
		transcript.ThinkingRequired: {"deepseek-v4-pro", "DeepSeek-R2", "kimi-k3", "moonshotai/k2-thinking", "claude-via-deepseek"},
	} {
		for _, model := range models {
			if got := RuleOf(model); got != want {
				t.Errorf("%q has the rule %d, want %d", model, got, want)
			}
		}
	}
}

func TestASessionIsBoundByAnyModelItUsedUnlessItsLastNeedsThinking(t *testing.T) {
	requests := []transcript.Request{{Model: "glm-5"}, {Model: "claude-opus-5-5"}, {Model: "claude-sonnet-4-5"}}
	for _, c := range []struct {
		last     transcript.ThinkingRule
		requests []transcript.Request
		want     transcript.ThinkingRule
	}{
		{transcript.ThinkingFree, requests, transcript.ThinkingBound},
		{transcript.ThinkingFree, requests[:1], transcript.ThinkingFree},
		{transcript.ThinkingRequired, requests, transcript.ThinkingRequired},
	} {
		if got := SessionRule(c.last, c.requests); got != c.want {
			t.Errorf("rule %d after %v: got %d, want %d", c.last, c.requests, got, c.want)
		}
	}
}
