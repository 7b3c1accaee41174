package devinstore

import (
	"bytes"
	"database/sql"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/sample"
)

// store is a store that Devin has open.
type store struct {
	*testing.T
	path string
	db   *sql.DB
}

func newStore(t *testing.T, sessions ...sample.Conversation) *store {
	s := &store{T: t, path: filepath.Join(t.TempDir(), "my 100% #1.db")}
	var err error
	s.db, err = sql.Open("sqlite", "file:"+url.PathEscape(s.path)+"?_pragma=journal_mode(wal)&_pragma=synchronous(off)")
	s.check(err)
	s.db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = s.db.Close() })
	for _, c := range sessions {
		s.check(sample.SaveDevin(s.db, c))
	}
	return s
}

func (s *store) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *store) exec(query string) {
	s.Helper()
	_, err := s.db.Exec(query)
	s.check(err)
}

func (s *store) rows(id string) string {
	s.Helper()
	var rows strings.Builder
	s.check(Reader{}.Rows(&rows, s.path, id))
	return rows.String()
}

var work = sample.Work(1, 40)

func TestSessionsAreListedWithoutReadingAMessage(t *testing.T) {
	s := newStore(t, work, sample.Work(2, 1))
	s.exec(`UPDATE sessions SET hidden = id LIKE '%2', title = 'Refunds', last_activity_at = 1700000000;
		DROP TABLE message_nodes;
		CREATE VIEW message_nodes AS SELECT 1 session_id, 1 node_id, 1 parent_node_id, 1 chat_message WHERE json('fails when read')`)
	got, err := Reader{}.Sessions(s.path)
	if err != nil || len(got) != 1 || got[0].ID != work.ID || got[0].Dir != work.Dir || got[0].Title != "Refunds" || got[0].Updated.Unix() != 1700000000 {
		t.Error(got, err)
	}
	if err := (Reader{}).Rows(io.Discard, s.path, work.ID); err == nil {
		t.Error("the messages could be read, so the test shows nothing")
	}
}

// during is a writer that does something before its first write.
type during struct {
	bytes.Buffer
	do func()
}

func (d *during) Write(p []byte) (int, error) {
	if d.Len() == 0 {
		d.do()
	}
	return d.Buffer.Write(p)
}

func TestASaveInTheMiddleOfAReadIsNeitherSeenNorBlocked(t *testing.T) {
	s := newStore(t, work)
	// So long a title is written out between the query for the session and that for its nodes.
	s.exec(`UPDATE sessions SET title = hex(zeroblob(100000))`)
	before := s.rows(work.ID)
	out := &during{do: func() { s.check(sample.SaveDevin(s.db, sample.Work(1, 3))) }}
	s.check(Reader{}.Rows(out, s.path, work.ID))
	if out.String() != before || s.rows(work.ID) == before {
		t.Error("the rows are not those of one save")
	}
}

func TestAnUnfinishedSaveIsNotSeen(t *testing.T) {
	s := newStore(t, work)
	before := s.rows(work.ID)
	s.exec(`BEGIN IMMEDIATE; DELETE FROM message_nodes`)
	if s.rows(work.ID) != before {
		t.Error("the rows changed")
	}
}

// A connection that could write would fold the log that a killed Devin left into the store.
func TestNeitherTheStoreNorItsLogIsWritten(t *testing.T) {
	s := newStore(t, work)
	left, files := &store{T: t, path: filepath.Join(t.TempDir(), "sessions.db")}, map[string][]byte{}
	for _, suffix := range []string{"", "-wal"} {
		data, err := os.ReadFile(s.path + suffix)
		s.check(err)
		files[left.path+suffix] = data
		s.check(os.WriteFile(left.path+suffix, data, 0o600))
	}
	if left.rows(work.ID) != s.rows(work.ID) {
		t.Error("the log was not read")
	}
	for path, want := range files {
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s changed: %v", path, err)
		}
	}
}

func TestASaveThatChangesNothingGivesTheSameRows(t *testing.T) {
	s := newStore(t, work, sample.Work(2, 3))
	before := s.rows(work.ID)
	s.check(sample.SaveDevin(s.db, work))
	if s.rows(work.ID) != before || strings.Contains(before, "call_2_") {
		t.Error("the rows differ, or hold another session's")
	}
}

func TestColumnsVaryByVersion(t *testing.T) {
	s := newStore(t)
	s.exec(`CREATE TABLE sessions (novelty BLOB, id TEXT, created_at DATETIME);
		CREATE TABLE message_nodes (session_id, node_id, parent_node_id, chat_message);
		INSERT INTO sessions VALUES (x'00', 'it''s', '2026-03-02 09:00:00');
		INSERT INTO message_nodes VALUES ('it''s', 1, 0, ''), ('it''s', 0, NULL, CAST('{}' AS BLOB))`)
	const node = `{"devin_table":"message_nodes","session_id":"it's","node_id":%d,"parent_node_id":%s,"chat_message":%s}` + "\n"
	want := `{"devin_table":"sessions","id":"it's","created_at":"2026-03-02 09:00:00"}` + "\n" + fmt.Sprintf(node+node, 0, "null", "{}", 1, "0", `""`)
	if got := s.rows("it's"); got != want {
		t.Errorf("rows:\n%s", got)
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	for want, damage := range map[string]func(*store){
		"no table message_nodes":                 func(s *store) { s.exec(`DROP TABLE message_nodes`) },
		"no column message_nodes.parent_node_id": func(s *store) { s.exec(`ALTER TABLE message_nodes DROP COLUMN parent_node_id`) },
		"no session with this id":                func(s *store) { s.exec(`DELETE FROM sessions`) },
		"locked":                                 func(s *store) { s.exec(`PRAGMA locking_mode = EXCLUSIVE; UPDATE sessions SET title = 'x'`) },
		"not a SQLite database": func(s *store) {
			s.path += "2"
			s.check(os.WriteFile(s.path, bytes.Repeat([]byte("text"), 500), 0o600))
		},
		"can't open": func(s *store) { s.path += "2" },
	} {
		s := newStore(t, sample.Work(1, 1))
		damage(s)
		if err := (Reader{}).Rows(io.Discard, s.path, work.ID); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}
