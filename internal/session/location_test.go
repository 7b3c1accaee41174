package session

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/sample"
)

// project is a home folder with a repository in it, and the clients' folders.
type project struct {
	t *testing.T
	Homes
	home, repo string
	saved      int
}

func newProject(t *testing.T) *project {
	p := &project{t: t, Homes: scratchHomes(t), home: must(filepath.EvalSymlinks(t.TempDir()))}
	p.Devin = t.TempDir()
	t.Setenv("HOME", p.home)
	t.Setenv("USERPROFILE", p.home)
	p.repo = p.dir("code/repo")
	p.dir("code/repo/.git")
	return p
}

func (p *project) dir(name string) string {
	dir := filepath.Join(p.home, name)
	must(0, os.MkdirAll(dir, 0o700))
	return dir
}

// save writes a file that is newer than those before it.
func (p *project) save(path, text string) string {
	p.saved++
	at := time.Date(2026, 3, 2, p.saved, 0, 0, 0, time.UTC)
	must(0, os.Chtimes(write(p.t, path, []byte(text)), at, at))
	return path
}

func (p *project) claudePath(folderOf, id string) string {
	return filepath.Join(p.Claude, "projects", projectFolder(folderOf), id+".jsonl")
}

// claude saves a session that began in one directory, in the folder for another, with more records at its end.
func (p *project) claude(began, folderOf, more string) string {
	c := sample.Work(uint64(p.saved), 2)
	c.Dir = began
	var data strings.Builder
	must(0, sample.WriteClaude(&data, c))
	return p.save(p.claudePath(folderOf, c.ID), data.String()+more)
}

// expect wants a name, given in dir, to stand for the file at path, or for none if that is "".
func (p *project) expect(name, dir, path string) {
	p.t.Helper()
	if entry, err := p.Resolve(name, dir); entry.Path != path {
		p.t.Errorf("in %s, %s is %q (%v), want %q", dir, name, entry.Path, err, path)
	}
}

func TestLatestIsLookedForUpToTheTopOfTheProject(t *testing.T) {
	p := newProject(t)
	deep := p.dir("code/repo/src/deep")
	p.claude(p.home, p.home, "")
	p.dir(".git")
	p.expect("latest", p.dir("notes"), "")

	p.claude(p.dir("code"), p.dir("code"), "")
	p.expect("latest", p.dir("code/plain/sub"), "")
	p.expect("latest", deep, "")
	write(t, filepath.Join(p.dir("code/linked"), ".git"), []byte("gitdir: elsewhere"))
	p.expect("latest", p.dir("code/linked/sub"), "")

	near := p.claude(filepath.Dir(deep), filepath.Dir(deep), "")
	top := p.claude(p.repo, p.repo, "")
	p.expect("latest", deep, near)
	p.expect("latest", p.dir("code/repo/docs"), top)
	write(t, filepath.Join(p.dir("code/repo/submodule"), ".git"), []byte("gitdir: elsewhere"))
	p.expect("latest", p.dir("code/repo/submodule"), top)
}

func relocated(dir string) string {
	return `{"type":"relocated","relocatedCwd":` + string(jsonspan.Quote(dir)) + "}\r\n"
}

func TestASessionIsFoundWhereItBeganAndWhereItIsNow(t *testing.T) {
	p := newProject(t)
	tree, left := p.dir("trees/feat"), p.dir("trees/left")
	torn := strings.TrimSuffix(relocated(left), "}\r\n")
	path := p.claude(p.repo, tree, relocated(left)+relocated(tree)+`{"type":"tag","tag":"relocated"}`+"\n\n"+torn)
	p.expect("latest", tree, path)
	p.expect("latest", p.repo, path)
	p.expect("latest", left, "")
	s := openPath(t, p.Homes, path)
	if s.Dir() != tree || strings.Contains(strings.Join(s.Warnings(), ""), "relocated") {
		t.Errorf("it is resumed in %s, with the warnings %q", s.Dir(), s.Warnings())
	}
	must(0, os.Remove(tree))
	if s.Dir() != p.repo {
		t.Errorf("with the worktree gone it is resumed in %q", s.Dir())
	}

	own := p.dir("code/repo/.claude/worktrees/w")
	p.expect("latest", p.repo, p.claude(own, own, ""))
}

func TestClaudeCodesFolderCountsUnlessItOnlySharesAName(t *testing.T) {
	p := newProject(t)
	p.expect("latest", p.repo, p.claude("/on/another/machine", p.repo, ""))
	p.claude(p.dir("a/b-c"), p.dir("a/b-c"), "")
	p.expect("latest", p.dir("a/b/c"), "")
}

func TestACodexSessionFollowsItsLastTurn(t *testing.T) {
	p := newProject(t)
	c, other := sample.Work(1, 2), p.dir("other")
	c.Dir = p.repo
	var data strings.Builder
	must(0, sample.WriteCodex(&data, c))
	data.WriteString(`{"type":"turn_context","payload":{"cwd":` + string(jsonspan.Quote(other)) + "}}\n")
	data.WriteString(strings.Repeat(`{"type":"event_msg","payload":{"type":"token_count"}}`+"\n", 5000))
	path := p.save(filepath.Join(p.Codex, "sessions", "rollout-2026-"+c.ID+".jsonl"), data.String())
	p.expect("latest", other, path)
	p.expect("latest", p.repo, path)
}

func TestAStubDoesNotHideItsSession(t *testing.T) {
	for _, stub := range []string{"", `{"type":"custom-title","customTitle":"x"}`, "\ufeff" + `{"type":"last-prompt","leafUuid":"a"}` + "\r\n{"} {
		p := newProject(t)
		tree := p.dir("trees/feat")
		path := p.claude(p.repo, tree, relocated(tree))
		id := strings.TrimSuffix(filepath.Base(path), ".jsonl")
		p.save(p.claudePath(p.repo, id), stub)
		if entries := must(p.Find()); len(entries) != 1 {
			t.Errorf("with the stub %q there are %+v", stub, entries)
		}
		p.save(p.claudePath(p.repo, uuid.NewString()), stub)
		for _, name := range []string{"latest", id} {
			p.expect(name, p.repo, path)
		}
	}
}

func TestOfTwoFilesWithOneIDThisDirectorysIsMeant(t *testing.T) {
	p := newProject(t)
	other := p.dir("other")
	first := p.claude(other, other, "")
	id := strings.TrimSuffix(filepath.Base(first), ".jsonl")
	second := p.save(p.claudePath(p.repo, id), string(must(os.ReadFile(first)))+relocated(p.repo))
	p.expect(id, p.repo, second)
	p.expect(id, p.dir("third"), "")
}

func TestATitleIsFoundAfterALongPreamble(t *testing.T) {
	p := newProject(t)
	var data strings.Builder
	c := sample.Work(1, 2)
	must(0, sample.WriteCodex(&data, c))
	first, rest, _ := strings.Cut(data.String(), "\n")
	preamble := strings.Repeat(`{"type":"event_msg","payload":{"type":"token_count"}}`+"\n", 5000)
	p.save(filepath.Join(p.Codex, "sessions", "rollout-2026-"+c.ID+".jsonl"), first+"\n"+preamble+rest)
	if title := p.FirstTitle(must(p.Find())[0]); title == "" {
		t.Error("there is no title")
	}
}
