package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/standin"
)

// proxyFixture runs the proxy's commands in a scratch home, with every upstream on loopback.
type proxyFixture struct {
	user
	provider *standin.Provider
	process  *exec.Cmd
	stderr   io.ReadCloser
	log      *bufio.Reader
	address  string
}

func (s *proxyFixture) serve(flags ...string) {
	url := s.provider.URL
	s.process = s.command(append([]string{"proxy", "serve", "--listen", "127.0.0.1:0", "--anthropic-upstream", url, "--openai-upstream", url, "--chatgpt-upstream", url}, flags...)...)
	stderr, err := s.process.StderrPipe()
	s.check(err)
	s.check(s.process.Start())
	s.stderr, s.log = stderr, bufio.NewReader(stderr)
	s.address = s.await("Listening on http://")
}

// await returns what follows a text on the next line of the log that has it.
func (s *proxyFixture) await(text string) string {
	for {
		line, err := s.log.ReadString('\n')
		s.check(err)
		if _, rest, found := strings.Cut(line, text); found {
			return strings.TrimSpace(rest)
		}
	}
}

func (s *proxyFixture) post(c sample.Conversation) io.ReadCloser {
	var body bytes.Buffer
	s.check(sample.WriteResponses(&body, c))
	response, err := http.Post("http://"+s.address+"/v1/responses", "application/json", &body) //nolint:bodyclose // drain closes it
	s.check(err)
	return response.Body
}

func (s *proxyFixture) drain(answer io.ReadCloser) {
	defer answer.Close()
	if text, err := io.ReadAll(answer); err != nil || !bytes.Contains(text, []byte("response.completed")) {
		s.t.Fatalf("the answer is %s (%v)", text, err)
	}
}

func (s *proxyFixture) status(wanted ...string) (report proxyReport) {
	s.t.Helper()
	text, err := s.command("proxy", "status", "--listen", s.address).Output()
	s.check(err)
	for _, want := range wanted {
		if !bytes.Contains(text, []byte(want)) {
			s.t.Errorf("%q is not in:\n%s", want, text)
		}
	}
	text, err = s.command("proxy", "status", "--listen", s.address, "--json").Output()
	s.check(err)
	s.check(json.Unmarshal(text, &report))
	return report
}

func TestAStandingProxySurvivesAKillAndDrainsOnSIGTERM(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	s := &proxyFixture{user: newUser(t), provider: standin.Start(t.Cleanup)}
	work := sample.Work(1, 60)
	s.serve("--trigger", "20000", "--floor", "2000")
	if report := s.status("No conversation"); !report.Running || report.Conversations == nil {
		t.Errorf("at the start: %+v", report)
	}
	s.drain(s.post(work))
	s.await("stale tool outputs in the prompt; history is retained.")
	if c := s.status("A proxy is listening", "CACHE HITS", "past the trigger").Conversations[0]; c.Requests != 1 || c.Cuts != 1 || c.CachedTokens == 0 {
		t.Errorf("after one request: %+v", c)
	}
	cut := s.provider.Turns()[0].Body
	s.check(s.process.Process.Kill())
	_ = s.process.Wait()

	s.serve("--trigger", "900000", "--floor", "800000")
	hold := make(chan struct{})
	s.provider.Script(standin.Step{Text: "Done.", Hold: hold})
	answer := s.post(work)
	s.check(s.process.Process.Signal(syscall.SIGTERM))
	s.await("Stopping")
	close(hold)
	s.drain(answer)
	s.await("Stopped after 1 request")
	s.check(s.process.Wait())
	if !bytes.Equal(s.provider.Turns()[0].Body, cut) {
		t.Error("the request after the kill differs from the one before")
	}
	if report := s.status("No standing proxy"); report.Running || len(report.Conversations) != 1 {
		t.Errorf("once it has stopped: %+v", report)
	}
}

func TestAStandingProxyOutlivesItsTerminalAndItsLogsReader(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGHUP")
	}
	s := &proxyFixture{user: newUser(t), provider: standin.Start(t.Cleanup)}
	s.serve("--trigger", "20000", "--floor", "2000")
	s.check(s.stderr.Close())
	hold := make(chan struct{})
	s.provider.Script(standin.Step{Text: "Done.", Hold: hold})
	answer := s.post(sample.Work(1, 60)) // its cut is logged
	s.check(s.process.Process.Signal(syscall.SIGHUP))
	close(hold)
	s.drain(answer)
	s.drain(s.post(sample.Work(2, 60)))
	s.check(s.process.Process.Signal(syscall.SIGTERM))
	s.check(s.process.Wait())
}

// Such tools have upgraded themselves, or changed a client's settings, on their first run.
func TestAFirstRunWritesOnlyItsDataAndCallsNobody(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for a client is a shell")
	}
	s := &proxyFixture{user: newUser(t), provider: standin.Start(t.Cleanup)}
	url := s.provider.URL
	run := s.command("run", "--anthropic-upstream", url, "--openai-upstream", url, "--chatgpt-upstream", url, "--", "/bin/sh", "-c", ":")
	run.Env = append(run.Env, "HTTPS_PROXY="+url, "HTTP_PROXY="+url, "TMPDIR="+s.home)
	s.check(run.Run())
	var written []string
	s.check(fs.WalkDir(os.DirFS(s.home), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			written = append(written, path)
		}
		return err
	}))
	outside := func(path string) bool { return !strings.HasPrefix(path, ".local/share/gobstopper/") }
	if calls := s.provider.Requests(); len(written) == 0 || slices.ContainsFunc(written, outside) || len(calls) > 0 {
		t.Errorf("it wrote %q and made %d requests", written, len(calls))
	}
}
