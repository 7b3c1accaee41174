package client

import (
	"strings"
	"testing"
)

type files = map[string]string

func TestClaudesPlatformGetsAProxy(t *testing.T) {
	for _, c := range []struct{ env, variable, gateway string }{
		{"CLAUDE_CODE_USE_BEDROCK=0 ANTHROPIC_FOUNDRY_BASE_URL=https://unused", anthropicURL, ""},
		{"CLAUDE_CODE_USE_FOUNDRY=1 ANTHROPIC_FOUNDRY_BASE_URL=https://f/a ANTHROPIC_BASE_URL=https://unused", foundryURL, "https://f/a"},
		{"CLAUDE_CODE_USE_FOUNDRY=True CLAUDE_CODE_USE_VERTEX=1 ANTHROPIC_FOUNDRY_RESOURCE=my-1", foundryURL, "https://my-1.services.ai.azure.com/anthropic"},
		{"CLAUDE_CODE_USE_ANTHROPIC_AWS=1 ANTHROPIC_AWS_API_KEY=k AWS_REGION=eu-west-1", awsURL, "https://aws-external-anthropic.eu-west-1.api.aws"},
		{"CLAUDE_CODE_USE_ANTHROPIC_AWS=1 CLAUDE_CODE_SKIP_ANTHROPIC_AWS_AUTH=1 ANTHROPIC_AWS_BASE_URL=https://g", awsURL, "https://g"},
	} {
		f := newFixture(t, nil)
		f.env = strings.Fields(c.env)
		l := f.prepare("claude")
		f.expect(Route{API: Anthropic, Gateway: c.gateway})
		f.expectNotice(l, "")
		if l.env.get(c.variable) != "http://proxy1" || l.env.get(foundryResource) != "" {
			t.Errorf("the environment is %q", l.env)
		}
	}
}

func TestARoutePastTheProxyIsReportedAtTheStart(t *testing.T) {
	const managed = "etc/claude/managed-settings.json"
	for _, c := range []struct {
		line, env string
		files     files
		want      string
	}{
		{"claude", "CLAUDE_CODE_USE_BEDROCK=1 CLAUDE_CODE_USE_FOUNDRY=1", nil, "Bedrock"},
		{"claude", "CLAUDE_CODE_USE_MANTLE=yes", nil, "Mantle"},
		{"claude", "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD=1", nil, "Google Cloud"},
		{"claude", "", files{".claude/settings.json": `{"env":{"CLAUDE_CODE_USE_VERTEX":1}}`}, "Vertex"},
		{"claude", "CLAUDE_CODE_USE_ANTHROPIC_AWS=1 AWS_REGION=us-east-1", nil, "SigV4"},
		{"claude", "CLAUDE_CODE_USE_ANTHROPIC_AWS=1 ANTHROPIC_AWS_API_KEY=secret", nil, "AWS_REGION"},
		{"claude", "CLAUDE_CODE_USE_FOUNDRY=1 ANTHROPIC_FOUNDRY_RESOURCE=other.example/secret", nil, "Foundry"},
		{"claude", "", files{managed: `{"env":{"ANTHROPIC_BASE_URL":"https://g/secret"}}`}, "managed settings"},
		{"claude", "", files{managed: `{"forceLoginMethod":"gateway"}`}, "gateway"},
		{"claude", "CLAUDE_CODE_USE_FOUNDRY=1", files{"etc/claude/managed-settings.d/1.json": `{"env":{"ANTHROPIC_FOUNDRY_RESOURCE":"ours"}}`}, "managed settings"},
		{"codex --oss", "", nil, "--oss"},
		{"codex -c model_provider=ollama", "", nil, "no base_url"},
		{"codex -c model_provider=amazon-bedrock", "", nil, "Bedrock"},
		{"codex", "", files{".codex/config.toml": "model_provider = 'a.b'\nmodel_providers.'a.b'.base_url = 'http://g'"}, "dot"},
		{"codex", "", files{"etc/codex/managed_config.toml": "openai_base_url = 'http://g/secret'"}, "managed settings"},
		{"opencode -m amazon-bedrock/x", "", nil, "Bedrock"},
		{"opencode", "", nil, `"google" has no options.baseURL`},
		{"opencode -m openai/x", "", files{".local/share/opencode/auth.json": `{"openai":{"type":"oauth","access":"secret"}}`}, "ChatGPT"},
		{"opencode -m openai/x", "", files{"etc/opencode/opencode.json": `{"provider":{"openai":{"options":{"baseURL":"http://g"}}}}`}, "managed settings"},
	} {
		t.Run(c.line+" "+c.want, func(t *testing.T) {
			f := newFixture(t, c.files)
			f.write("bin/opencode", "#!/bin/sh\nif [ $1 = models ]; then printf 'opencode/a\\ngoogle/a\\ngoogle/b\\nopenai/a\\n'; else echo {}; fi")
			f.env = strings.Fields(c.env)
			l := f.prepare(strings.Fields(c.line)...)
			f.expectNotice(l, c.want)
			f.expectNotice(l, "past the proxy")
			if strings.Contains(strings.Join(l.Notices, ""), "secret") || c.line == "claude" && len(f.routes) > 0 {
				t.Errorf("%q, with the routes %+v", l.Notices, f.routes)
			}
		})
	}
}

func TestWhatABaseURLTurnsOffIsTurnedBackOn(t *testing.T) {
	const streaming = "CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING"
	for env, want := range map[string]string{
		"": "1", anthropicURL + "=https://api.anthropic.com/": "1",
		streaming + "=0": "0", anthropicURL + "=https://gateway.example": "", "CLAUDE_CODE_USE_FOUNDRY=1 ANTHROPIC_FOUNDRY_RESOURCE=r1": "",
	} {
		f := newFixture(t, nil)
		f.env = strings.Fields(env)
		l := f.prepare("claude")
		if got := l.env.get(streaming); got != want || (l.env.get("ENABLE_TOOL_SEARCH") == "") != (want == "") {
			t.Errorf("with %q, the environment is %q", env, l.env)
		}
	}
}
