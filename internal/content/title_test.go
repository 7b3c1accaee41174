package content

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/jsonspan"
)

func TestATitleIsWhatThePersonTyped(t *testing.T) {
	for _, c := range []struct {
		parts []string
		want  string
	}{
		{[]string{"Fix\n  the  build"}, "Fix the build"},
		{[]string{"<div> is misaligned"}, "<div> is misaligned"},
		{[]string{"<price-tag> shows no currency"}, "<price-tag> shows no currency"},
		{[]string{"<ide_opened_file>a.go is open</ide_opened_file>", "Rename it"}, "Rename it"},
		{[]string{"<system-reminder>" + strings.Repeat("rule ", 200) + "</system-reminder>\nRename it"}, "Rename it"},
		{[]string{"<image name=[Image #1]>", "</image>", "Why is this red?"}, "Why is this red?"},
		{[]string{"# Context from my IDE setup:\n\n## Open tabs:\n- a.go\n\n## My request for Codex:\nRename it\n"}, "Rename it"},
		{[]string{"<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>the cart</command-args>"}, "/review the cart"},
		{[]string{"<bash-input>make test</bash-input>"}, "!make test"},
		{[]string{"<local-command-stdout>Bye</local-command-stdout>"}, ""},
		{[]string{"Caveat: The messages below were made by commands."}, ""},
		{[]string{"# AGENTS.md instructions for /w\n\nUse tabs."}, ""},
		{[]string{"[Request interrupted by user]"}, ""},
		{[]string{"This session is being continued from a previous conversation. It was about carts."}, ""},
		{[]string{strings.Repeat("é", 100)}, strings.Repeat("é", 79) + "…"},
	} {
		type textPart struct {
			Type string `json:"type"`
			Text string `json:"text"`
		}
		var parts []textPart
		for _, text := range c.parts {
			parts = append(parts, textPart{"text", text})
		}
		raw, err := json.Marshal(parts)
		if err != nil {
			t.Fatal(err)
		}
		if got := Title(jsonspan.Value{Raw: raw}); got != c.want {
			t.Errorf("%.60q: the title is %q, want %q", c.parts, got, c.want)
		}
	}
}
