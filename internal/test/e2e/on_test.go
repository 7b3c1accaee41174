//go:build linux

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gobstopper/gobstopper/internal/standin"
)

// cuttingPolicy is config.toml with the flags of cutting.
const cuttingPolicy = "[policy]\ntrigger_tokens = 100000\nfloor_tokens = 1024\nmin_savings_tokens = 1\n"

// turnOn runs `on` for the user's client.
func (u *user) turnOn(flags string) {
	u.t.Helper()
	u.write(".config/gobstopper/config.toml", cuttingPolicy)
	if u.client == opencode { // as after a start with a network
		u.setenv("OPENCODE_PURE=0")
		u.write(".config/opencode/node_modules/@opencode-ai/plugin/package.json", "{}")
		u.write(".config/opencode/package-lock.json", `{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}`)
	}
	if out := u.sh("gobstopper on " + u.name + " " + flags).stdout; !strings.Contains(out, " is on.") {
		u.t.Fatal(out)
	}
}

// running lists the gobstopper processes of this user whose command lines have a word.
func (u *user) running(word string) []int {
	var pids []int
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		command, _ := os.ReadFile(folder + "/cmdline")
		if bytes.HasPrefix(command, []byte(u.path("bin/gobstopper")+"\x00")) && bytes.Contains(command, []byte(word)) {
			pid, _ := strconv.Atoi(filepath.Base(folder))
			pids = append(pids, pid)
		}
	}
	return pids
}

// killProxy ends the user's one proxy as a crash would.
func (u *user) killProxy() {
	u.t.Helper()
	proxies := u.running("detached-proxy")
	if len(proxies) != 1 {
		u.t.Fatalf("%d proxies are running, want one", len(proxies))
	}
	u.check(syscall.Kill(proxies[0], syscall.SIGKILL))
	u.eventually("the proxy's end", func() bool { return !slices.Contains(u.running("detached-proxy"), proxies[0]) })
}

func (u *user) awaitNoProcess() {
	u.t.Helper()
	u.eventually("the end of every gobstopper process", func() bool { return len(u.running("")) == 0 })
}

func (u *user) awaitArchived(text string) {
	u.t.Helper()
	u.eventually(text+" in the archive", func() bool {
		return strings.Contains(u.start("gobstopper search --json "+text).wait().stdout, `"ref"`)
	})
}

func TestOnceOnThePlainCommandIsKeptSmall(t *testing.T) {
	t.Parallel()
	for _, c := range []*client{claude, codex, opencode} {
		t.Run(c.name, func(t *testing.T) {
			u := newUser(t, c)
			u.setenv("XDG_DATA_HOME=" + u.path("data"))
			u.write(".bash_profile", "PATH="+systemPath+"\n")
			u.turnOn("")
			first := u.talk(u.name, u.overfull()...)
			if len(first.requests) != 21 || cuts(first.requests) != 1 || markers(first.sent()) == 0 {
				t.Fatalf("%d requests, %d cuts, %d markers; want 21 requests and one cut", len(first.requests), cuts(first.requests), markers(first.sent()))
			}
			u.awaitNoProcess()

			u.askFirst("")
			show := markersCommand.FindString(first.sent().Only(standin.ToolResult)[0].Text)
			second := u.talk(u.reopen(first.id), step{Calls: []standin.Call{u.shell(show)}})
			if got := second.sent().Only(standin.ToolResult); markers(got) != markers(first.sent()) || !strings.Contains(got[len(got)-1].Text, "file 1, row 149") {
				t.Errorf("a resume has %d markers, and the agent was shown %.200q", markers(got), got[len(got)-1].Text)
			}
			underRun := u.talk(cutting + u.reopen(first.id))
			if markers(underRun.sent()) != markers(first.sent()) || !strings.Contains(underRun.stderr, fmt.Sprint("elided ", markers(first.sent()))) {
				t.Errorf("under run there are %d markers: %s", markers(underRun.sent()), underRun.stderr)
			}
			var status struct{ Conversations []struct{ Requests int } }
			u.awaitNoProcess()
			u.json("gobstopper proxy status --json", &status)
			if len(status.Conversations) != 1 || status.Conversations[0].Requests != 24 {
				t.Errorf("the proxies counted %+v, want each of the 24 requests once", status.Conversations)
			}

			u.sh("gobstopper off")
			if after := u.talk(u.name, u.overfull()...); markers(after.sent()) != 0 || len(u.running("")) != 0 {
				t.Errorf("after off there are %d markers, and the processes %v", markers(after.sent()), u.running(""))
			}
		})
	}
}

func TestOnAddsNothingToThePrompt(t *testing.T) {
	forBoth(t, func(t *testing.T, u *user) {
		without := u.talk(u.name).requests[0]
		u.turnOn("")
		with := u.talk(u.name).requests[0]
		const idsAndTimes = 16
		if grown := len(with.Body) - len(without.Body); with.Tools != without.Tools || grown > idsAndTimes {
			t.Errorf("the request grew by %d bytes and %d tools", grown, with.Tools-without.Tools)
		}
	})
}

func TestAnInteractiveSessionOutlivesItsProxyAndOff(t *testing.T) {
	forBoth(t, func(t *testing.T, u *user) {
		term := u.terminal()
		u.turnOn("")
		u.provider.Script(append(u.overfull(), step{Text: "Back again."}, step{Text: "Still served."})...)
		term.enter(u.name + " Begin")
		term.await("All are read.")
		if u.client == claude {
			term.await("old tool outputs from the prompt")
			term.enter("/gobstopper")
			term.await("1 cut took")
		}
		u.killProxy()
		term.enter("Go on")
		term.await("Back again.")
		u.sh("gobstopper off")
		term.enter("Once more")
		term.await("Still served.")
		turns := u.provider.Turns()
		if len(turns) != 23 || cuts(turns) != 1 || mentions(turns[22].History, "1 cut took") || mentions(turns[22].History, "originals are kept") {
			t.Errorf("%d requests with %d cuts; the last ends with %+v", len(turns), cuts(turns), turns[len(turns)-1].History[40:])
		}
		if notices := strings.Count(term.screen(), "old tool outputs from the prompt"); notices > 1 {
			t.Errorf("the cut was told %d times", notices)
		}
		term.quit()
		u.awaitNoProcess()
	})
}

func TestSessionsAreArchivedUnlessASettingSaysNo(t *testing.T) {
	forBoth(t, func(t *testing.T, u *user) {
		prints := func(word string) step { return step{Calls: []standin.Call{u.shell("echo " + word + "$((6*7))")}} }
		u.talk(u.name, prints("before"))
		u.turnOn("--no-proxy")
		u.talk(u.name, prints("during"))
		u.awaitArchived("during42")
		u.awaitNoProcess()
		u.write(".config/gobstopper/config.toml", "[archive]\nautomatic = false\n")
		u.talk(u.name, prints("after"))
		u.awaitNoProcess()
		if found := u.start("gobstopper search --regex '(before|after)42'").wait().stdout; strings.Contains(found, "42") {
			t.Errorf("the archive has %s", found)
		}
	})
}

func TestOffNamesASessionThatHasOutgrownItsWindow(t *testing.T) {
	forBoth(t, func(t *testing.T, u *user) {
		u.turnOn("")
		small := u.talk(u.name, u.reading(1)...).id
		large := u.talk(u.name, u.overfull()...).id
		u.awaitNoProcess()
		u.write(".config/gobstopper/config.toml", "[model.\"\"]\nwindow_tokens = 40000\n")
		for _, line := range []string{"gobstopper on --no-proxy", "gobstopper off"} {
			if out := u.sh(line).stdout; !strings.Contains(out, "gobstopper apply "+large) || strings.Contains(out, small) {
				t.Errorf("%s printed %s", line, out)
			}
		}
	})
}

func TestDoctorPassesAWorkingSetUpAndLeavesNothing(t *testing.T) {
	t.Parallel()
	for name, set := range map[string]struct {
		client *client
		flags  string
		want   []string
	}{
		"claude":          {claude, "", []string{"routed", "cut", "marker", "archive"}},
		"claude no proxy": {claude, "--no-proxy", []string{"cut", "marker", "archive"}},
		"codex":           {codex, "", []string{"routed", "cut", "marker", "archive"}},
		"opencode":        {opencode, "", []string{"routed", "cut", "marker", "archive"}},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, set.client)
			u.turnOn(set.flags)
			const everything = "cd; find . -type f -o -type d -path './tmp/*' | sort"
			before := u.sh(everything).stdout
			var passed []string
			for _, check := range u.doctor(0) {
				if check.OK && check.Client == u.name {
					passed = append(passed, check.Name)
				}
			}
			u.awaitNoProcess()
			if !slices.Equal(passed[max(len(passed)-len(set.want), 0):], set.want) || len(u.provider.Requests()) > 0 {
				t.Errorf("%q passed, and the user's provider got %d requests", passed, len(u.provider.Requests()))
			}
			if after := u.sh(everything).stdout; after != before {
				t.Errorf("the home had\n%s\nand now has\n%s", before, after)
			}
		})
	}
}

func TestDoctorFindsAModThatDoesNotLoad(t *testing.T) {
	u := newUser(t, claude)
	u.turnOn("")
	u.write(".claude/skills/gobstopper/hooks/register.js", "export const register = (")
	checks := u.doctor(1)
	if !slices.ContainsFunc(checks, func(c doctorsCheck) bool { return c.Name == "routed" && !c.OK && c.Fix != "" }) {
		t.Errorf("%+v", checks)
	}
}

type doctorsCheck struct {
	Client, Name, Detail, Fix string
	OK                        bool
}

func (u *user) doctor(status int) []doctorsCheck {
	u.t.Helper()
	var report struct{ Checks []doctorsCheck }
	u.json(fmt.Sprintf("gobstopper doctor --json; test $? = %d", status), &report)
	return report.Checks
}
