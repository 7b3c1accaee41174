package archive

import (
	"context"
	"database/sql"
)

// Overview is what a list of saved sessions needs of the archive, read at once.
type Overview struct {
	// Cuts is how many cuts there are, and RemovedCuts a number that changes whenever one is removed.
	Cuts, RemovedCuts int64
	// UsedCuts gives, by session id, the IDs of the cuts that a proxy has applied to its requests, in order.
	UsedCuts map[string][]int64
	// Sources gives, by a copy's id, that of the session which it was made from, or "" if that snapshot is gone.
	Sources map[string]string
}

// Overview reads no record, so it is quick on a large archive.
func (a *Archive) Overview(ctx context.Context) (*Overview, error) {
	o := &Overview{UsedCuts: map[string][]int64{}, Sources: map[string]string{}}
	err := a.queryRow(ctx, `SELECT count(*), coalesce(max(id), 0) - count(*) FROM cuts`, &o.Cuts, &o.RemovedCuts)
	if err != nil {
		return nil, err
	}
	uses, err := collect(ctx, a, allUses.scan, allUses.query+` ORDER BY cut`)
	if err != nil {
		return nil, err
	}
	for _, u := range uses {
		o.UsedCuts[u.session] = append(o.UsedCuts[u.session], u.cut)
	}
	type copied struct{ id, source string }
	scan := func(rows *sql.Rows, c *copied) error { return rows.Scan(&c.id, &c.source) }
	copies, err := collect(ctx, a, scan, `SELECT copies.id, coalesce(session, '') FROM copies LEFT JOIN snapshots ON snapshots.id = snapshot`)
	if err != nil {
		return nil, err
	}
	for _, c := range copies {
		o.Sources[c.id] = c.source
	}
	return o, nil
}

// CutsByID returns those of the cuts that are still there. With a [DamagedCutError] it still gives those that are intact.
func (a *Archive) CutsByID(ctx context.Context, ids []int64) ([]Cut, error) {
	var rows []cutRow
	for _, id := range ids {
		row, err := collect(ctx, a, allCuts.scan, allCuts.query+` WHERE id = ?`, id)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row...)
	}
	return decodeAll(rows, cutRow.decode, nil)
}
