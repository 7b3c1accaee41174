package archive

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

type stampRow struct {
	snapshot string
	stamp    Hash
}

var allStamps = listing[stampRow]{
	query: `SELECT snapshot, stamp FROM stamps`,
	scan:  func(rows *sql.Rows, r *stampRow) error { return rows.Scan(&r.snapshot, &r.stamp) },
	key:   `snapshot`,
	keyOf: func(r *stampRow) []any { return []any{r.snapshot} },
}

// Stamped returns the snapshots that were kept with a stamp. A session that still has that stamp need not be read again.
// The caller holds the archive for as long as it relies on them.
func (a *Archive) Stamped(ctx context.Context) (map[transcript.Stamp]Snapshot, error) {
	rows, err := allStamps.collect(ctx, a)
	if err != nil {
		return nil, err
	}
	stamps := map[string]Hash{}
	for _, row := range rows {
		stamps[row.snapshot] = row.stamp
	}
	snapshots, err := a.Snapshots(ctx)
	if err != nil && !errors.Is(err, ErrDamaged) { // the session of a damaged record is read again, which mends it
		return nil, err
	}
	stamped := map[transcript.Stamp]Snapshot{}
	for _, s := range snapshots {
		if stamp := stamps[s.ID]; stamp != (Hash{}) {
			stamped[transcript.Stamp(stamp)] = s
		}
	}
	return stamped, nil
}

// Renew counts snapshots as archived again, one after another, as Keep would for their unchanged sessions. It sets their Added.
func (a *Archive) Renew(ctx context.Context, snapshots []*Snapshot) error {
	if len(snapshots) == 0 {
		return nil
	}
	renew := func(tx *sql.Tx, s *Snapshot) error {
		s.Added = time.UnixMilli(time.Now().UnixMilli())
		// The new rowid orders the snapshots of one millisecond, and makes a sweep that is under way spare this one.
		_, err := tx.Exec(`UPDATE snapshots SET added = ?, rowid = (SELECT max(rowid) + 1 FROM snapshots) WHERE id = ?`, s.Added.UnixMilli(), s.ID)
		return err
	}
	return a.inBatches(ctx, a.transact, each(snapshots, renew))
}

func insertStamp(tx *sql.Tx, snapshot string, stamp transcript.Stamp) error {
	if stamp == (transcript.Stamp{}) {
		return nil
	}
	_, err := tx.Exec(`INSERT OR REPLACE INTO stamps (snapshot, stamp) VALUES (?, ?)`, snapshot, stamp[:])
	return err
}
