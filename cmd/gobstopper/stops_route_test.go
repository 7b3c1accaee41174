package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/gobstopper/gobstopper/internal/client/plugin"
	"github.com/gobstopper/gobstopper/internal/proxy"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/standin"
)

// routeWorld is a user whose Codex has a gateway on loopback.
type routeWorld struct {
	user
	settings string
}

func newRouteWorld(t *testing.T) *routeWorld {
	w := &routeWorld{user: user{t: t, home: scratchDir(t)}}
	w.settings = fmt.Sprintf("openai_base_url = %q\n", standin.Start(t.Cleanup).URL+"/v1")
	w.check(os.MkdirAll(filepath.Dir(w.codexSettings()), 0o700))
	w.check(os.WriteFile(w.codexSettings(), []byte(w.settings), 0o600))
	return w
}

func (w *routeWorld) codexSettings() string { return filepath.Join(w.home, ".codex", "config.toml") }

func (w *routeWorld) plugin(name string) string {
	return filepath.Join(w.home, ".claude", "skills", "gobstopper", filepath.FromSlash(name))
}

// pluginIsWhole is the model's whole.
func (w *routeWorld) pluginIsWhole() (isLoaded bool) {
	if _, err := os.Stat(w.plugin(plugin.ClaudeManifest)); err != nil {
		return false
	}
	for name := range plugin.Claude(plugin.Settings{}) {
		if text, err := os.ReadFile(w.plugin(name)); len(text) == 0 {
			w.t.Fatalf("the client would load a part of the plugin: %s is empty or missing (%v)", name, err)
		}
	}
	if output, err := exec.Command(w.plugin("bin/gobstopper"), "--version").CombinedOutput(); err != nil {
		w.t.Fatalf("the client would load a part of the plugin: its launcher fails with %v: %s", err, output)
	}
	return true
}

// checkClaude also requires that the next `on` and `off` work.
func (w *routeWorld) checkClaude(bool) {
	w.pluginIsWhole()
	w.output("on", "claude")
	if !w.pluginIsWhole() {
		w.t.Error("the next `on` has left no plugin")
	}
	w.output("off", "claude")
	if _, err := os.Stat(w.plugin("")); err == nil {
		w.t.Error("the next `off` has left the plugin's folder")
	}
}

// codexSession does what Codex does: it reads its settings, starts the server that they name, waits for that, and
// sends a request to its base URL. It then waits for the proxy to end, if it is the only session.
func (w *routeWorld) codexSession(isAlone bool) party {
	return func(variable string) error {
		var settings struct {
			BaseURL string `toml:"openai_base_url"`
			Servers map[string]struct {
				Command string
				Args    []string
				Env     map[string]string
			} `toml:"mcp_servers"`
		}
		text, err := os.ReadFile(w.codexSettings())
		if err := errors.Join(err, toml.Unmarshal(text, &settings)); err != nil {
			return err
		}
		server, found := settings.Servers["gobstopper_proxy"]
		if !found {
			return ask(settings.BaseURL)
		}
		// The shell stands for Codex's process, which owns the proxy.
		codex := exec.CommandContext(w.t.Context(), "/bin/sh", slices.Concat([]string{"-c", `"$@"; exit`, "codex", server.Command}, server.Args)...)
		codex.Env = []string{"HOME=" + w.home, "PATH=" + filepath.Dir(server.Command), variable}
		for name, value := range server.Env {
			codex.Env = append(codex.Env, name+"="+value)
		}
		if err := runSession(codex, settings.BaseURL); err != nil || !isAlone {
			return err
		}
		for address := strings.TrimPrefix(settings.BaseURL, "http://"); w.t.Context().Err() == nil; time.Sleep(2 * time.Millisecond) {
			if _, err := proxy.Ask(w.t.Context(), address); proxy.NobodyListens(err) {
				break
			}
		}
		return nil
	}
}

func runSession(codex *exec.Cmd, baseURL string) error {
	input, inputErr := codex.StdinPipe()
	output, outputErr := codex.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, codex.Start()); err != nil {
		return err
	}
	fmt.Fprintln(input, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"codex","version":"1"}}}`)
	answer, err := bufio.NewReader(output).ReadString('\n')
	if err == nil && !strings.Contains(answer, `"result"`) {
		err = fmt.Errorf("the server answers %s", answer)
	}
	if err == nil {
		err = ask(baseURL)
	}
	return errors.Join(err, input.Close(), codex.Wait())
}

// ask tries for a while, as Codex does. A keeper needs a moment to replace a proxy that was killed.
func ask(baseURL string) (err error) {
	var body bytes.Buffer
	if err := sample.WriteResponses(&body, sample.Conversation{Steps: []sample.Step{{Prompt: "Hello"}}}); err != nil {
		return err
	}
	for range 100 {
		err = expectAnswer(http.Post(baseURL+"/responses", "application/json", bytes.NewReader(body.Bytes()))) //nolint:bodyclose // expectAnswer closes it
		if err == nil {
			return nil
		}
		time.Sleep(50 * time.Millisecond)
	}
	return fmt.Errorf("the client has no working route: %w", err)
}

// checkCodex is the model's route, for the next session. The next `off` must then put the settings back.
func (w *routeWorld) checkCodex(bool) {
	w.check(w.codexSession(false)(noLog))
	w.output("off", "codex")
	if settings, err := os.ReadFile(w.codexSettings()); string(settings) != w.settings {
		w.t.Errorf("the next `off` has left the settings %q (%v)", settings, err)
	}
}

func TestAClientHasAWorkingRouteWhereverACommandIsStopped(t *testing.T) {
	setup := func(command, rival, client string) func(*testing.T) race {
		return func(t *testing.T) race {
			w := newRouteWorld(t)
			if command == "off" {
				w.output("on", client)
			}
			r := race{victim: w.runs("", command, client), rivals: []party{w.runs("", rival, client)}, check: w.checkClaude}
			if client == "codex" {
				r.rivals = append(r.rivals, w.codexSession(false))
				r.check = w.checkCodex
			}
			return r
		}
	}
	stopEverywhere(t, "route", map[string]func(*testing.T) race{
		"on claude":  setup("on", "off", "claude"),
		"off claude": setup("off", "on", "claude"),
		"on codex":   setup("on", "off", "codex"),
		"off codex":  setup("off", "on", "codex"),
		"session": func(t *testing.T) race {
			w := newRouteWorld(t)
			w.output("on", "codex")
			return race{victim: w.codexSession(true), rivals: []party{w.codexSession(false)}, check: w.checkCodex}
		},
	})
}
