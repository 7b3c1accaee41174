package client

import "testing"

func TestAProxyIsToldTheWindowThatTheClientsSettingsGive(t *testing.T) {
	for _, c := range []struct {
		client, file, text string
		want               int64
	}{
		{"claude", ".claude/settings.json", `{}`, 0},
		{"claude", ".claude/settings.json", `{"autoCompactWindow": 400000}`, 400_000},
		{"claude", ".claude/settings.json", `{"autoCompactWindow": 400000, "env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "5"}}`, 100_000},
		{"claude", ".claude/settings.json", `{"autoCompactWindow": 400000, "env": {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}}`, 200_000},
		{"codex", ".codex/config.toml", "model_context_window = 900_000", 900_000},
		{"codex", ".codex/config.toml", "model_context_window = 900_000\nmodel_auto_compact_token_limit = 90_000", 100_000},
	} {
		t.Run(c.text, func(t *testing.T) {
			f := newFixture(t, map[string]string{c.file: c.text})
			for _, name := range []string{"CLAUDE_CONFIG_DIR", "CLAUDE_CODE_AUTO_COMPACT_WINDOW", "CLAUDE_CODE_DISABLE_1M_CONTEXT"} {
				t.Setenv(name, "")
			}
			f.prepare(c.client)
			if run, on := f.routes[0].Window, WindowOf(c.client, f.home+"/.codex"); run != c.want || on != c.want {
				t.Errorf("the window is %d under run, and %d under on", run, on)
			}
		})
	}
}
