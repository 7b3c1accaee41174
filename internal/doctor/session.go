package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/client"
	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/standin"
)

const (
	// turnTime is the longest that the client may take, and settleTime the longest for what gobstopper does after it.
	turnTime   = 90 * time.Second
	settleTime = 10 * time.Second
)

// session is one turn of a client in a scratch folder.
type session struct {
	name    string
	scratch string
	trial   *client.Trial
	// requests are the turn's, as the stand-in got them.
	requests []standin.Request
}

// trySession runs a client from end to end. It stops at the first fault, since each step rests on the one before.
func trySession(ctx context.Context, name string, setup client.Setup, with client.Installation) []client.Finding {
	scratch, err := os.MkdirTemp("", "gobstopper-doctor-")
	if err != nil {
		return []client.Finding{{Name: "session", Detail: err.Error(), Fix: "Make room for temporary files."}}
	}
	defer removeScratch(scratch)
	s := &session{name: name, scratch: scratch}
	err = s.run(ctx, setup, with)
	switch {
	case errors.Is(err, client.ErrNoTrial):
		return []client.Finding{{Name: "session", Detail: err.Error()}}
	case err != nil:
		return []client.Finding{{Name: "session", Detail: err.Error(), Fix: s.fallback()}}
	}
	var findings []client.Finding
	for _, check := range s.checks() {
		findings = append(findings, check(ctx))
		if findings[len(findings)-1].Fix != "" {
			break
		}
	}
	return findings
}

// removeScratch first gives the session's proxy and archiver the moment that they take to end, or they would write there again.
func removeScratch(dir string) {
	time.Sleep(600 * time.Millisecond)
	_ = os.RemoveAll(dir) // it is among the system's temporary files
}

func (s *session) run(ctx context.Context, setup client.Setup, with client.Installation) error {
	var stop func()
	provider := standin.Start(func(stopProvider func()) { stop = stopProvider })
	defer stop()
	var err error
	s.trial, err = setup.Rehearse(ctx, client.Rehearsal{Installation: with, Scratch: s.scratch, Provider: provider.URL})
	if err != nil {
		return err
	}
	project := filepath.Join(s.scratch, "project")
	steps, err := writeScript(s.name, project, s.trial.Proxied)
	if err != nil {
		return err
	}
	if err := fileio.Replace(filepath.Join(s.scratch, "config", "gobstopper", "config.toml"), []byte(trialPolicy)); err != nil {
		return err
	}
	provider.Script(steps...)
	provider.SetAside(standin.Request.AsksForTitle)

	ctx, cancel := context.WithTimeout(ctx, turnTime)
	defer cancel()
	cmd := exec.CommandContext(ctx, s.trial.Argv[0], s.trial.Argv[1:]...)
	cmd.Dir = project
	cmd.Env = append(slices.Clone(s.trial.Env), "PWD="+project)
	cmd.WaitDelay = time.Second
	printed, err := cmd.CombinedOutput()
	s.requests = provider.Turns()
	switch refusals := provider.Refusals(); {
	case refusals != nil:
		return fmt.Errorf("a provider would refuse a request: %s", refusals[0])
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return fmt.Errorf("%s failed (%w): %s", s.name, cmp.Or(ctx.Err(), err), lastLine(string(printed)))
	case len(s.requests) == 0:
		return fmt.Errorf("%s sent no request: %s", s.name, lastLine(string(printed)))
	}
	return nil
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return fmt.Sprintf("%.300s", text[strings.LastIndexByte(text, '\n')+1:])
}

// checks are those that apply to the session. Without a proxy, only Claude Code can be cut.
func (s *session) checks() []func(context.Context) client.Finding {
	var checks []func(context.Context) client.Finding
	if s.trial.Proxied {
		checks = append(checks, s.routed)
	}
	if s.trial.Proxied || s.name == "claude" {
		checks = append(checks, s.cut, s.followed)
	}
	return append(checks, s.archived)
}

// fallback is the advice for a fault whose cause is not known.
func (s *session) fallback() string {
	return fmt.Sprintf("Update %[1]s and gobstopper, and run `gobstopper on %[1]s`. If that does not help, run `gobstopper off %[1]s` and use `gobstopper run -- %[1]s`.", s.name)
}

func (s *session) routed(ctx context.Context) client.Finding {
	const name = "routed"
	err := s.awaitArchive(ctx, func(store *archive.Archive) error {
		summaries, err := live.StoredSummaries(ctx, store, nil)
		if err == nil && (len(summaries) == 0 || summaries[0].Requests < len(s.requests)) {
			return errors.New("no proxy counted them")
		}
		return err
	})
	if err != nil {
		return client.Finding{Name: name, Detail: "the requests of a test session went past the proxy", Fix: s.fallback()}
	}
	return client.Finding{Name: name, Detail: fmt.Sprintf("all %d requests of a test session went through a proxy", len(s.requests))}
}

func (s *session) last() standin.Request { return s.requests[len(s.requests)-1] }

func (s *session) cut(context.Context) client.Finding {
	const name = "cut"
	switch {
	case markersCommand(s.last()) == "":
		return client.Finding{Name: name, Detail: "old output was not replaced; the last tool call gave: " + lastLine(lastResult(s.last())), Fix: s.fallback()}
	case s.trial.Proxied:
		return client.Finding{Name: name, Detail: "old output was replaced by markers"}
	}
	return client.Finding{Name: name, Detail: "markers took the place of a summary"}
}

func (s *session) followed(context.Context) client.Finding {
	const name = "marker"
	if !followedMarker(s.last()) {
		return client.Finding{
			Name: name, Detail: "the agent's `gobstopper show` gave: " + lastLine(lastResult(s.last())),
			Fix: "Put gobstopper on your login shell's PATH, before any other program of that name, and run `gobstopper on " + s.name + "`.",
		}
	}
	return client.Finding{Name: name, Detail: "the agent got an output back, with no approval"}
}

func (s *session) archived(ctx context.Context) client.Finding {
	const name = "archive"
	keepsSessions := s.name != "opencode"
	err := s.awaitArchive(ctx, func(store *archive.Archive) error {
		report, err := store.Check(ctx)
		switch {
		case err != nil:
			return err
		case len(report.Problems) > 0:
			return errors.New(report.Problems[0].Message)
		case keepsSessions && report.Snapshots == 0:
			return errors.New("the test session was not archived")
		}
		return nil
	})
	switch {
	case err != nil:
		return client.Finding{Name: name, Detail: err.Error(), Fix: s.fallback()}
	case keepsSessions:
		return client.Finding{Name: name, Detail: "the test session was archived, and reads back whole"}
	}
	return client.Finding{Name: name, Detail: "what was cut reads back whole"}
}

// awaitArchive repeats a test of the scratch archive until it passes, since other processes are still writing there.
func (s *session) awaitArchive(ctx context.Context, test func(*archive.Archive) error) error {
	for deadline := time.Now().Add(settleTime); ; time.Sleep(100 * time.Millisecond) {
		store, err := archive.OpenReadOnlyContext(ctx, filepath.Join(s.scratch, "data", "gobstopper"))
		if err == nil {
			err = errors.Join(test(store), store.Close())
		}
		if err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}
