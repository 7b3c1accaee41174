package client

import (
	"encoding/base64"
	"strings"
	"testing"
)

func TestLosingManagedSettingsIsWarnedOfWhereItCanHappen(t *testing.T) {
	const warning = "managed settings"
	team := files{".claude.json": `{"oauthAccount":{"organizationType":"claude_team"}}`}
	for name, c := range map[string]struct {
		files     files
		env, want string
	}{
		"a key alone":              {nil, "ANTHROPIC_API_KEY=k", ""},
		"a personal plan":          {files{".claude.json": `{"oauthAccount":{"organizationType":"claude_max"}}`}, "", ""},
		"a team":                   {team, "", warning},
		"a plan in the sign-in":    {files{".claude/.credentials.json": `{"claudeAiOauth":{"subscriptionType":"enterprise"}}`}, "", warning},
		"settings fetched before":  {files{".claude/remote-settings.json": `{"permissions":{"deny":["WebFetch"]}}`}, "ANTHROPIC_API_KEY=k", warning},
		"none fetched":             {files{".claude/remote-settings.json": `{}`}, "", ""},
		"Anthropic's URL":          {team, anthropicURL + "=https://api.anthropic.com", warning},
		"already behind a gateway": {team, anthropicURL + "=https://gateway.example", ""},
		"on Foundry":               {team, "CLAUDE_CODE_USE_FOUNDRY=1 ANTHROPIC_FOUNDRY_RESOURCE=r1", ""},
		"settings on the machine":  {files{"etc/claude/managed-settings.json": `{"permissions":{"deny":["WebFetch"]}}`}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.files)
			f.env = strings.Fields(c.env)
			f.expectNotice(f.prepare("claude"), c.want)
		})
	}
}

func TestLosingAWorkspacesRegionIsWarnedOfWhereItCanHappen(t *testing.T) {
	const warning = "region"
	signedIn := func(plan string) files {
		claims := base64.RawURLEncoding.EncodeToString([]byte(`{"https://api.openai.com/auth":{"chatgpt_plan_type":"` + plan + `"}}`))
		return files{".codex/auth.json": `{"auth_mode":"chatgpt","tokens":{"id_token":"e30.` + claims + `.c2ln"}}`}
	}
	for name, c := range map[string]struct {
		files           files
		env, line, want string
	}{
		"no sign-in":               {nil, "", "codex", ""},
		"a key":                    {files{".codex/auth.json": `{"OPENAI_API_KEY":"k"}`}, "", "codex", ""},
		"a personal plan":          {signedIn("plus"), "", "codex", ""},
		"a workspace":              {signedIn("enterprise"), "", "codex exec", warning},
		"a key that comes first":   {signedIn("enterprise"), "CODEX_API_KEY=k", "codex exec", ""},
		"a key that is ignored":    {signedIn("edu"), "CODEX_API_KEY=k", "codex", warning},
		"already behind a gateway": {signedIn("enterprise"), "", "codex -c openai_base_url=http://g", ""},
		"another provider":         {signedIn("enterprise"), "", "codex -c model_provider=x -c model_providers.x.base_url=http://g", ""},
		"a sign-in in the keyring": {nil, "", "codex -c cli_auth_credentials_store=keyring", warning},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.files)
			f.env = strings.Fields(c.env)
			f.expectNotice(f.prepare(strings.Fields(c.line)...), c.want)
		})
	}
}
