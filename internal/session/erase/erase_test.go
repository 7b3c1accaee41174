package erase

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// secretWord is in the output, and would be in its outline.
const secretWord = "lanternParcel"

var (
	secretOutput = "The vault opens with " + secretWord + "\n" + strings.Repeat("and with nothing else at all\n", 60)
	secretRef    = marker.Ref(content.Output{Text: []byte(secretOutput)}.Hash())
)

// desk is an archive, and a folder for sessions.
type desk struct {
	*testing.T
	store *archive.Archive
	dir   string
}

func newDesk(t *testing.T) desk {
	store := must(archive.Open(t.TempDir()))
	t.Cleanup(func() { _ = store.Close() })
	return desk{T: t, store: store, dir: t.TempDir()}
}

func withSecret(seed uint64, steps int) sample.Conversation {
	c := sample.Work(seed, steps)
	c.Steps[1].Calls[0].Output = secretOutput
	return c
}

func (d desk) write(name string, data []byte) string {
	path := filepath.Join(d.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
		d.Fatal(err)
	}
	return path
}

func (d desk) open(path string) *session.Session {
	s := must(session.Homes{Claude: d.dir, Codex: d.dir}.Open(session.Entry{Path: path}, transcript.Options{Past: true}))
	d.Cleanup(s.Close)
	return s
}

func (d desk) add(path string) string { return must(d.open(path).Archive(d.Context(), d.store)) }

func (d desk) hook(path string) {
	if err := ArchiveUnasked(d.Context(), d.store, d.open(path)); err != nil {
		d.Fatal(err)
	}
}

func (d desk) read(file archive.File) []byte {
	doc := must(d.store.Read(d.Context(), file.Hash))
	return must(doc.Bytes(doc.Whole()))
}

// holds reports whether a text is in any stored file, or in the database's own bytes. The archive must be sound.
func (d desk) holds(text string) bool {
	d.Helper()
	if report := must(d.store.Check(d.Context())); len(report.Problems) > 0 {
		d.Fatalf("%+v", report.Problems)
	}
	if left := must(d.store.Prunable(d.Context(), archive.Retention{Exists: func(string, string) bool { return true }})); len(left.Snapshots) == 0 && left.Bytes > 0 {
		d.Fatalf("%d bytes belong to no record", left.Bytes)
	}
	all := must(os.ReadFile(d.store.Path()))
	for _, s := range must(d.store.Snapshots(d.Context())) {
		for _, file := range s.Files() {
			all = append(all, d.read(file)...)
		}
	}
	return bytes.Contains(all, []byte(text))
}

func TestAnOutputGoesFromEveryFormatAndNothingElseDoes(t *testing.T) {
	for _, f := range formattest.All {
		if !f.Saved {
			continue
		}
		t.Run(f.Name(), func(t *testing.T) {
			d, c := newDesk(t), withSecret(1, 30)
			path := d.write("s.jsonl", f.Bytes(t, c))
			id := d.add(path)
			if preview := must(Preview(t.Context(), d.store, secretRef)); len(preview.Snapshots) != 1 || !d.holds(secretWord) {
				t.Fatalf("the preview finds %d snapshots", len(preview.Snapshots))
			}
			must(Output(t.Context(), d.store, secretRef))
			if _, err := d.store.Output(t.Context(), secretRef); !errors.Is(err, archive.ErrErased) || d.holds(secretWord) {
				t.Errorf("the output is still there, and show gives %v", err)
			}
			s := must(d.store.Find(t.Context(), id))
			source, restored := d.open(path), d.open(d.write("restored.jsonl", d.read(s.Source)))
			changed := 0
			for i := range source.Items {
				if !bytes.Equal(must(source.Read(i)).Text, must(restored.Read(i)).Text) {
					changed++
				}
			}
			if changed != 1 || len(restored.Items) != len(source.Items) || !slices.Equal(s.Erased, []string{secretRef}) {
				t.Errorf("%d items have changed, and the snapshot lacks %q", changed, s.Erased)
			}
			for _, call := range c.Results() {
				if call.Output != secretOutput && len(call.Output) > plan.SmallResult {
					must(d.store.OutputByHash(t.Context(), content.Output{Text: []byte(call.Output)}.Hash()))
				}
			}
		})
	}
}

func TestOnlyAPersonBringsAnOutputBack(t *testing.T) {
	codex := formattest.All[1]
	compressed := func(data []byte) []byte { return must(zstd.NewWriter(nil)).EncodeAll(data, nil) }
	for name, pack := range map[string]func([]byte) []byte{"s.jsonl": bytes.Clone, "s.jsonl.zst": compressed} {
		d := newDesk(t)
		d.add(d.write(name, pack(codex.Bytes(t, withSecret(1, 20)))))
		must(Output(t.Context(), d.store, secretRef))
		grown := d.write(name, pack(codex.Bytes(t, withSecret(1, 30))))
		d.hook(grown)
		d.hook(d.write("other/"+name, pack(codex.Bytes(t, withSecret(2, 5)))))
		snapshots := must(d.store.Snapshots(t.Context()))
		if d.holds(secretWord) || len(snapshots) != 3 || slices.ContainsFunc(snapshots, func(s archive.Snapshot) bool { return s.Source != s.Doc }) {
			t.Errorf("%s: a hook has brought it back, or made %d snapshots", name, len(snapshots))
		}
		d.add(grown)
		must(d.store.Output(t.Context(), secretRef))
		if bars := must(d.store.Bars(t.Context())); len(bars) > 0 {
			t.Errorf("%s: %d bars are left", name, len(bars))
		}
	}
}

func TestSideFilesAndACopysMarkerLoseItToo(t *testing.T) {
	d, claude := newDesk(t), formattest.All[0]
	c := withSecret(1, 30)
	c.Steps[2].Calls[0].Output = "Output too large. Full output saved to: /p/s/tool-results/b7.txt\n" + strings.Repeat("preview\n", 80)
	path := d.write("s.jsonl", claude.Bytes(t, c))
	d.write("s/subagents/agent-1.jsonl", claude.Bytes(t, withSecret(2, 3)))
	d.write("s/tool-results/b7.txt", []byte("the wholeText"))
	d.write("s/tool-results/c8.txt", []byte("the otherText"))
	s, policy := d.open(path), plan.Default()
	policy.Floor = 1024
	compaction := must(s.AdmitCopy(must(s.Propose(t.Context(), policy)).Edits, policy))
	made := must(s.WriteCopy(t.Context(), compaction, d.store, filepath.Join(d.dir, "copy.jsonl")))
	if !bytes.Contains(must(os.ReadFile(made.Path)), []byte(secretWord)) {
		t.Fatal("the marker does not quote the output, so this tests nothing")
	}
	d.add(made.Path)
	must(Output(t.Context(), d.store, secretRef))
	must(Output(t.Context(), d.store, marker.Ref(content.Output{Text: []byte(c.Steps[2].Calls[0].Output)}.Hash())))
	d.hook(made.Path)
	d.hook(path)
	if d.holds(secretWord) || d.holds("wholeText") || !d.holds("otherText") {
		t.Errorf("secret %v, side file %v, other side file %v", d.holds(secretWord), d.holds("wholeText"), d.holds("otherText"))
	}
	if original := must(d.store.Find(t.Context(), made.ID)); len(original.Erased) != 2 {
		t.Errorf("the copy's original lacks %q", original.Erased)
	}
}

func TestTheFormThatARequestHadLeadsToTheOneInTheFile(t *testing.T) {
	c := withSecret(1, 5)
	for name, sent := range map[string]string{
		"with a reminder": secretOutput + "\n\n<system-reminder>Be brief.</system-reminder>",
		"shortened":       "Total output lines: 61\n\n" + secretOutput[:200] + "…300 tokens truncated…",
	} {
		d := newDesk(t)
		d.hook(d.write("s.jsonl", formattest.All[1].Bytes(t, c)))
		request, output := transcript.FromBytes(fmt.Appendf(nil, "%q", sent)), content.Output{Text: []byte(sent)}
		original := transcript.Original{
			Hash: output.Hash(), Item: &transcript.Item{ID: c.Steps[1].Calls[0].ID, Span: request.Whole()},
			Marker: marker.WithRef(9, output.Hash()) + " | names: " + secretWord,
		}
		must(d.store.AddCut(t.Context(), archive.Cut{Conversation: archive.Conversation{Session: c.ID}}, request, []transcript.Original{original}))
		if erased := must(Output(t.Context(), d.store, marker.Ref(output.Hash()))); len(erased.Outputs) != 2 || d.holds(secretWord) {
			t.Errorf("%s: %d forms were erased", name, len(erased.Outputs))
		}
	}
}

func TestAForgottenSessionStaysOutAndSoDoItsResultsInAFork(t *testing.T) {
	d, claude := newDesk(t), formattest.All[0]
	c := withSecret(1, 5)
	path := d.write("s.jsonl", claude.Bytes(t, c))
	d.add(path)
	must(Session(t.Context(), d.store, archive.Session{ID: c.ID}))
	d.hook(path)
	if _, err := d.store.Find(t.Context(), c.ID); !errors.Is(err, archive.ErrErased) {
		t.Errorf("looking for the session gives %v", err)
	}
	fork := c
	fork.ID = sample.Work(2, 0).ID
	d.hook(d.write("fork.jsonl", claude.Bytes(t, fork)))
	if len(must(d.store.Snapshots(t.Context()))) != 1 || d.holds(secretWord) {
		t.Error("the fork is not archived, or has brought the output back")
	}
	d.hook(d.write("other.jsonl", claude.Bytes(t, withSecret(3, 5))))
	if !d.holds(secretWord) {
		t.Error("another session's own call has lost the same text")
	}
	d.add(path)
	d.hook(d.write("s.jsonl", claude.Bytes(t, withSecret(1, 9))))
	if got := len(must(d.store.Snapshots(t.Context()))); got != 4 {
		t.Errorf("after a person has added it, there are %d snapshots", got)
	}
}

func TestWhatIsNoOutputIsRefused(t *testing.T) {
	d := newDesk(t)
	path := d.write("s.jsonl", formattest.All[0].Bytes(t, sample.Work(1, 3)))
	s := must(d.store.Snapshot(t.Context(), d.add(path)))
	_, err := Output(t.Context(), d.store, archive.ValueRef(s.Doc.Hash, d.open(path).Items[0].Span))
	if err == nil || !strings.Contains(err.Error(), "only with its session") || len(must(d.store.Bars(t.Context()))) > 0 {
		t.Errorf("a prompt gives %v", err)
	}
}

// ownLine returns a line of a result that no other item has, and that JSON writes as it is.
func ownLine(texts [][]byte, n int) string {
	for line := range bytes.Lines(content.ReadRun(texts[n]).Text) {
		line = line[min(len(line), 10):]
		plain := string(bytes.TrimSpace(line[:max(bytes.IndexFunc(line, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\<>&/`, r) }), 0)]))
		others := slices.Delete(slices.Clone(texts), n, n+1)
		if len(plain) > 40 && !slices.ContainsFunc(others, func(text []byte) bool { return bytes.Contains(text, []byte(plain)) }) {
			return plain
		}
	}
	return ""
}

// Other records, such as an edit's diff, may share a line with an output. Those from its call to its result may not.
func TestNoCopyIsLeftInARealSession(t *testing.T) {
	paths, _ := filepath.Glob("../../../../shared/corpus/c*/*.jsonl")
	if len(paths) == 0 {
		t.Skip("there are no real sessions in ../shared/corpus")
	}
	tried := 0
	for _, path := range paths {
		s := desk{T: t, dir: t.TempDir()}.open(path)
		p := must(newPart("", s.Doc, s.Format))
		var texts [][]byte
		for i := range p.items {
			texts = append(texts, must(content.Read(p.doc, &p.items[i])).Text)
		}
		bars := archive.Bars{}
		lines := map[string]transcript.Item{}
		for n := 0; n < len(texts); n += 3 {
			if p.items[n].Kind != transcript.Result {
				continue
			}
			if line := ownLine(texts, n); line != "" {
				bars[archive.OutputBar(must(content.Read(p.doc, &p.items[n])).Bare())] = true
				lines[line] = p.items[n]
			}
		}
		must(blank([]*part{p}, bars))
		doc := p.doc.Patched(p.patches)
		left := must(doc.Bytes(doc.Whole()))
		for line, result := range lines {
			tried++
			_, records, _ := bytes.Cut(left, []byte(result.ID))
			end := max(bytes.LastIndex(records, []byte(result.ID)), 0)
			if bytes.Contains(records[:end+max(bytes.IndexByte(records[end:], '\n'), 0)], []byte(line)) {
				t.Errorf("%s: a copy of the result in line %d is left", filepath.Base(path), result.Line)
			}
		}
		if index := must(s.Format.Index(doc, transcript.Options{})); len(index.Items) != len(s.Items) || len(index.Findings) != len(s.Findings) {
			t.Errorf("%s reads differently afterwards", filepath.Base(path))
		}
	}
	t.Logf("%d outputs were erased", tried)
}

func TestAnotherRunOfTheSameOutputGoesAndARecordThatSharesALineStays(t *testing.T) {
	const shared = "Shell cwd was reset to /home/dev/shop/and/so/on"
	header := func(n int) string { return fmt.Sprintf("Chunk ID: %d\nWall time: 1 seconds\nOutput:\n", n) }
	d, c := newDesk(t), sample.Work(1, 6)
	printed := secretOutput + shared + "\n" + sample.Work(2, 6).Steps[1].Calls[0].Output
	c.Steps[1].Calls[0].Output = header(1) + printed
	c.Steps[2].Calls[0].Output = header(2) + printed
	c.Steps[3].Calls[0].Output = shared
	path := d.write("s.jsonl", formattest.All[1].Bytes(t, c))
	d.hook(path)
	file, results := must(d.store.Snapshots(t.Context()))[0].Doc.Hash, map[string]string{}
	for _, item := range d.open(path).Items {
		results[item.ID] = archive.ValueRef(file, item.Span)
	}
	erased, other := results[c.Steps[1].Calls[0].ID], results[c.Steps[3].Calls[0].ID]
	must(Output(t.Context(), d.store, erased))
	left := d.read(must(d.store.Snapshots(t.Context()))[0].Doc)
	if d.holds(secretWord) || bytes.Count(left, []byte(shared)) != 2 {
		t.Errorf("the secret is left: %v; the shared line is left %d times", d.holds(secretWord), bytes.Count(left, []byte(shared)))
	}
	if _, err := d.store.Resolve(t.Context(), erased); !errors.Is(err, archive.ErrErased) || string(must(d.store.Resolve(t.Context(), other)).Text) != shared {
		t.Errorf("the ref from an earlier search gives %v", err)
	}
}
