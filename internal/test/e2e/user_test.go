//go:build linux

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/standin"
)

const (
	dummyKey = "dummy-key-for-a-loopback-provider"
	// patience ends a command or a wait that hangs. It measures nothing.
	patience = 4 * time.Minute
)

type step = standin.Step

// user is someone with a fresh home, in which one client and gobstopper are installed, and a provider.
type user struct {
	*client
	t        testing.TB
	provider *standin.Provider
	// home is $HOME, and dir the project in it, where commands run.
	home, dir string
	env       []string
	files     int
}

// newUser makes its test parallel, or skips it if the client is not there.
func newUser(t *testing.T, c *client) *user {
	t.Helper()
	t.Parallel()
	return setUpUser(t, c)
}

func setUpUser(t testing.TB, c *client) *user {
	t.Helper()
	skipUnless(t, unavailable)
	home, err := os.MkdirTemp("", "") // removed with the binary: a client's children may outlive a test
	u := &user{client: c, t: t, provider: standin.Start(t.Cleanup), home: home, dir: filepath.Join(home, "my project")}
	u.check(err)
	u.check(os.Mkdir(u.dir, 0o700))
	u.check(os.Mkdir(u.path("bin"), 0o700))
	u.check(os.Mkdir(u.path("tmp"), 0o700))
	u.check(os.Symlink(os.Getenv(binaryVariable), u.path("bin/gobstopper")))
	u.setenv("HOME="+home, "TMPDIR="+u.path("tmp"), "PATH="+u.path("bin")+":"+systemPath, "LANG=C.UTF-8", "SHELL=/bin/bash")
	u.write(".bash_profile", "PATH="+u.path("bin")+":$PATH\n") // a login shell starts from the system's PATH

	u.provider.SetAside(standin.Request.AsksForTitle)
	u.take(c)
	return u
}

// take installs a client and sets it up.
func (u *user) take(c *client) {
	u.t.Helper()
	found, _ := filepath.Glob(filepath.Join(os.Getenv(clientsVariable), "node_modules", c.binary))
	if len(found) == 0 {
		skipUnless(u.t, fmt.Errorf("%s is not installed: run .ci/clients $%s", c.name, clientsVariable))
	}
	u.check(os.Symlink(found[0], u.path("bin/"+c.name)))
	c.setUp(u)
}

func (u *user) check(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

// setenv sets variables, each NAME=VALUE.
func (u *user) setenv(variables ...string) { u.env = append(u.env, variables...) }

// path is a name in the home, unless it is absolute.
func (u *user) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(u.home, name)
}

func (u *user) write(name, content string) {
	u.t.Helper()
	u.check(os.MkdirAll(filepath.Dir(u.path(name)), 0o700))
	u.check(os.WriteFile(u.path(name), []byte(content), 0o600))
}

func (u *user) read(name string) string {
	u.t.Helper()
	data, err := os.ReadFile(u.path(name))
	u.check(err)
	return string(data)
}

// file is the path of the client's session with this id.
func (u *user) file(id string) string {
	u.t.Helper()
	found, _ := filepath.Glob(u.path(fmt.Sprintf(u.sessions, id)))
	if len(found) != 1 {
		u.t.Fatalf("the files of session %q are %q, want one", id, found)
	}
	return found[0]
}

// result is how a command ended.
type result struct {
	stdout, stderr string
	status         int
}

// process is a command line that is running, in a process group of its own.
type process struct {
	*exec.Cmd
	stdout, stderr strings.Builder
}

// command prepares a line of shell. Whatever it starts is ended with the test.
func (u *user) command(line string) *process {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	u.t.Cleanup(cancel)
	p := &process{Cmd: exec.CommandContext(ctx, "sh", "-c", line)}
	p.Dir = u.dir
	p.Env = u.env
	p.Stdout = &p.stdout
	p.Stderr = &p.stderr
	p.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.WaitDelay = time.Second
	p.Cancel = func() error { return syscall.Kill(-p.Process.Pid, syscall.SIGKILL) }
	return p
}

func (u *user) start(line string) *process {
	u.t.Helper()
	p := u.command(line)
	u.check(p.Start())
	return p
}

func (p *process) wait() result {
	_ = p.Wait() // the status says how it ended
	return result{p.stdout.String(), p.stderr.String(), p.ProcessState.ExitCode()}
}

// sh runs a line of shell that must succeed.
func (u *user) sh(line string) result {
	u.t.Helper()
	r := u.start(line).wait()
	if r.status != 0 {
		u.t.Fatalf("%s: exit %d\n%.600s\n%s\nThe provider refused: %q", line, r.status, r.stdout, r.stderr, u.provider.Refusals())
	}
	return r
}

// json runs a line of shell and decodes what it prints.
func (u *user) json(line string, into any) {
	u.t.Helper()
	u.check(json.Unmarshal([]byte(u.sh(line).stdout), into))
}

// eventually waits for something that another process does.
func (u *user) eventually(what string, happened func() bool) {
	u.t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.t.Fatal("gave up waiting for " + what)
		}
	}
}

// turn is one headless turn of the client.
type turn struct {
	result
	id       string
	requests []standin.Request
}

// sent is the history in the turn's last request.
func (t turn) sent() standin.History { return t.requests[len(t.requests)-1].History }

var sessionID = regexp.MustCompile(`"(?:session_id|thread_id|sessionID)":"([^"]+)"`)

// talk takes one turn with the session that a command line opens. The provider must refuse nothing.
func (u *user) talk(line string, script ...step) turn {
	u.t.Helper()
	return u.say(line, "Commit on", script...)
}

// say is talk with a chosen prompt.
func (u *user) say(line, prompt string, script ...step) turn {
	u.t.Helper()
	u.provider.Script(script...)
	t := turn{result: u.sh(u.headless(line, prompt))}
	id := sessionID.FindStringSubmatch(t.stdout)
	t.requests = u.provider.Turns()
	if id == nil || len(t.requests) == 0 || u.provider.Refusals() != nil {
		u.t.Fatalf("%s: %d requests, and the provider refused %q\n%.600s\n%s", line, len(t.requests), u.provider.Refusals(), t.stdout, t.stderr)
	}
	t.id = id[1]
	return t
}

// reopen is the command line that opens a session.
func (u *user) reopen(id string) string { return fmt.Sprintf(u.resume, id) }

// cat is a call that reads a new file of about 6 KB, whose every row names the file.
func (u *user) cat() standin.Call {
	u.files++
	var text strings.Builder
	for row := range 150 {
		fmt.Fprintf(&text, "file %d, row %d: nothing unusual to report\n", u.files, row)
	}
	name := fmt.Sprintf("%d.txt", u.files)
	u.write(filepath.Join(u.dir, name), text.String())
	return u.shell("cat " + name)
}

// reading is a script in which the agent reads files one by one, thinking before each.
func (u *user) reading(files int) []step {
	script := make([]step, files)
	for i := range script {
		script[i] = step{Thinking: "One more file.", Calls: []standin.Call{u.cat()}}
	}
	return script
}
