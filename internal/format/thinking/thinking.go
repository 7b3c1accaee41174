// Package thinking knows what each model does with the thinking that a client sends back to it. That is a matter of
// the model, whichever API or gateway it is reached through, so every format asks here.
package thinking

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

var (
	// needsItBack matches the models that refuse a tool call which comes without its thinking.
	needsItBack = regexp.MustCompile(`deepseek|kimi|moonshot`)
	// claude also matches the name of a family alone, which is how aliases and deployments are often named.
	claude = regexp.MustCompile(`claude|(?:^|[^a-z])(?:opus|sonnet|haiku|fable|mythos)`)
	// claudeVersion finds a version, as in claude-opus-4-5-20251101, claude-3-7-sonnet and anthropic/claude-opus-5.5.
	claudeVersion = regexp.MustCompile(`(claude|opus|sonnet|haiku|fable|mythos)[-_ ]?(\d{1,2})(?:[-._](\d{1,2}))?(?:\D|$)`)
	// bindsEarly matches the families that bind from 5.1 on. The others do from 5.5.
	bindsEarly = regexp.MustCompile(`fable|mythos`)
)

// RuleOf returns the rule of the model with this name.
func RuleOf(model string) transcript.ThinkingRule {
	model = strings.ToLower(model)
	switch {
	case needsItBack.MatchString(model):
		return transcript.ThinkingRequired
	case claude.MatchString(model) && isNewClaude(model):
		return transcript.ThinkingBound
	}
	return transcript.ThinkingFree
}

// ClaudeCodeRuleOf is [RuleOf] for the last model of a Claude Code session. A copy of the session may be resumed
// on a newer Claude than the one that it names.
func ClaudeCodeRuleOf(model string) transcript.ThinkingRule {
	rule := AnthropicRuleOf(model)
	if rule == transcript.ThinkingFree && claude.MatchString(strings.ToLower(model)) {
		return transcript.ThinkingBound
	}
	return rule
}

// AnthropicRuleOf is [RuleOf] for Anthropic's own API, in which a model that is not named is a new Claude.
func AnthropicRuleOf(model string) transcript.ThinkingRule {
	if model == "" {
		return transcript.ThinkingBound
	}
	return RuleOf(model)
}

// SessionRule is the rule for a saved session that goes on under the rule of its last model. It may also hold the
// thinking of models that it used before.
func SessionRule(last transcript.ThinkingRule, requests []transcript.Request) transcript.ThinkingRule {
	if last != transcript.ThinkingFree {
		return last
	}
	model := ""
	for _, request := range requests {
		if request.Model != model && RuleOf(request.Model) == transcript.ThinkingBound {
			return transcript.ThinkingBound
		}
		model = request.Model
	}
	return last
}

// isNewClaude reports whether a Claude model checks that what comes before a thinking block is unchanged.
// One whose version is not known is taken to.
func isNewClaude(model string) bool {
	version := claudeVersion.FindStringSubmatch(model)
	if version == nil {
		return true
	}
	major, _ := strconv.Atoi(version[2])
	minor, _ := strconv.Atoi(version[3]) // a missing one is 0
	firstMinor := 5
	if bindsEarly.MatchString(model) {
		firstMinor = 1
	}
	return major > 5 || major == 5 && minor >= firstMinor
}
