package session

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/google/uuid"
	"golang.org/x/text/unicode/norm"

	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/format/claude"
	"github.com/gobstopper/gobstopper/internal/process"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

type claudeClient struct{ home }

func (claudeClient) name() string                   { return "claude" }
func (claudeClient) format() recogniser             { return claude.Format{} }
func (claudeClient) register(transcript.Copy) error { return nil } // the title is in the file, and there is no index

// find leaves out a stub, such as a title alone, that has the id of a session in another folder.
// Claude Code may leave one behind when it moves a session.
func (c claudeClient) find() ([]Entry, error) {
	entries, err := findFiles(c.name(), filepath.Join(c.dir, "projects"), 2, func(name string) string {
		if id, ok := strings.CutSuffix(name, ".jsonl"); ok && uuid.Validate(id) == nil {
			return id
		}
		return ""
	})
	largest := make(map[string]int64, len(entries))
	for _, e := range entries {
		largest[e.ID] = max(largest[e.ID], e.Size)
	}
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.Size < largest[e.ID] && c.isStub(e) }), err
}

// isStub reports whether a file is known to hold no message.
func (c claudeClient) isStub(e Entry) bool {
	if e.Empty() {
		return true
	}
	f, err := openFile(e.Path)
	if err != nil {
		return false
	}
	defer f.close()
	index, err := c.format().Index(f.doc, transcript.Options{})
	return err == nil && !hasMessages(index)
}

// movedTo reads the note that Claude Code writes, and keeps near the file's end, when it enters or leaves a worktree.
func (claudeClient) movedTo(doc transcript.Doc) string {
	const reach = 256 << 10
	return lastRecord(doc, "relocated", reach).Get("relocatedCwd").String()
}

// worktreeOwner is the repository in which Claude Code made the worktree dir, or "" if dir is no such worktree.
func worktreeOwner(dir string) string {
	owner, _, found := strings.Cut(dir, filepath.FromSlash("/.claude/worktrees/"))
	if !found {
		return ""
	}
	return owner
}

// sideFiles lists the folder named after the session, which holds large outputs and subagents' transcripts.
// A file that a person named may share its name with any folder, so beside one only the client's own subfolders count.
func (claudeClient) sideFiles(path string) ([]transcript.SideFile, error) {
	folder, ok := strings.CutSuffix(path, ".jsonl")
	if !ok {
		return nil, nil
	}
	stem := filepath.Base(folder)
	roots := []string{"."}
	if uuid.Validate(stem) != nil {
		roots = []string{"subagents", "tool-results"}
	}
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return nil, nil //nolint:nilerr // most sessions have no such folder
	}
	var files []transcript.SideFile
	for _, root := range roots {
		err := fs.WalkDir(os.DirFS(folder), root, func(name string, d fs.DirEntry, err error) error {
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			if err == nil && d.Type().IsRegular() {
				files = append(files, transcript.SideFile{Name: stem + "/" + name, Path: filepath.Join(folder, name)})
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", folder, err)
		}
	}
	return files, nil
}

func (c claudeClient) running(s *Session) bool {
	notes, _ := os.ReadDir(filepath.Join(c.dir, "sessions")) // none, if the folder can't be read
	for _, entry := range notes {
		var note struct {
			SessionID string `json:"sessionId"`
		}
		data, err := os.ReadFile(filepath.Join(c.dir, "sessions", entry.Name()))
		if err != nil {
			continue
		}
		if err := json.Unmarshal(data, &note); err != nil || note.SessionID != s.Meta.ID {
			continue
		}
		pid, _ := strconv.Atoi(strings.TrimSuffix(entry.Name(), ".json"))
		if pid > 0 && process.IsRunning(pid) {
			return true
		}
	}
	return false
}

func (c claudeClient) place(s *Session, _ time.Time) (id, path string, err error) {
	id = uuid.NewString()
	folder := filepath.Dir(s.Path)
	switch {
	case s.Meta.Subagent:
		return id, filepath.Join(folder, "agent-"+id+".jsonl"), nil
	case !c.holds("projects", s.Path):
		folder = filepath.Join(c.dir, "projects", projectFolder(cmp.Or(s.Dir(), fileio.Resolved("."))))
	}
	return id, filepath.Join(folder, id+".jsonl"), nil
}

// projectFolder is the name under which Claude Code keeps a directory's sessions.
func projectFolder(dir string) string {
	const longest = 200
	var name []byte
	var hash int32
	for _, unit := range utf16.Encode([]rune(dir)) {
		hash = hash*31 + int32(unit)
		if letter := unit | 0x20; (letter < 'a' || letter > 'z') && (unit < '0' || unit > '9') {
			unit = '-'
		}
		name = append(name, byte(unit))
	}
	if len(name) <= longest {
		return string(name)
	}
	return string(name[:longest]) + "-" + strconv.FormatInt(max(int64(hash), -int64(hash)), 36)
}

// projectFolders are the names for a directory as it is given, and as Claude Code sees it: without its links, and
// with its accents composed, which those of a folder that macOS has named need not be.
func projectFolders(dir string) []string {
	return []string{projectFolder(dir), projectFolder(norm.NFC.String(fileio.Resolved(dir)))}
}

// resume names no model. Claude Code goes back to the session's by itself, and with its window:
// --model with the name in an answer, which lacks "[1m]", would shrink that to 200,000 tokens.
func (c claudeClient) resume(_ *Session, id, path string) []string {
	if !strings.EqualFold(filepath.Ext(path), ".jsonl") { // the client takes any other word for a title
		return nil
	}
	if !c.holds("projects", path) || filepath.Base(path) != id+".jsonl" {
		id = path
	}
	return c.command("claude", "--resume", id)
}

func (c claudeClient) compact(s *Session) ([]string, string) {
	argv := c.resume(s, s.Meta.ID, s.Path)
	if argv == nil {
		return nil, ""
	}
	return append(argv, "/compact"), ""
}
