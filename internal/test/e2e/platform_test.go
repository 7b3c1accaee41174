//go:build linux

package e2e

import (
	"strings"
	"testing"
)

// In each case $G is the provider's URL. The variables are in the environment, and then in the user's settings.
func TestClaudesOtherPlatformsGoThroughTheProxy(t *testing.T) {
	t.Parallel()
	const (
		foundry = "CLAUDE_CODE_USE_FOUNDRY=1 ANTHROPIC_FOUNDRY_API_KEY=" + dummyKey
		aws     = "CLAUDE_CODE_USE_ANTHROPIC_AWS=1 AWS_REGION=us-east-1 ANTHROPIC_AWS_WORKSPACE_ID=w ANTHROPIC_AWS_API_KEY=" + dummyKey
	)
	for name, c := range map[string]struct{ variables, flags string }{
		"Foundry by URL":      {foundry + " ANTHROPIC_FOUNDRY_BASE_URL=$G/it/", ""},
		"Foundry by resource": {foundry + " ANTHROPIC_FOUNDRY_RESOURCE=made-up", " --anthropic-upstream $G/it"},
		"AWS with a key":      {aws + " ANTHROPIC_AWS_BASE_URL=$G/it", ""},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, claude)
			variables := strings.ReplaceAll(c.variables, "$G", u.provider.URL)
			line := "gobstopper run" + strings.ReplaceAll(c.flags, "$G", u.provider.URL) + " -- claude"
			check := func(turn turn) {
				request := turn.requests[0]
				hasKey := strings.Contains(request.Header.Get("X-Api-Key")+request.Header.Get("Authorization"), dummyKey)
				if request.Path != "/it/v1/messages" || !hasKey || strings.Contains(turn.stderr, "warning") {
					t.Errorf("the request went to %s, with the key: %v\n%s", request.Path, hasKey, turn.stderr)
				}
			}
			check(u.talk("env -u ANTHROPIC_API_KEY " + variables + " " + line))
			members := strings.NewReplacer(" ", `","`, "=", `":"`).Replace(variables)
			u.write(".claude/settings.json", `{"env":{"`+members+`"}}`)
			check(u.talk("env -u ANTHROPIC_API_KEY " + line))
		})
	}
}

func TestToolInputsAreStreamedUnlessTheUserSaysOtherwise(t *testing.T) {
	u := newUser(t, claude)
	for settings, want := range map[string]bool{`{}`: true, `{"env":{"CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING":"0"}}`: false} {
		u.write(".claude/settings.json", settings)
		turn := u.talk("env -u ANTHROPIC_BASE_URL gobstopper run --anthropic-upstream " + u.provider.URL + " -- claude")
		if streamed := strings.Contains(string(turn.requests[0].Body), `"eager_input_streaming":true`); streamed != want {
			t.Errorf("with %s, tool inputs are streamed: %v", settings, streamed)
		}
	}
}
