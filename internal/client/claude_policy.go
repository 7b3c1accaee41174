package client

import (
	"slices"
	"strings"
)

const (
	claudeLosesManagedSettings = "behind a proxy, Claude Code does not fetch your organisation's managed settings, " +
		"so any deny rules, hooks and limits that they hold will not apply"
	claudeManagedSettingsWarning = claudeLosesManagedSettings + ". To keep them, start claude without gobstopper."
)

// losesManagedSettings reports whether Claude Code shows signs of an organisation whose settings it fetches from Anthropic.
// It fetches them only while its base URL is Anthropic's own, so with a gateway or another platform there are none to lose.
func (c *claudeConfig) losesManagedSettings() bool {
	if !c.route().isAnthropicsOwn() {
		return false
	}
	fetchedBefore := len(readObject(c.dir, "remote-settings.json")) > 0
	return fetchedBefore || slices.Contains([]string{"team", "enterprise"}, c.plan())
}

// plan is the subscription that the user is signed in with, or "". The file of credentials is opened only if
// the account's profile does not say, and nothing else in it is decoded.
func (c *claudeConfig) plan() string {
	plan := c.variable("CLAUDE_CODE_SUBSCRIPTION_TYPE") // it goes with a token in the environment
	if plan == "" {
		c.state().get(&plan, "oauthAccount", "organizationType")
	}
	if plan == "" {
		readObject(c.dir, ".credentials.json").get(&plan, "claudeAiOauth", "subscriptionType")
	}
	return strings.TrimPrefix(plan, "claude_")
}

// skipsOurHooks reports whether settings turn off every hook that is not the administrator's.
func (c *claudeConfig) skipsOurHooks() bool {
	return settingIn[bool](slices.Concat(c.own, c.managed), "disableAllHooks") || settingIn[bool](c.managed, "allowManagedHooksOnly")
}
