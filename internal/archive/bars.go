package archive

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"slices"
	"strconv"
	"strings"

	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// A client keeps its own copy of whatever was erased here, and a proxy or a hook would store that again. So erasing
// leaves bars, which those two obey. A person who archives a session that holds the thing lifts its bars.

// Bar is a hash that stands for something that was erased.
type Bar = Hash

func newBar(kind string, parts ...string) Bar {
	return sha256.Sum256([]byte(kind + "\x00" + strings.Join(parts, "\x00") + "\x00"))
}

// SessionBar bars a session.
func SessionBar(s Session) Bar { return newBar("session", s.ID, s.Path) }

// OutputBar bars an output, in any session, by its [content.Output.Bare].
func OutputBar(bare uint64) Bar { return newBar("output", strconv.FormatUint(bare, 10)) }

// MarkerBar bars the outline in a marker, which quotes the output that has this ref.
func MarkerBar(ref string) Bar { return newBar("marker", ref) }

// resultBar bars the result of one call, which a fork of its session has too. The same text from another call is not barred.
func resultBar(call string, output Hash) Bar { return newBar("result", call, output.String()) }

func sessionBars(id, path string) []Bar {
	return []Bar{SessionBar(Session{ID: id}), SessionBar(Session{ID: id, Path: path})}
}

func outputBars(call string, hash Hash, bare uint64) []Bar {
	return []Bar{OutputBar(bare), resultBar(call, hash)}
}

// barsOn is outputBars for a caller that has the output, and so can tell it in another run's header.
func barsOn(call string, output content.Output) []Bar {
	return append(outputBars(call, output.Hash(), output.Bare()), OutputBar(output.Inner().Bare()))
}

// Bars is a set of bars.
type Bars map[Bar]bool

func (b Bars) hasAny(bars []Bar) bool {
	return slices.ContainsFunc(bars, func(bar Bar) bool { return b[bar] })
}

// HasSession reports whether the session with this id and path was erased. A live one has no path.
func (b Bars) HasSession(id, path string) bool { return b.hasAny(sessionBars(id, path)) }

// HasOutput reports whether the output of a call was erased.
func (b Bars) HasOutput(call string, output content.Output) bool {
	return len(b) > 0 && b.hasAny(barsOn(call, output))
}

var allBars = listing[Bar]{query: `SELECT bar FROM bars`, scan: scanOne[Bar], key: `bar`, keyOf: func(b *Bar) []any { return []any{b[:]} }}

// Bars returns all of the archive's bars. Most archives have none.
func (a *Archive) Bars(ctx context.Context) (Bars, error) {
	if a.format < formatWithBars {
		return nil, nil
	}
	rows, err := allBars.collect(ctx, a)
	bars := make(Bars, len(rows))
	for _, bar := range rows {
		bars[bar] = true
	}
	return bars, err
}

// isBarred reports whether the archive has any of these bars.
func (a *Archive) isBarred(ctx context.Context, bars []Bar) (bool, error) {
	values := make([]any, len(bars))
	for i := range bars {
		values[i] = bars[i][:]
	}
	found, err := a.numbersFor(ctx, `SELECT 1 FROM bars WHERE bar IN `, values)
	return len(found) > 0, err
}

func insertBar(tx *sql.Tx, bar Bar) error {
	_, err := tx.Exec(`INSERT OR IGNORE INTO bars (bar) VALUES (?)`, bar[:])
	return err
}

func deleteBar(tx *sql.Tx, bar Bar) error {
	_, err := tx.Exec(`DELETE FROM bars WHERE bar = ?`, bar[:])
	return err
}

// liftedBy returns the bars that storing a snapshot lifts.
func (a *Archive) liftedBy(ctx context.Context, in transcript.Snapshot, s *Snapshot) ([]Bar, error) {
	if in.Unasked {
		return nil, nil
	}
	bars, err := a.Bars(ctx)
	if err != nil || len(bars) == 0 {
		return nil, err
	}
	lifted := sessionBars(s.Session, s.Path)
	for _, item := range in.Results {
		output, err := content.Read(in.Doc, item)
		if err != nil {
			return nil, err
		}
		hash := Hash(output.Hash())
		lifted = append(lifted, MarkerBar(hash.String()))
		lifted = append(lifted, barsOn(item.ID, output)...)
	}
	return slices.DeleteFunc(lifted, func(bar Bar) bool { return !bars[bar] }), nil
}
