package archive

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/gobstopper/gobstopper/internal/protocol"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Conversation names a live session. Dir is its project's directory, if that is known.
type Conversation struct {
	Client  string `json:"client"`
	Session string `json:"session"`
	Dir     string `json:"dir,omitzero"`
}

// Cut is one cut that the proxy made. Its JSON is what is stored.
type Cut struct {
	// ID grows with every cut and is never used again.
	ID int64 `json:"-"`
	// Stored is the hash of the record.
	Stored Hash `json:"-"`
	// Name is the hash of the cut's first record. It is stored only in a record that was made after that one was lost.
	Name Hash `json:"name,omitzero"`
	// Position is that of the request that the cut was made on. It applies to the histories that go on from there.
	// A cut from format 1 has none.
	Position transcript.Position `json:"position,omitzero"`
	// Model is the one that the request was for.
	Model        string       `json:"model,omitzero"`
	Conversation Conversation `json:"conversation"`
	At           time.Time    `json:"at"`
	// Reason says in words why the cut was made.
	Reason string `json:"reason"`
	// Withheld holds the proxy's own keys for the thinking blocks that the cut invalidated.
	Withheld [][]byte `json:"withheld,omitzero"`
	// Opening is the hash of the history's first prompt. It tells histories apart where call ids are mere counters.
	Opening Hash `json:"opening,omitzero"`
	// Seal is the proxy's own hash of the request that the cut was made on. Thinking that answers that request is valid.
	Seal Hash `json:"seal,omitzero"`
	// Restored lists the "file unchanged" results that were given the text that they point at.
	Restored []Restoration `json:"restored,omitzero"`
	// Refused says that the model refused the request with new edits, and accepted it without. TakesBack names their cuts.
	Refused   bool   `json:"refused,omitzero"`
	TakesBack []Hash `json:"takes_back,omitzero"`
	// Results is empty if the record is only for the fields above.
	Results []CutResult `json:"results"`
	// File holds the outputs' JSON values, each followed by a line feed.
	File File `json:"file"`
}

// Ref names the cut's record.
func (c *Cut) Ref() CutRef { return CutRef{ID: c.ID, Hash: c.Stored} }

// CutResult is an output that a cut elided. A later request finds it by Call, Repeat and Hash, whatever its session's id is by then.
type CutResult struct {
	Call string `json:"call"`
	// Repeat is how many earlier results of the history have the same call id.
	Repeat int    `json:"repeat,omitzero"`
	Tool   string `json:"tool,omitzero"`
	// Subject is the command or the file of the call, with what looks like a secret masked.
	Subject string `json:"subject,omitzero"`
	Hash    Hash   `json:"hash"`
	// Bare is the proxy's own hash of the output without its reminders, which a client may add or drop.
	Bare uint64 `json:"bare,omitzero,string"`
	// Marker is the exact text that replaced the output.
	Marker string `json:"marker"`
	// Length is the size of the output's value in the cut's file.
	Length int64 `json:"length"`
	// Erased is set if that value has been overwritten, the subject is gone, and the marker has lost its outline.
	Erased bool `json:"erased,omitzero"`
}

// ResultOf describes an original as a cut's record does.
func ResultOf(o transcript.Original) CutResult {
	return CutResult{
		Call: o.Item.ID, Repeat: o.Item.Repeat(), Tool: o.Item.Tool, Subject: o.Subject,
		Hash: o.Hash, Bare: o.Bare, Marker: o.Marker, Length: o.Item.Span.Len,
	}
}

// Restoration says that the result of Call is sent as the output that has this Hash.
type Restoration struct {
	Call   string `json:"call"`
	Repeat int    `json:"repeat,omitzero"`
	Hash   Hash   `json:"hash"`
}

// AddCut stores a cut with its originals, whose spans are in doc, in one transaction, and counts as a
// use of the conversation. It fills in the cut's ID, Stored, Name, Results and File, and At if that is zero.
// It fails with [ErrErased] if the session or any of the outputs is barred.
func (a *Archive) AddCut(ctx context.Context, cut Cut, doc transcript.Doc, originals []transcript.Original) (Cut, error) {
	if cut.At.IsZero() {
		cut.At = time.Now()
	}
	cut.At = cut.At.UTC()
	cut.Results = nil
	var values []transcript.Doc
	for _, o := range originals {
		cut.Results = append(cut.Results, ResultOf(o))
		values = append(values, doc.Slice(o.Item.Span), transcript.FromBytes([]byte("\n")))
	}
	w := &writer{archive: a}
	list, err := w.add(ctx, transcript.Join(values...), nil)
	if err != nil {
		return Cut{}, err
	}
	cut.File = list.file()
	protocol.Step("archive.AddCut")
	err = a.write(ctx, func(tx *sql.Tx) error {
		barred, err := a.within(tx).isBarred(ctx, cut.bars())
		if err != nil {
			return err
		}
		if barred {
			return fmt.Errorf("what is to be stored was %w", ErrErased)
		}
		if err := w.flush(tx); err != nil {
			return err
		}
		return insertCut(tx, &cut, list)
	})
	return cut, err
}

// bars are those that would keep a cut out of the archive.
func (c *Cut) bars() []Bar {
	bars := sessionBars(c.Conversation.Session, "")
	for _, r := range c.Results {
		bars = append(bars, outputBars(r.Call, r.Hash, r.Bare)...)
	}
	return bars
}

func insertCut(tx *sql.Tx, cut *Cut, list chunkList) error {
	file, err := insertFile(tx, list)
	if err != nil {
		return err
	}
	places := make([]outputSpan, len(cut.Results))
	for i, span := range cut.Spans() {
		places[i] = outputSpan{cut.Results[i].Hash, span}
	}
	if err := insertOutputs(tx, file, cut.File, places); err != nil {
		return err
	}
	if err := insertCutRecord(tx, cut); err != nil {
		return err
	}
	return recordUse(tx, cut.Conversation, cut.At, []int64{cut.ID})
}

func insertCutRecord(tx *sql.Tx, cut *Cut) error {
	record, hash, err := encodeRecord(cut)
	if err != nil {
		return err
	}
	var position []byte
	if cut.Position != (transcript.Position{}) {
		stem := cut.Position.Stem()
		position = stem[:]
	}
	row := tx.QueryRow(`INSERT INTO cuts (hash, record, position) VALUES (?, ?, ?) RETURNING id`, hash[:], record, position)
	if err := row.Scan(&cut.ID); err != nil {
		return err
	}
	cut.Stored = hash
	cut.Name = cmp.Or(cut.Name, hash)
	return nil
}

// Spans says where each result's value lies in the cut's file.
func (c *Cut) Spans() []transcript.Span {
	spans := make([]transcript.Span, len(c.Results))
	var off int64
	for i, r := range c.Results {
		spans[i] = transcript.Span{Off: off, Len: r.Length}
		off += r.Length + 1
	}
	return spans
}

type cutRow struct {
	id     int64
	hash   Hash
	record []byte
}

func (r cutRow) decode() (Cut, error) {
	cut := Cut{ID: r.id, Stored: r.hash, Name: r.hash}
	if sha256.Sum256(r.record) == r.hash {
		if err := json.Unmarshal(r.record, &cut); err == nil {
			return cut, nil
		}
	}
	return cut, DamagedCutError(r.id)
}

// DamagedCutError is the ID of a cut whose record fails its hash. It is an [ErrDamaged] that leaves all other cuts usable.
type DamagedCutError int64

func (id DamagedCutError) Error() string { return id.Unwrap().Error() }

// Unwrap gives the damage in words.
func (id DamagedCutError) Unwrap() error {
	return damaged("the record of cut %d does not match its hash", int64(id))
}

// CutsAfter lists the cuts, of every conversation, whose ID is above id, oldest first. Zero gives them all.
// With an error that is [ErrDamaged] it still gives those that are intact.
func (a *Archive) CutsAfter(ctx context.Context, id int64) ([]Cut, error) {
	rows, err := allCuts.collectAfter(ctx, a, []any{id})
	return decodeAll(rows, cutRow.decode, err)
}

// recordUse notes that a conversation was used at this time, and relies on these cuts.
func recordUse(tx *sql.Tx, c Conversation, at time.Time, cuts []int64) error {
	_, err := tx.Exec(`INSERT INTO conversations (client, session, dir, used) VALUES (?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET used = max(used, excluded.used), dir = iif(excluded.dir = '', dir, excluded.dir)`,
		c.Client, c.Session, c.Dir, at.UnixMilli())
	if err != nil {
		return err
	}
	for _, cut := range cuts {
		if _, err := tx.Exec(`INSERT OR IGNORE INTO uses (client, session, cut) VALUES (?, ?, ?)`, c.Client, c.Session, cut); err != nil {
			return err
		}
	}
	return nil
}

// ChangeState replaces a small value of the proxy's own for a conversation. No other writer comes between the value that
// change is given, which is nil if it is missing or damaged, and the one that it returns.
// It also records that the conversation was used and relies on these cuts, which may be those of the session that it was
// forked from. Prune keeps a cut while any such conversation lives. Of a session that is barred it stores nothing.
func (a *Archive) ChangeState(ctx context.Context, c Conversation, at time.Time, change func(stored []byte) ([]byte, error), cuts ...int64) error {
	protocol.Step("archive.ChangeState")
	return a.write(ctx, func(tx *sql.Tx) error {
		barred, err := a.within(tx).isBarred(ctx, sessionBars(c.Session, ""))
		if err != nil || barred {
			return err
		}
		stored, err := a.within(tx).State(ctx, c)
		if err != nil && !errors.Is(err, ErrDamaged) {
			return err
		}
		state, err := change(stored)
		if err != nil {
			return err
		}
		if err := recordUse(tx, c, at, cuts); err != nil {
			return err
		}
		_, err = tx.Exec(`UPDATE conversations SET state = ? WHERE client = ? AND session = ?`, withHash(state), c.Client, c.Session)
		return err
	})
}

// State returns what ChangeState last stored for the conversation, or nil.
func (a *Archive) State(ctx context.Context, c Conversation) ([]byte, error) {
	rows, err := collect(ctx, a, scanOne[[]byte], `SELECT state FROM conversations WHERE client = ? AND session = ? AND state IS NOT NULL`, c.Client, c.Session)
	if len(rows) == 0 {
		return nil, err
	}
	return checkState(c, rows[0])
}

func checkState(c Conversation, stored []byte) ([]byte, error) {
	state, intact := withoutHash(stored)
	if !intact {
		return nil, damaged("the state of conversation %q does not match its hash", c.Session)
	}
	return state, nil
}

// StoredState is a conversation with what ChangeState last stored for it.
type StoredState struct {
	Conversation
	State []byte
}

// States lists the conversations that have a state. With an error that is [ErrDamaged] it still gives those that are intact.
func (a *Archive) States(ctx context.Context) ([]StoredState, error) {
	scan := func(rows *sql.Rows, s *StoredState) error { return rows.Scan(&s.Client, &s.Session, &s.Dir, &s.State) }
	rows, err := collect(ctx, a, scan, `SELECT client, session, dir, state FROM conversations WHERE state IS NOT NULL`)
	decode := func(s StoredState) (StoredState, error) {
		state, err := checkState(s.Conversation, s.State)
		return StoredState{Conversation: s.Conversation, State: state}, err
	}
	return decodeAll(rows, decode, err)
}
