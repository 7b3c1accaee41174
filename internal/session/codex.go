package session

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/pelletier/go-toml/v2"

	"github.com/gobstopper/gobstopper/internal/format/codex"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

type codexClient struct{ home }

func (h Homes) codex() codexClient { return codexClient{locate(h.Codex, "CODEX_HOME", ".codex")} }

func (codexClient) name() string                                    { return "codex" }
func (codexClient) format() recogniser                              { return codex.Format{} }
func (codexClient) sideFiles(string) ([]transcript.SideFile, error) { return nil, nil }

// find lists each session by its newest file. A rewind starts a new file, which inherits from the one before.
func (c codexClient) find() ([]Entry, error) {
	entries, err := c.rollouts(func(name string) string { return parseRollout(name).session })
	newest := map[string]string{}
	for _, e := range entries {
		newest[e.ID] = max(newest[e.ID], parseRollout(filepath.Base(e.Path)).rewind)
	}
	return slices.DeleteFunc(entries, func(e Entry) bool { return parseRollout(filepath.Base(e.Path)).rewind != newest[e.ID] }), err
}

// movedTo is the directory of the last turn, by which `codex resume` offers a session.
func (codexClient) movedTo(doc transcript.Doc) string {
	const longestTurn = 4 << 20
	return lastRecord(doc, "turn_context", longestTurn).Get("payload").Get("cwd").String()
}

// rollouts lists the files for whose names idOf gives an id.
func (c codexClient) rollouts(idOf func(name string) string) ([]Entry, error) {
	current, err := findFiles(c.name(), filepath.Join(c.dir, "sessions"), 4, idOf)
	archived, archivedErr := findFiles(c.name(), filepath.Join(c.dir, "archived_sessions"), 4, idOf)
	return append(current, archived...), errors.Join(err, archivedErr)
}

// rolloutName holds the ids in a file's name: the session's and, if a rewind started the file, one that sorts by time.
type rolloutName struct{ session, rewind string }

// parseRollout reads rollout-TIME-SESSION[_REWIND].jsonl[.zst]. Any other name has no ids.
func parseRollout(name string) rolloutName {
	const idLen = 36
	stem, ok := strings.CutSuffix(strings.TrimSuffix(name, ".zst"), ".jsonl")
	stem, rewind, rewound := strings.Cut(stem, "_")
	id := stem[max(len(stem)-idLen, 0):]
	if !ok || !strings.HasPrefix(stem, "rollout-") || uuid.Validate(id) != nil || rewound && uuid.Validate(rewind) != nil {
		return rolloutName{}
	}
	return rolloutName{id, rewind}
}

// base is the id by which another file inherits from this one.
func (n rolloutName) base() string { return cmp.Or(n.rewind, n.session) }

func (c codexClient) running(s *Session) bool {
	_, err := os.Stat(filepath.Join(c.dir, "thread-writer-locks", filepath.Base(s.Meta.ID)+".lock"))
	return err == nil
}

func (c codexClient) place(_ *Session, now time.Time) (id, path string, err error) {
	fresh, err := uuid.NewV7()
	id = fresh.String()
	return id, filepath.Join(c.dir, "sessions", now.Format("2006/01/02"), "rollout-"+now.Format("2006-01-02T15-04-05")+"-"+id+".jsonl"), err
}

// titleRecord is a line of session_index.jsonl, to which Codex appends whenever a session is named.
type titleRecord struct {
	ID      string    `json:"id"`
	Title   string    `json:"thread_name"`
	Updated time.Time `json:"updated_at"`
}

func (c codexClient) titleIndex() string { return filepath.Join(c.dir, "session_index.jsonl") }

func (c codexClient) register(made transcript.Copy) error {
	file, err := os.OpenFile(c.titleIndex(), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(titleRecord{made.ID, made.Title, made.Now.UTC()}), file.Close())
}

func (c codexClient) resume(s *Session, id, path string) []string {
	if !c.holds("sessions", path) || parseRollout(filepath.Base(path)).session != id {
		return nil
	}
	return c.reopen(id, &s.Meta)
}

func (c codexClient) compact(s *Session) ([]string, string) {
	return c.reopen(s.Meta.ID, &s.Meta), "/compact"
}

// reopen names the session's model, since Codex would use its default, and then refuses unless the provider is the session's too.
func (c codexClient) reopen(id string, meta *transcript.Meta) []string {
	argv := c.command("codex", "resume", id)
	if meta.Model != "" && !strings.HasPrefix(meta.Model, "-") {
		argv = append(argv, "-m", meta.Model)
	}
	if meta.Provider != "" && meta.Provider != c.usualProvider() {
		argv = append(argv, "-c", "model_provider="+meta.Provider)
	}
	return argv
}

func (c codexClient) usualProvider() string {
	var config struct {
		Provider string `toml:"model_provider"`
	}
	data, _ := os.ReadFile(filepath.Join(c.dir, "config.toml"))
	_ = toml.Unmarshal(data, &config) // Codex reports what is wrong with its settings
	return cmp.Or(config.Provider, "openai")
}
