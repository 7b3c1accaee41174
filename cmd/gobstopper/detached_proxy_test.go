package main

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gobstopper/gobstopper/internal/client"
	"github.com/gobstopper/gobstopper/internal/proxy"
	"github.com/gobstopper/gobstopper/internal/proxy/detached"
	"github.com/gobstopper/gobstopper/internal/standin"
)

// detachedProgram is gobstopper, for proxies that get a scratch home.
func detachedProgram(t *testing.T) (detached.Program, string) {
	home := scratchDir(t)
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_DATA_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, home)
	}
	path, err := exec.LookPath("gobstopper")
	if err != nil {
		t.Fatal(err)
	}
	return detached.Program{Path: path}, home
}

// startOwner starts a process that lasts until end is called.
func startOwner(t *testing.T) (pid int, end func()) {
	cmd := newUser(t).command("mcp")
	input, err := cmd.StdinPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	return cmd.Process.Pid, func() { _, _ = input.Close(), cmd.Wait() }
}

func awaitProxy(t *testing.T, spec detached.Spec, running bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if _, err := spec.Ask(t.Context()); (err == nil) == running {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for the proxy's running to be %v", running)
		}
	}
}

func TestASharedProxyIsStartedAgainAndEndsWithItsLastOwner(t *testing.T) {
	program, _ := detachedProgram(t)
	first, endFirst := startOwner(t)
	spec := detached.Spec{Client: "codex", Address: detached.AnyPort, Owner: first}
	started, err := program.Start(spec)
	if err != nil {
		t.Fatal(err)
	}
	spec.Address = started.Address
	ctx, release := context.WithCancel(t.Context())
	defer release()
	var endLast func()
	spec.Owner, endLast = startOwner(t)
	var keepers errgroup.Group
	for range 4 {
		keepers.Go(func() error { return program.Keep(ctx, spec) })
	}
	if err := keepers.Wait(); err != nil {
		t.Fatal(err)
	}
	endFirst()
	before, err := spec.Ask(ctx)
	if err := errors.Join(err, started.Process.Kill()); err != nil {
		t.Fatal(err)
	}
	for after := before; !after.Started.After(before.Started); after, _ = spec.Ask(ctx) {
		awaitProxy(t, spec, true)
	}
	release()
	awaitProxy(t, spec, true) // its owner is still there
	endLast()
	awaitProxy(t, spec, false)
}

func TestAListenerThatIsNotTheProxyIsNeverTakenForIt(t *testing.T) {
	program, _ := detachedProgram(t)
	owner, end := startOwner(t)
	other := detached.Spec{Client: "codex", Gateway: "http://other.example", Address: detached.AnyPort, Owner: owner}
	started, err := program.Start(other)
	if err != nil {
		t.Fatal(err)
	}
	agreeable := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer agreeable.Close()
	for _, address := range []string{started.Address, agreeable.Listener.Addr().String()} {
		if err := program.Keep(t.Context(), detached.Spec{Client: "codex", Address: address, Owner: owner}); !errors.Is(err, detached.ErrForeign) {
			t.Errorf("%s gave %v", address, err)
		}
	}
	end()
	other.Address = started.Address
	awaitProxy(t, other, false)
}

func TestAProxyWithBadSettingsStillRelays(t *testing.T) {
	program, home := detachedProgram(t)
	u := user{t: t, home: home}
	u.check(os.Mkdir(filepath.Join(home, "gobstopper"), 0o700))
	u.check(os.WriteFile(filepath.Join(home, "gobstopper", "config.toml"), []byte("[policy"), 0o600))
	provider := standin.Start(t.Cleanup)
	owner, end := startOwner(t)
	spec := detached.Spec{Client: "codex", Gateway: provider.URL + "/office", Address: detached.AnyPort, Owner: owner}
	started, err := program.Start(spec)
	u.check(err)
	response, err := http.Get("http://" + started.Address + "/models")
	u.check(err)
	u.check(response.Body.Close())
	if got := provider.Requests(); len(got) != 1 || got[0].Path != "/office/models" {
		t.Errorf("the gateway got %+v", got)
	}
	end()
	spec.Address = started.Address
	awaitProxy(t, spec, false)
	if _, err := proxy.Ask(t.Context(), spec.Address); !proxy.NobodyListens(err) {
		t.Errorf("the port is not closed: %v", err)
	}
}

func TestNoSettingChangesUntilAProxyHasStarted(t *testing.T) {
	_, home := detachedProgram(t)
	t.Setenv("PATH", home)
	for _, name := range []string{"claude", "codex"} {
		setup := client.SetupOf(name, nil)
		change, err := setup.On(t.Context(), client.Installation{Program: filepath.Join(home, "missing")})
		if err == nil {
			err = change.Apply(t.Context())
		}
		if _, noFolder := os.Stat(setup.Dir()); err == nil || !strings.Contains(err.Error(), "nothing was changed") || noFolder == nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAProxyOnStandbyOutlastsItsOwnerUntilItIsDismissed(t *testing.T) {
	program, _ := detachedProgram(t)
	owner, end := startOwner(t)
	end()
	spec := detached.Spec{Client: "codex", Address: detached.AnyPort, Owner: owner, Standby: 2 * time.Minute}
	started, err := program.Start(spec)
	if err != nil {
		t.Fatal(err)
	}
	spec.Address = started.Address
	time.Sleep(100 * time.Millisecond) // without standby it would have ended at once
	if _, err := spec.Ask(t.Context()); err != nil {
		t.Error(err)
	}
	spec.Dismiss()
	awaitProxy(t, spec, false)
}
