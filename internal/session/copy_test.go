package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// storeFunc is a store that only looks at what it is given.
type storeFunc func(transcript.Snapshot) error

func (f storeFunc) Keep(_ context.Context, s transcript.Snapshot) (string, error) {
	return "snapshot", f(s)
}

func discard(transcript.Snapshot) error { return nil }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path string, data []byte) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func scratchHomes(t *testing.T) Homes { return Homes{Claude: t.TempDir(), Codex: t.TempDir()} }

func openPath(t *testing.T, h Homes, path string) *Session {
	t.Helper()
	s, err := h.Open(Entry{Path: path}, transcript.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// compact writes a copy with as much cut as the rules allow.
func compact(t *testing.T, s *Session, store storeFunc, out string) (*Copy, error) {
	t.Helper()
	policy := plan.Policy{Enabled: true, Strategy: plan.Auto}
	request := must(s.AdmitCopy([]transcript.Edit{{Op: transcript.OpSummary, Text: "So far, so good."}}, policy))
	if calls := plan.Saved(&s.Segment, plan.Measure(&s.Segment), policy).Calls(s.Items); len(calls) > 0 {
		request = must(s.AdmitCopy([]transcript.Edit{{Op: transcript.OpElide, Calls: calls}}, policy))
	}
	return s.WriteCopy(t.Context(), request, store, out)
}

func claudeBytes() []byte {
	var data bytes.Buffer
	_ = sample.WriteClaude(&data, sample.Work(1, 30))
	return data.Bytes()
}

func codexBytes() []byte {
	var data bytes.Buffer
	_ = sample.WriteCodex(&data, sample.Work(1, 30))
	return data.Bytes()
}

// Renaming a compacted file over a live one loses what the client appends to the old one.
func TestARunningClientKeepsWritingToItsOwnFile(t *testing.T) {
	h := scratchHomes(t)
	data := claudeBytes()
	path := write(t, filepath.Join(t.TempDir(), "s.jsonl"), data)
	writer := must(os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0))
	s := openPath(t, h, path)
	must(writer.WriteString("during\n"))
	made := must(compact(t, s, func(kept transcript.Snapshot) error {
		if kept.Source.Size != int64(len(data)) {
			t.Errorf("the snapshot has %d bytes, want the %d that were indexed", kept.Source.Size, len(data))
		}
		return nil
	}, ""))
	must(writer.WriteString("after\n"))
	if got := must(os.ReadFile(path)); writer.Close() != nil || string(got) != string(data)+"during\nafter\n" {
		t.Error("the source lost a line")
	}
	if bytes.Contains(must(os.ReadFile(made.Path)), []byte("during\n")) {
		t.Error("the copy holds what was never indexed")
	}
}

func TestASourceThatChangesUnderUsGivesNoCopy(t *testing.T) {
	data := claudeBytes()
	for name, changed := range map[string][]byte{"truncated": data[:len(data)/2], "rewritten": bytes.Replace(data, []byte("Refunds"), []byte("Rebates"), 1)} {
		dir := t.TempDir()
		path := write(t, filepath.Join(dir, "s.jsonl"), data)
		_, err := compact(t, openPath(t, scratchHomes(t), path), func(transcript.Snapshot) error { return os.WriteFile(path, changed, 0o600) }, filepath.Join(dir, "copy"))
		if left := must(os.ReadDir(dir)); !errors.Is(err, transcript.ErrChanged) || len(left) != 1 {
			t.Errorf("%s: error %v, %d files", name, err, len(left))
		}
	}
}

func TestSideFilesAreArchivedWithTheSession(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "s", "tool-results", "big.txt"), []byte("big"))
	write(t, filepath.Join(dir, "s", "src", ".env"), []byte("a project that shares the file's name"))
	kept := must(openPath(t, scratchHomes(t), write(t, filepath.Join(dir, "s.jsonl"), claudeBytes())).Snapshot())
	if len(kept.Side) != 1 || kept.Side[0].Name != "s/tool-results/big.txt" {
		t.Errorf("side files: %+v", kept.Side)
	}
}

func TestASubagentGetsItsCopyAndAWarning(t *testing.T) {
	data := bytes.ReplaceAll(claudeBytes(), []byte(`"isSidechain":false`), []byte(`"isSidechain":true`))
	made := must(compact(t, openPath(t, scratchHomes(t), write(t, filepath.Join(t.TempDir(), "agent-1.jsonl"), data)), discard, ""))
	if made.Resume != nil || len(made.Notices) != 1 || !strings.Contains(made.Notices[0], "can't be resumed alone") {
		t.Errorf("%+v", made)
	}
}

func TestACompressedSessionIsArchivedAsItIsAndCopiedPlain(t *testing.T) {
	h := scratchHomes(t)
	packed := must(zstd.NewWriter(nil)).EncodeAll(codexBytes(), nil)
	made := must(compact(t, openPath(t, h, write(t, filepath.Join(t.TempDir(), "s.jsonl.zst"), packed)), func(kept transcript.Snapshot) error {
		if !kept.Derived || !bytes.Equal(must(kept.Source.Bytes(kept.Source.Whole())), packed) {
			t.Error("the snapshot is not the compressed file")
		}
		return nil
	}, ""))
	if got := openPath(t, h, made.Path).Meta.ID; got != made.ID {
		t.Errorf("the copy's id is %q", got)
	}
}

func TestAForkIsJoinedWithItsParent(t *testing.T) {
	h := scratchHomes(t)
	dir := t.TempDir()
	parent := codexBytes()
	fork := write(t, filepath.Join(dir, "fork.jsonl"), fmt.Appendf(nil,
		`{"type":"session_meta","payload":{"id":"fork","history_base":{"thread_id":%q,"end_byte_offset":%d}}}`, sample.Work(1, 0).ID, len(parent)))
	if alone := openPath(t, h, fork); len(alone.Findings.Fatal()) != 1 || len(alone.Items) != 0 {
		t.Errorf("without its parent: %v", alone.Findings)
	}
	parentPath := write(t, filepath.Join(dir, "parent.jsonl"), append(parent, `{"type":"compacted","payload":{"replacement_history":[]}}`...))
	s := openPath(t, h, fork)
	made := must(compact(t, s, discard, ""))
	s.Close()
	if err := os.Remove(parentPath); err != nil {
		t.Fatal(err)
	}
	if copied := openPath(t, h, made.Path); len(s.Items) < 60 || len(copied.Items) != len(s.Items) || len(copied.Findings) > 0 {
		t.Errorf("%d items became %d; findings: %v", len(s.Items), len(copied.Items), copied.Findings)
	}
}

// Each rewind in Codex starts a file with the same session id, which inherits part of the file before it.
func TestARewoundSessionIsFoundByItsNewestFile(t *testing.T) {
	h := scratchHomes(t)
	id := sample.Work(1, 0).ID
	data := codexBytes()
	stem := filepath.Join(h.Codex, "sessions", "2026", "01", "02", "rollout-2026-01-02T03-04-05-"+id)
	path := write(t, stem+".jsonl", append(data, `{"type":"compacted","payload":{"replacement_history":[]}}`...))
	base := id
	for _, rewind := range []string{"01000000-0000-7000-8000-000000000001", "01000000-0000-7000-8000-000000000002"} {
		data = fmt.Appendf(nil, `{"type":"session_meta","payload":{"id":%q,"history_base":{"thread_id":%q,"end_byte_offset":%d}}}`, id, base, len(data))
		path = write(t, stem+"_"+rewind+".jsonl", data)
		base = rewind
	}
	if entry, err := h.Resolve(id[:8], ""); err != nil || entry.Path != path {
		t.Fatalf("found %q, %v; want %q", entry.Path, err, path)
	}
	if s := openPath(t, h, path); len(s.Items) < 60 || len(s.Findings) > 0 || !slices.Contains(s.Resume(), id) {
		t.Errorf("%d items, findings %v, resumed by %q", len(s.Items), s.Findings, s.Resume())
	}
}

func TestTheResumeCommandNamesAProviderThatIsNotTheUsualOne(t *testing.T) {
	h := scratchHomes(t)
	c := codexClient{home{dir: h.Codex}}
	meta := &transcript.Meta{Model: "m", Provider: "own"}
	if got := strings.Join(c.reopen("id", meta), " "); got != "codex resume id -m m -c model_provider=own" {
		t.Error(got)
	}
	write(t, filepath.Join(h.Codex, "config.toml"), []byte(`model_provider = "own"`))
	if got := strings.Join(c.reopen("id", meta), " "); got != "codex resume id -m m" {
		t.Error(got)
	}
}

func TestAFilePastTheLimitIsRefusedUnread(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "huge.jsonl"), nil)
	if err := os.Truncate(path, limits.MaxFileBytes+1); err != nil {
		t.Skip("no room for a sparse file:", err)
	}
	if _, err := scratchHomes(t).Open(Entry{Path: path}, transcript.Options{}); !errors.Is(err, errTooLarge) {
		t.Errorf("error: %v", err)
	}
}

func TestProjectFolderIsTheClients(t *testing.T) {
	if got := projectFolder("/home/dev/my_repo.v2/é😀"); got != "-home-dev-my-repo-v2----" {
		t.Errorf("got %q", got)
	}
}

func TestEveryRealSessionGetsAVerifiedCopy(t *testing.T) {
	paths := slices.Concat(must(filepath.Glob("../../../shared/corpus/*/*.jsonl")), must(filepath.Glob("../../../shared/captures/sessions/*/*.jsonl")))
	if len(paths) == 0 {
		t.Skip("../shared, which holds the real sessions, is not there")
	}
	h := scratchHomes(t)
	for _, path := range paths {
		s := openPath(t, h, path)
		made, err := compact(t, s, discard, filepath.Join(t.TempDir(), "copy"))
		if err != nil {
			t.Error(err)
			continue
		}
		if copied := openPath(t, h, made.Path); copied.Messages < s.Messages || len(copied.Findings) > len(s.Findings) {
			t.Errorf("%s: %d messages became %d; findings: %v", path, s.Messages, copied.Messages, copied.Findings)
		}
	}
}

func TestNoCommandIsGivenForACopyThatClaudeWouldNotOpen(t *testing.T) {
	dir := t.TempDir()
	s := openPath(t, scratchHomes(t), write(t, filepath.Join(dir, "s.jsonl"), claudeBytes()))
	if made := must(compact(t, s, discard, filepath.Join(dir, "copy.txt"))); made.Resume != nil || !strings.Contains(made.Notices[0], "ends in .jsonl") {
		t.Errorf("%+v", made)
	}
	if made := must(compact(t, s, discard, filepath.Join(dir, "copy.jsonl"))); !slices.Contains(made.Resume, made.Path) {
		t.Errorf("%+v", made)
	}
}

func TestACompressedFilePastTheLimitIsRefusedBeforeItIsUnpacked(t *testing.T) {
	if testing.Short() {
		t.Skip("it decompresses 4 GiB")
	}
	frame := must(zstd.NewWriter(nil)).EncodeAll(make([]byte, 8<<20), nil)
	for frames, want := range map[int]error{9: nil, 513: errTooLarge} {
		written := &limitedWriter{to: io.Discard}
		err := decompress(transcript.FromBytes(bytes.Repeat(frame, frames)), written)
		if !errors.Is(err, want) || written.size > 72<<20 || err == nil && written.size != 72<<20 {
			t.Errorf("%d frames: %v, after writing %d MiB", frames, err, written.size>>20)
		}
	}
}
