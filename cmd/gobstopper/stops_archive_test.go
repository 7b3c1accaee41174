package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/standin"
)

// archiveWorld is one session, which is on disk and is also sent through proxies.
type archiveWorld struct {
	user
	provider *standin.Provider
	work     sample.Conversation
	// secret is the session's oldest output, which every cut takes.
	secret content.Output
}

const secretWord = "xyzzy_plugh_0451"

func newArchiveWorld(t *testing.T) *archiveWorld {
	w := &archiveWorld{user: user{t: t, home: scratchDir(t)}, provider: standin.Start(t.Cleanup), work: sample.Work(1, 16)}
	w.secret.Text = []byte(strings.Repeat("plain words\n", 200) + "the word is " + secretWord + "\n")
	first := slices.IndexFunc(w.work.Steps, func(s sample.Step) bool { return len(s.Calls) > 0 })
	w.work.Steps[first].Calls[0] = sample.Call{ID: "toolu_01SecretAbCdEfGh2JkLm", Tool: "Bash", Input: sample.Input{Command: "make"}, Output: string(w.secret.Text)}
	var session bytes.Buffer
	w.check(sample.WriteClaude(&session, w.work))
	w.check(os.WriteFile(filepath.Join(w.home, "session.jsonl"), session.Bytes(), 0o600))
	return w
}

func (w *archiveWorld) archiveDir() string {
	return filepath.Join(w.home, ".local", "share", "gobstopper")
}

func (w *archiveWorld) apply(out string) party {
	return w.runs("", "apply", "session.jsonl", "--out", out, "--floor", "1024", "--min-savings", "0")
}

func (w *archiveWorld) hook() party {
	return w.runs(`{"transcript_path":"session.jsonl"}`, "archive", "add", "--hook")
}

func (w *archiveWorld) prune() party {
	return w.runs("", "archive", "prune", "--older-than", "2999-01-01", "--yes")
}

func (w *archiveWorld) forgetSession() party {
	return w.runs("", "archive", "forget", w.work.ID, "--yes")
}

func (w *archiveWorld) forgetOutput() party {
	return w.runs("", "archive", "forget", marker.Ref(w.secret.Hash()), "--yes")
}

// proxy starts one, sends the session through it, and stops it.
func (w *archiveWorld) proxy() party {
	return func(variable string) error {
		cmd := w.command("proxy", "serve", "--listen", "127.0.0.1:0", "--anthropic-upstream", w.provider.URL, "--trigger", "2000", "--floor", "1024", "--min-savings", "0")
		cmd.Env = append(cmd.Env, variable)
		log, err := cmd.StderrPipe()
		if err := errors.Join(err, cmd.Start()); err != nil {
			return err
		}
		line, _ := bufio.NewReader(log).ReadString('\n')
		_, address, _ := strings.Cut(strings.TrimSpace(line), "Listening on ")
		return errors.Join(w.send(address), cmd.Process.Signal(syscall.SIGTERM), cmd.Wait())
	}
}

func (w *archiveWorld) send(address string) error {
	work := w.work
	work.Steps = slices.Clone(work.Steps)
	for n := range work.Steps {
		work.Steps[n].Thinking = "" // the provider has signed none of it
	}
	var body bytes.Buffer
	if err := sample.WriteAnthropic(&body, work); err != nil {
		return err
	}
	request, err := http.NewRequest(http.MethodPost, address+"/v1/messages", &body)
	if err != nil {
		return err
	}
	request.Header.Set("X-Claude-Code-Session-Id", work.ID)
	return expectAnswer(http.DefaultClient.Do(request)) //nolint:bodyclose // expectAnswer closes it
}

func expectAnswer(response *http.Response, err error) error {
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the request got %s: %s", response.Status, answer)
	}
	return err
}

var shownRef = regexp.MustCompile(`gobstopper show ([0-9a-f]{16})`)

// published returns the refs of the markers in every copy, and in every request that the provider got.
func (w *archiveWorld) published() (refs []string) {
	var texts []byte
	copies, err := filepath.Glob(filepath.Join(w.home, "copy*.jsonl"))
	w.check(err)
	for _, path := range copies {
		text, err := os.ReadFile(path)
		w.check(err)
		texts = append(texts, text...)
	}
	for _, request := range w.provider.Requests() {
		for _, result := range request.History.Only(standin.ToolResult) {
			texts = append(texts, result.Text...)
		}
	}
	for _, m := range shownRef.FindAllSubmatch(texts, -1) {
		refs = append(refs, string(m[1]))
	}
	return refs
}

// openWhole opens the archive, which must pass its own check.
func (w *archiveWorld) openWhole() *archive.Archive {
	store, err := archive.Open(w.archiveDir())
	w.check(err)
	w.t.Cleanup(func() { _ = store.Close() })
	report, err := store.Check(w.t.Context())
	w.check(err)
	if len(report.Problems) > 0 {
		w.t.Errorf("the archive has problems: %+v", report.Problems)
	}
	return store
}

// markersResolve is the model's stored_first and kept. A victim that was not killed must have published some.
func (w *archiveWorld) markersResolve(killed bool) {
	store := w.openWhole()
	refs := w.published()
	if len(refs) == 0 && !killed {
		w.t.Error("no marker was published")
	}
	for _, ref := range refs {
		if _, err := store.Output(w.t.Context(), ref); err != nil {
			w.t.Fatalf("a published marker has no original: %v", err)
		}
	}
}

// staysErased is the model's stays_erased, once a hook and a proxy have had another go.
func (w *archiveWorld) staysErased(bool) {
	w.check(w.hook()(noLog))
	w.check(w.proxy()(noLog))
	store := w.openWhole()
	snapshots, err := store.Snapshots(w.t.Context())
	w.check(err)
	cuts, err := store.CutsAfter(w.t.Context(), 0)
	w.check(err)
	var files []archive.File
	for _, s := range snapshots {
		files = append(files, s.Files()...)
	}
	for _, cut := range cuts {
		files = append(files, cut.File)
	}
	for _, file := range files {
		doc, err := store.Read(w.t.Context(), file.Hash)
		w.check(err)
		text, err := doc.Bytes(doc.Whole())
		w.check(err)
		if bytes.Contains(text, []byte(secretWord)) {
			w.t.Fatal("what was erased is in the archive again")
		}
	}
}

// withSession has the session archived by the user, and cut by a proxy.
func (w *archiveWorld) withSession() *archiveWorld {
	w.output("archive", "add", "session.jsonl")
	w.check(w.proxy()(noLog))
	return w
}

// erasing is the race of a forget with a hook and a proxy. A person whose forget was killed runs it again.
func (w *archiveWorld) erasing(forget party) race {
	return race{victim: forget, rivals: []party{w.hook(), w.proxy()}, check: func(killed bool) {
		if killed {
			_ = forget(noLog) // it fails if the name was already gone
		}
		w.staysErased(killed)
	}}
}

func TestTheArchiveKeepsItsPromisesWhereverACommandIsStopped(t *testing.T) {
	stopEverywhere(t, "archive", map[string]func(*testing.T) race{
		"apply": func(t *testing.T) race {
			w := newArchiveWorld(t)
			w.check(w.hook()(noLog))
			return race{victim: w.apply("copy.jsonl"), rivals: []party{w.prune()}, check: w.markersResolve}
		},
		"proxy": func(t *testing.T) race {
			w := newArchiveWorld(t)
			return race{victim: w.proxy(), rivals: []party{w.proxy(), w.prune()}, check: w.markersResolve}
		},
		"prune": func(t *testing.T) race {
			w := newArchiveWorld(t)
			w.check(w.hook()(noLog))
			return race{victim: w.prune(), rivals: []party{w.apply("copy.jsonl")}, check: w.markersResolve}
		},
		"hook": func(t *testing.T) race {
			w := newArchiveWorld(t).withSession()
			return race{victim: w.hook(), rivals: []party{w.forgetSession()}, check: w.staysErased}
		},
		"forget of a session": func(t *testing.T) race {
			w := newArchiveWorld(t).withSession()
			return w.erasing(w.forgetSession())
		},
		"forget of an output": func(t *testing.T) race {
			w := newArchiveWorld(t).withSession()
			return w.erasing(w.forgetOutput())
		},
	})
}
