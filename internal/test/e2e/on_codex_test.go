//go:build linux

package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
)

func TestCodexSessionsThatStartTogetherShareOneProxy(t *testing.T) {
	const sessions = 4
	u := newUser(t, codex)
	u.talk("codex") // Codex's first start sets up its own databases
	u.turnOn("")
	hold := make(chan struct{})
	var script []step
	var clients []*process
	for range sessions {
		script = append(script, step{Text: "Answered.", Hold: hold})
	}
	u.provider.Script(script...)
	for range sessions {
		clients = append(clients, u.start(u.headless("codex", "Begin")))
	}
	u.eventually("every request", func() bool { return len(u.provider.Turns()) == sessions })
	u.eventually("one proxy", func() bool { return len(u.running("detached-proxy")) == 1 })
	for _, keeper := range u.running("keep-codex-proxy") { // the proxy must outlast these
		u.check(syscall.Kill(keeper, syscall.SIGKILL))
	}
	u.sh("sleep 0.5")
	close(hold)
	for _, client := range clients {
		if ended := client.wait(); !strings.Contains(ended.stdout, "Answered.") {
			t.Errorf("%+v", ended)
		}
	}
	u.awaitNoProcess()
	if starts := strings.Count(u.read(".local/share/gobstopper/run.log"), "Listening"); starts != 2 {
		t.Errorf("%d proxies listened, want that of `on` and one more", starts)
	}
}

func TestCodexsOwnProviderIsRoutedAndSurvivesItsOwnEdits(t *testing.T) {
	u := newUser(t, codex)
	own := codexConfig + fmt.Sprintf("model_provider = 'office'\n\n[model_providers.office]\nname = 'Office'\nbase_url = '%s/office' # ours\nenv_key = 'CODEX_API_KEY'\n", u.provider.URL)
	u.write(".codex/config.toml", own)
	u.turnOn("")
	u.sh("codex mcp add other -- true && codex mcp remove other") // it writes every server's entry afresh
	if turn := u.talk("codex", u.overfull()...); turn.requests[20].Path != "/office/responses" || markers(turn.sent()) == 0 {
		t.Errorf("the last request went to %s with %d markers", turn.requests[20].Path, markers(turn.sent()))
	}
	u.sh("codex mcp remove gobstopper_proxy")
	u.doctor(1)
	u.sh("gobstopper off")
	if after := u.read(".codex/config.toml"); strings.TrimSpace(after) != strings.TrimSpace(own) {
		t.Errorf("off left\n%s", after)
	}
}
