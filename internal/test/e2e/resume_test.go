//go:build linux

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/standin"
)

// A copy that kept its source's token counts would be compacted at once; one that kept its thinking would be
// refused; and one that kept its id, or an offset into its file, would take the original's place.
func TestNearlyFullSessionResumesAsACopy(t *testing.T) {
	forBoth(t, func(t *testing.T, u *user) {
		first := u.talk(u.name, append(u.reading(14), step{Thinking: "That is all.", Text: "Read.", Tokens: u.nearlyFull})...)
		original := u.read(u.file(first.id))
		resume := u.apply(first.id[:13])

		copied := u.talk(resume)
		if copied.id == first.id || len(copied.requests) != 1 {
			t.Fatalf("session %s took %d requests, want a new session and no compaction", copied.id, len(copied.requests))
		}
		if got := markers(copied.sent()); got != 6 {
			t.Errorf("%d markers were sent, want all but the newest 8 of 14 results", got)
		}
		if u.read(u.file(first.id)) != original {
			t.Error("the original changed")
		}

		// Thinking from after the copy was made is bound to the copy, and stays valid.
		u.talk(resume, u.reading(1)...)
		if later := u.talk(resume); !later.sent().Extends(copied.sent()) {
			t.Error("a later turn does not extend the copy's first request")
		}

		// What a client sends while it compacts is its own affair, so refusals are not checked here.
		u.provider.Script()
		u.sh(u.headless(u.reopen(first.id), "Commit on"))
		again := u.provider.Turns()
		if len(again) < 2 {
			t.Fatal("the original was not full enough to be compacted, so this test shows nothing")
		}
		if body := string(again[0].Body); strings.Contains(body, elided) || !strings.Contains(body, "file 1, row 149") {
			t.Error("the original's id no longer opens the original")
		}
	})
}

func TestTheCopyKeepsItsModelAndWindow(t *testing.T) {
	older := *codex
	older.shell = func(command string) standin.Call {
		return standin.Call{Name: "exec_command", Input: `{"cmd":` + quote(command) + `}`}
	}
	forBoth(t, func(t *testing.T, u *user) {
		line := "claude --model 'claude-opus-4-6[1m]'"
		if u.client == codex {
			line = "codex -m gpt-5.5"
			u.client = &older
		}
		first := u.talk(line, u.reading(10)...)
		copied := u.talk(u.apply(first.id))
		was, is := first.requests[0], copied.requests[0]
		large := func(r standin.Request) bool {
			return strings.Contains(r.Header.Get("Anthropic-Beta"), "context-1m")
		}
		if is.Model != was.Model || large(is) != (u.client == claude) || len(copied.requests) != 1 {
			t.Errorf("%d requests for %s, 1M window: %v; the session had %s", len(copied.requests), is.Model, large(is), was.Model)
		}
		u.expect(copied.sent(), 10, 2)
	})
}

// A client that holds the source open goes on writing to it, and loses nothing.
func TestARunningSourceIsWarnedOfAndLeftAlone(t *testing.T) {
	forBoth(t, func(t *testing.T, u *user) {
		id := u.talk(u.name, u.reading(10)...).id
		hold := make(chan struct{})
		u.provider.Script(step{Text: "The last word.", Hold: hold})
		running := u.start(u.headless(u.reopen(id), "Commit on"))
		u.eventually("the request", func() bool { return len(u.provider.Turns()) > 0 })
		const warning = "appears to be running"
		if r := u.sh("gobstopper apply" + everything + id); !strings.Contains(r.stderr, warning) {
			t.Errorf("no warning in %q", r.stderr)
		}
		close(hold)
		if r := running.wait(); r.status != 0 || !strings.Contains(u.read(u.file(id)), "The last word.") {
			t.Errorf("the turn was lost: exit %d: %s", r.status, r.stderr)
		}
		if r := u.sh("gobstopper plan" + everything + id); strings.Contains(r.stderr, warning) {
			t.Errorf("a warning after the client ended: %q", r.stderr)
		}
	})
}

func TestThePickerTellsTheCopyFromTheOriginal(t *testing.T) {
	forBoth(t, func(_ *testing.T, u *user) {
		term := u.terminal()
		u.provider.Script(append(u.reading(10), step{Text: "All ten are read."})...)
		term.enter(u.name + " 'Read the files'")
		term.await("All ten are read.")
		term.quit()

		resume := u.apply(shellWord(u.file("*")))
		term.enter(strings.TrimPrefix(resume, "cd / && cd "+shellWord(u.dir)+" && "))
		term.await("All ten are read.")
		term.quit()

		term.enter(u.reopen(""))
		term.await("(gobstopper 2")
	})
}

func TestASummaryIsSentOnResume(t *testing.T) {
	forBoth(t, func(t *testing.T, u *user) {
		const summary = "Ten files were read, and none was unusual."
		id := u.talk(u.name, u.reading(10)...).id
		u.write("summary.md", summary)
		resume := u.apply("--summary ~/summary.md " + id)
		for range 2 {
			sent := u.talk(resume).sent()
			u.expect(sent, 10, 2)
			if !mentions(sent, summary) {
				t.Error("the summary was not sent")
			}
		}
	})
}

func TestTheNativeStrategysCommandCompacts(t *testing.T) {
	forBoth(t, func(_ *testing.T, u *user) {
		id := u.talk(u.name, u.reading(10)...).id
		var report struct {
			Resume []string
			Then   string
		}
		u.json("gobstopper apply --json --strategy native"+everything+id, &report)
		term := u.terminal()
		u.provider.Script(step{Text: "The summary."})
		term.enter(strings.Join(report.Resume, " "))
		if report.Then != "" {
			term.await("Done.")
			term.enter(report.Then)
		}
		u.eventually("the compaction", func() bool {
			return regexp.MustCompile(`"compact_boundary"|"type":"compacted"`).MatchString(u.read(u.file(id)))
		})
	})
}
