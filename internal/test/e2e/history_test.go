//go:build linux

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/gobstopper/gobstopper/internal/standin"
)

// expect checks how many results were sent, and how many of them as markers.
func (u *user) expect(sent standin.History, results, cut int) {
	u.t.Helper()
	if got := len(sent.Only(standin.ToolResult)); got != results || markers(sent) != cut {
		u.t.Errorf("%d results were sent, %d of them as markers; want %d and %d", got, markers(sent), results, cut)
	}
}

func mentions(sent standin.History, text string) bool {
	return slices.ContainsFunc(sent, func(b standin.Block) bool { return strings.Contains(b.Text, text) })
}

func TestParallelCallsAreAllKept(t *testing.T) {
	forBoth(t, func(_ *testing.T, u *user) {
		together := step{Thinking: "All at once.", Calls: []standin.Call{u.cat(), u.cat(), u.cat()}}
		first := u.talk(u.name, append([]step{together}, u.reading(8)...)...)
		u.expect(u.checkSession(first.id), 11, 3)
	})
}

func TestARewoundTurnStaysOut(t *testing.T) {
	forBoth(t, func(t *testing.T, u *user) {
		id := u.talk(u.name, u.reading(10)...).id
		for range 2 {
			kept := u.read(u.file(id))
			u.say(u.reopen(id), "A wrong turn", u.reading(2)...)
			if u.client == codex {
				u.revert(id)
				u.talk(u.reopen(id), u.reading(1)...)
				continue
			}
			_, rest, _ := strings.Cut(kept[strings.LastIndex(kept, `"type":"assistant"`):], `"uuid":"`)
			u.talk(u.reopen(id)+" --resume-session-at "+rest[:36], u.reading(1)...)
		}
		sent := u.checkSession(id)
		u.expect(sent, 12, 4)
		if mentions(sent, "A wrong turn") {
			t.Error("the copy sends a turn that was taken back")
		}
	})
}

// A copy's title shares an ordinal with its first record, and Codex finds a turn by its ordinal.
func TestACopyCanBeRewoundAndCopiedAgain(t *testing.T) {
	u := newUser(t, codex)
	id := u.say(u.apply(u.talk("codex", u.reading(9)...).id), "A wrong turn").id
	u.revert(id)
	u.talk(u.reopen(id), u.reading(1)...)
	sent := u.checkSession(id)
	u.expect(sent, 10, 2)
	if mentions(sent, "A wrong turn") || mentions(sent, "(gobstopper 2") {
		t.Error("a turn that was taken back was sent, or a title")
	}
}

// Older versions of Codex recorded a rewind as an event, which it still honours in their files.
func TestARollbackEventIsHonoured(t *testing.T) {
	u := newUser(t, codex)
	id := u.talk("codex", u.reading(10)...).id
	u.say(u.reopen(id), "A wrong turn", u.reading(2)...)
	old := strings.Replace(u.read(u.file(id)), `"history_mode":"paginated",`, "", 1) +
		`{"timestamp":"2026-01-02T03:04:05.000Z","type":"event_msg","payload":{"type":"thread_rolled_back","num_turns":1}}` + "\n"
	u.write("old.jsonl", strings.ReplaceAll(old, id, otherID))
	u.install("old.jsonl")
	u.expect(u.checkSession(otherID), 10, 2)
}

const otherID = "01000000-0000-7000-8000-000000000001"

func TestOnlyWhatFollowsACompactionIsLive(t *testing.T) {
	forBoth(t, func(t *testing.T, u *user) {
		// Claude Code sends the thinking of what it preserves after a summary, which a strict provider refuses.
		before := u.reading(5)
		for i := range before {
			before[i].Thinking = ""
		}
		before[4].Tokens = u.nearlyFull
		id := u.talk(u.name, slices.Concat(before, []step{{Text: "The summary."}}, u.reading(10))...).id
		sent := u.checkSession(id)
		if mentions(sent, "cat 4.txt") || mentions(sent, "cat 5.txt") != (u.client == claude) || !mentions(sent, "cat 15.txt") {
			t.Errorf("the calls are %+v; of those before the compaction, only Claude Code preserves one", sent.Only(standin.ToolCall))
		}
		if markers(sent.Only(standin.ToolResult)[:1]) != 1 {
			t.Error("the oldest live result was not elided")
		}
	})
}

func TestTheCopyOfAForkStandsAlone(t *testing.T) {
	forBoth(t, func(_ *testing.T, u *user) {
		parent := u.talk(u.name, u.reading(8)...).id
		line := map[*client]string{claude: "claude --fork-session --resume ", codex: "codex fork "}[u.client]
		fork := u.talk(line+parent, u.reading(3)...).id
		u.say(u.reopen(parent), "After the fork", u.reading(1)...)
		resume := u.apply(fork)
		original := u.talk(u.reopen(fork)).sent()

		u.check(os.Remove(u.file(parent)))
		u.check(os.Remove(u.file(fork)))
		copied := u.talk(resume).sent()
		u.checkCopy(copied, original)
		u.expect(copied, 11, 3)
	})
}

func TestACompressedSessionIsCopied(t *testing.T) {
	u := newUser(t, codex)
	id := u.talk("codex", u.reading(10)...).id
	plain := u.file(id)
	u.write(plain+".zst", string(zstd.EncodeTo(nil, []byte(u.read(plain)))))
	u.check(os.Remove(plain))
	u.expect(u.checkSession(id), 10, 2)
}

// A parent that was never written: the client goes on from the record before, if that is only moments older.
func TestAGapInTheChainIsBridged(t *testing.T) {
	u := newUser(t, claude)
	id := u.talk("claude", u.reading(11)...).id
	lines := strings.SplitAfter(u.read(u.file(id)), "\n")
	at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, `"tool_result"`) })
	at += slices.IndexFunc(lines[at:], func(line string) bool { return strings.Contains(line, `"type":"assistant"`) })
	lines[at] = fmt.Sprintf(`{"parentUuid":%q%s`, otherID, lines[at][len(`{"parentUuid":""`)+len(otherID):])
	u.write(u.file(id), strings.Join(lines, ""))
	if sent := u.checkSession(id); markers(sent) == 0 {
		t.Error("nothing was elided")
	}
}
