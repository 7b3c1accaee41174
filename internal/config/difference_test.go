package config

import "testing"

func TestTheDifferenceGivesTheWantedSettings(t *testing.T) {
	const standing = "[policy]\nenabled = false\nfloor_tokens = 9000\nkeep_recent_tool_outputs = 12\n"
	const wanted = `[policy]
keep_recent_tool_outputs = 12
protect = ["it's \"<a>\" é", "*.{md,txt}"]
mid_turn = true
[model."gpt-5.1"]
cache_read_price = 0.25
window_tokens = 2_000_000
`
	read := func(text, client string) Settings {
		all, err := tomlFile(t, text).EveryClient()
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		return all[client]
	}
	for _, client := range []string{"claude", "codex"} {
		want := read(wanted, client)
		lines := Difference(client, read(standing, client), want)
		got := read(standing+lines, client)
		if got.Policy.Floor != want.Policy.Floor || got.Policy.Protect[0] != want.Policy.Protect[0] || got.Models["gpt-5.1"] != want.Models["gpt-5.1"] {
			t.Errorf("%s: these lines give %+v:\n%s", client, got, lines)
		}
		if left := Difference(client, got, want); left != "" {
			t.Errorf("%s: this still differs:\n%s", client, left)
		}
	}
}
