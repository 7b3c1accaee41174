package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/savings"
	"github.com/gobstopper/gobstopper/internal/standin"
	"github.com/gobstopper/gobstopper/internal/transcript"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// sampleSession is what a proxy calls the conversation of sample.Work(1, n), whose requests carry no id.
const sampleSession = "unnamed-c12c36b0e7c3f253"

func (u user) archivePath() string {
	return filepath.Join(u.home, ".local/share/gobstopper/archive.db")
}

func (u user) writeFile(path string, data []byte) {
	u.check(os.MkdirAll(filepath.Dir(path), 0o700))
	u.check(os.WriteFile(path, data, 0o600))
}

func (u user) writeSettings(text string) {
	u.writeFile(filepath.Join(u.home, ".config/gobstopper/config.toml"), []byte(text))
}

// says runs a command that must succeed, and looks for patterns in all that it prints, with its lines joined.
func (u user) says(args []string, patterns ...string) {
	u.t.Helper()
	output, err := u.command(args...).CombinedOutput()
	u.check(err)
	text := strings.Join(strings.Fields(string(output)), " ")
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			u.t.Errorf("%q does not match:\n%s", pattern, output)
		}
	}
}

func (u user) savings(flags ...string) (report savings.Report) {
	u.check(json.Unmarshal([]byte(u.output(append([]string{"savings", "--json"}, flags...)...)), &report))
	return report
}

func (u user) statusLine(input string) string {
	cmd := u.command("statusline")
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	u.check(err)
	return string(output)
}

// serveOnce sends one request through a proxy, and stops that.
func (s *proxyFixture) serveOnce(c sample.Conversation, flags ...string) {
	if runtime.GOOS == "windows" {
		s.t.Skip("Windows has no SIGTERM")
	}
	s.serve(flags...)
	s.drain(s.post(c))
	s.check(s.process.Process.Signal(syscall.SIGTERM))
	s.await("Stopped")
	s.check(s.process.Wait())
}

// The frozen archive is the one that the release of format 1 left, after its proxy had cut sample.Work(1, 60).
func TestAnArchiveFromBeforeAccountsGetsThem(t *testing.T) {
	const sentThen = "ff2f89e043def15d8fc2d7a44fde05904f8a52dfd0469edf216047dc55b6e58d"
	s := &proxyFixture{user: newUser(t), provider: standin.Start(t.Cleanup)}
	frozen, err := os.ReadFile("testdata/proxied-format1.db.zst")
	s.check(err)
	decoder, err := zstd.NewReader(nil)
	s.check(err)
	database, err := decoder.DecodeAll(frozen, nil)
	s.check(err)
	s.writeFile(s.archivePath(), database)
	s.says([]string{"savings"}, "Not counted: 1 session", "No request has been counted yet", "gobstopper replay --all")

	s.serveOnce(sample.Work(1, 60), "--trigger", "900000", "--floor", "800000")
	if sent := fmt.Sprintf("%x", sha256.Sum256(s.provider.Turns()[0].Body)); sent != sentThen {
		t.Error("the request is not sent as it was")
	}
	if total := s.savings().Total; total.Requests != 1 || total.Cuts != 0 || *total.SavedUSD <= 0 {
		t.Errorf("the total is %+v", total)
	}
	if before := s.status().Conversations[0]; before.Requests != 2 || before.Cuts != 1 {
		t.Errorf("the conversation is %+v", before)
	}
	s.output("archive", "check")
}

// account stores a request that cost a million plain input tokens, and would have cost this many without cuts.
func (u user) account(session string, at time.Time, terms savings.Terms, baseline int64) {
	store, err := archive.Open(filepath.Dir(u.archivePath()))
	u.check(err)
	var ledger savings.Ledger
	line := savings.Line{Terms: terms, Paid: transcript.Tokens{Plain: 1e6}, Baseline: transcript.Tokens{Plain: baseline}}
	ledger.Add(archive.Conversation{Client: "claude", Session: session}, at, savings.Account{Counts: savings.Counts{Requests: 1}, Lines: []savings.Line{line}})
	u.check(errors.Join(ledger.Save(u.t.Context(), store), store.Close()))
}

func TestSavingsSaysWhatEachFigureIs(t *testing.T) {
	u := newUser(t)
	u.says([]string{"savings"}, "gobstopper replay --all")
	if _, err := os.Stat(u.archivePath()); err == nil {
		t.Error("an archive was made")
	}

	now := time.Now()
	u.account("house\x1b[2J", now.AddDate(0, 0, -9), savings.Terms{Model: "house-model"}, 3e6)
	u.says([]string{"savings"}, "2M fewer input tokens", `\[model\."house-model"\] input_price_usd`, `^[^$\x1b]*$`)
	if total := u.savings().Total; total.CostUSD != nil || total.UnpricedTokens != 1e6 {
		t.Errorf("without a price the total is %+v", total)
	}

	u.account("plan", now, savings.Terms{Model: "claude-haiku-4-5", SignIn: transcript.ClaudeSignIn}, 500_000)
	u.says([]string{"savings"}, `^Lost an estimated \$0.50 net at API prices`, `\$0.50 LOST`, "leave out 1M tokens")
	u.writeSettings("[model.house]\ninput_price_usd = 2\noutput_price_usd = 10\n")
	u.says([]string{"savings"}, `^Saved an estimated \$3.50 net`, `Paid \$3.00 `, `Without cuts \$6.50`)
	if r := u.savings("--since", "7d"); len(r.Days) != 1 || len(r.Sessions) != 1 || r.Sessions[0].ID != "plan" || *r.Days[0].SavedUSD != -0.5 {
		t.Errorf("the last week is %+v", r)
	}

	u.output("archive", "forget", "plan", "--yes")
	u.says([]string{"savings"}, `^Saved an estimated \$3.50 net`, `\(claude`)
	if id := u.savings().Sessions[0].ID; id != "" {
		t.Errorf("the forgotten session is still called %q", id)
	}
}

func TestTheStatusLineNeverFails(t *testing.T) {
	s := &proxyFixture{user: newUser(t), provider: standin.Start(t.Cleanup)}
	expect := func(input, pattern string) {
		t.Helper()
		if line := s.statusLine(input); !regexp.MustCompile(`\A` + pattern + `\n\z`).MatchString(line) {
			t.Errorf("%s gives %q, want %s", input, line, pattern)
		}
	}
	for _, junk := range []string{"", "junk", "[]", `{"session_id":7}`, `{"session_id":"new","context_window":{"current_usage":null}}`} {
		expect(junk, "gobstopper: no request yet")
	}
	const usage = `"context_window":{"current_usage":{"input_tokens":10,"cache_read_input_tokens":31000,"cache_creation_input_tokens":990}}`
	expect("\ufeff{"+usage+`,"prompt_cache":{"warm":true,"expires_at":99999999999}}`, `32k tokens · cache warm to \d\d:\d\d`)
	expect("{"+usage+`,"prompt_cache":{"warm":true,"expires_at":1}}`, `32k tokens · cache cold`)

	s.provider.Script(standin.Step{Text: "Done.", Tokens: 12_000, Uncached: true})
	s.serveOnce(sample.Work(1, 60), "--trigger", "20000", "--floor", "2000")
	saved := regexp.QuoteMeta(termtext.Dollars(*s.savings().Total.SavedUSD))
	session := `{"session_id":"` + sampleSession + `"`
	expect(session+"}", `12k tokens · saved ~`+saved)
	s.provider.Script(standin.Step{Text: "Done.", Tokens: 12_000})
	s.serveOnce(sample.Work(1, 60), "--trigger", "20000", "--floor", "2000")
	saved = regexp.QuoteMeta(termtext.Dollars(*s.savings().Total.SavedUSD))
	expect(session+"}", `12k tokens · cache warm to \d\d:\d\d · saved ~`+saved)
	s.writeSettings("not TOML")
	expect(session+","+usage+`,"prompt_cache":{"warm":false},"rate_limits":{}}`, `32k tokens · cache cold · saved ~`+saved+" at API prices")
	s.writeFile(s.archivePath(), []byte("not an archive"))
	expect(session+","+usage+"}", "32k tokens · saving unknown")
}

func BenchmarkStatusLine(b *testing.B) {
	home := b.TempDir()
	store, err := archive.Open(filepath.Join(home, ".local/share/gobstopper"))
	if err != nil {
		b.Fatal(err)
	}
	var ledger savings.Ledger
	account := savings.Account{Counts: savings.Counts{Requests: 1}, Lines: []savings.Line{{Terms: savings.Terms{Model: "claude-opus-5-5"}}}}
	for n := range 50_000 { // 1,000 sessions of twelve hours
		ledger.Add(archive.Conversation{Client: "claude", Session: fmt.Sprint(n / 50)}, time.Unix(0, 0).Add(time.Duration(n)*savings.Period), account)
	}
	if err := errors.Join(ledger.Save(b.Context(), store), store.Close()); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		cmd := exec.CommandContext(b.Context(), "gobstopper", "statusline")
		cmd.Env = []string{"HOME=" + home}
		cmd.Stdin = strings.NewReader(`{"session_id":"500"}`)
		if line, err := cmd.Output(); err != nil || !bytes.Contains(line, []byte("no cut yet")) {
			b.Fatal(string(line), err)
		}
	}
}
