package archive

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// A proxy starts with every session, so it can't read every cut. It asks for those of the histories that it serves, and
// follows the news of what other proxies add.

// cutLookupSchema is part of the migration to format 2. A cut without a position is found by the call ids in it, and one
// that holds only thinking by its opening. Triggers keep those keys, since a proxy of the release before may still be writing.
const cutLookupSchema = `
ALTER TABLE cuts ADD COLUMN position BLOB;
CREATE INDEX cuts_by_position ON cuts (position);
CREATE TABLE cut_keys (
	key TEXT NOT NULL,
	cut INTEGER NOT NULL,
	PRIMARY KEY (key, cut)
) WITHOUT ROWID;
CREATE VIEW keys_in_cuts (key, cut) AS
	WITH unplaced (id, json) AS (
		SELECT id, iif(json_valid(CAST(record AS TEXT)), CAST(record AS TEXT), '{}') FROM cuts WHERE position IS NULL)
	SELECT value ->> 'call', unplaced.id FROM unplaced, json_each(unplaced.json, '$.results')
	UNION ALL SELECT value ->> 'call', unplaced.id FROM unplaced, json_each(unplaced.json, '$.restored')
	UNION ALL SELECT coalesce(json ->> 'opening', hex(zeroblob(32))), id FROM unplaced WHERE json_array_length(json, '$.results') = 0;
INSERT OR IGNORE INTO cut_keys SELECT key, cut FROM keys_in_cuts;
CREATE TRIGGER cut_added AFTER INSERT ON cuts WHEN NEW.position IS NULL BEGIN
	INSERT OR IGNORE INTO cut_keys SELECT key, cut FROM keys_in_cuts WHERE cut = NEW.id;
END;
CREATE INDEX cut_keys_by_cut ON cut_keys (cut);
CREATE TRIGGER cut_removed AFTER DELETE ON cuts BEGIN
	DELETE FROM cut_keys WHERE cut = OLD.id;
END;
`

// CutRef names one stored record. An ID alone does not, once an archive has been replaced by another.
type CutRef struct {
	ID   int64
	Hash Hash
}

// News says how the archive's cuts have changed since the news before it.
type News struct {
	// Newest is the last cut that was added, or zero if there is none.
	Newest CutRef
	// Positions are the stems of those of the cuts that were added.
	Positions []transcript.Position
	// Afresh is set if Positions may not tell everything, so that whatever was asked before must be asked again.
	Afresh bool
	// HasUnplaced is set if any cut has no position.
	HasUnplaced bool

	// from is the open archive that gave it. One that is opened afresh may have been repaired or replaced.
	from *Archive
}

// CutsSince gives the news since the last, which is zero at first.
func (a *Archive) CutsSince(ctx context.Context, last News) (News, error) {
	if a.format < formatWithPositions {
		return a.newsAfresh(ctx, last, `1`)
	}
	const hasUnplaced = `EXISTS (SELECT 1 FROM cut_keys)`
	if last.from != a {
		return a.newsAfresh(ctx, last, hasUnplaced)
	}
	type row struct {
		CutRef
		position []byte
	}
	scan := func(rows *sql.Rows, r *row) error { return rows.Scan(&r.ID, &r.Hash, &r.position) }
	// The position lies behind the record, which is long, so it is read only where it is news.
	rows, err := collect(ctx, a, scan, `SELECT id, hash, iif(id > ?1, position, NULL) FROM cuts WHERE id >= ?1 ORDER BY id`, last.Newest.ID)
	if err != nil {
		return News{}, err
	}
	if last.Newest.ID > 0 {
		if len(rows) == 0 || rows[0].CutRef != last.Newest {
			return a.newsAfresh(ctx, News{}, hasUnplaced)
		}
		rows = rows[1:]
	}
	news := News{Newest: last.Newest, HasUnplaced: last.HasUnplaced, from: a}
	for _, r := range rows {
		if len(r.position) != len(transcript.Position{}) {
			return a.newsAfresh(ctx, News{}, hasUnplaced)
		}
		news.Newest = r.CutRef
		news.Positions = append(news.Positions, transcript.Position(r.position))
	}
	return news, nil
}

// newsAfresh gives news that lists no cuts. hasUnplaced is the expression for its HasUnplaced.
func (a *Archive) newsAfresh(ctx context.Context, last News, hasUnplaced string) (News, error) {
	scan := func(rows *sql.Rows, n *News) error { return rows.Scan(&n.Newest.ID, &n.Newest.Hash, &n.HasUnplaced) }
	rows, err := collect(ctx, a, scan, `SELECT id, hash, `+hasUnplaced+` FROM cuts ORDER BY id DESC LIMIT 1`)
	var news News
	if len(rows) > 0 {
		news = rows[0]
	}
	news.Afresh = last.from != a || news.Newest != last.Newest
	news.from = a
	return news, err
}

// CutQuery asks for the cuts that were made at positions with some stems, and for those without a position that have some keys.
type CutQuery struct {
	Positions []transcript.Position
	// Keys are call ids, or the hash of a first prompt in hexadecimal.
	Keys []string
}

// FindCuts answers a query, oldest cut first. It may give more cuts than were asked for.
// With a [DamagedCutError] it still gives those that are intact.
func (a *Archive) FindCuts(ctx context.Context, query CutQuery) ([]Cut, error) {
	if a.format < formatWithPositions { // an archive that could not be migrated
		if len(query.Keys) == 0 {
			return nil, nil
		}
		return a.CutsAfter(ctx, 0)
	}
	positions := make([]any, len(query.Positions))
	for i := range query.Positions {
		positions[i] = query.Positions[i][:]
	}
	keys := make([]any, len(query.Keys))
	for i, key := range query.Keys {
		keys[i] = key
	}
	placed, err := a.numbersFor(ctx, `SELECT id FROM cuts WHERE position IN `, positions)
	if err != nil {
		return nil, err
	}
	unplaced, err := a.numbersFor(ctx, `SELECT DISTINCT cut FROM cut_keys WHERE key IN `, keys)
	if err != nil {
		return nil, err
	}
	ids := slices.Concat(placed, unplaced)
	slices.Sort(ids)
	return a.CutsByID(ctx, slices.Compact(ids))
}

// numbersFor runs a query that ends in a list of values, as often as it takes for any number of them.
func (a *Archive) numbersFor(ctx context.Context, query string, values []any) ([]int64, error) {
	const perStatement = 128
	var all []int64
	for batch := range slices.Chunk(values, perStatement) {
		numbers, err := collect(ctx, a, scanOne[int64], query+`(`+placeholders(len(batch))+`)`, batch...)
		if err != nil {
			return nil, err
		}
		all = append(all, numbers...)
	}
	return all, nil
}

// LostCuts returns those of the cuts whose record, or whose file of originals, the archive no longer has.
// If thorough is set, it also looks for each of their chunks and outputs, of which a repair may have saved only some.
func (a *Archive) LostCuts(ctx context.Context, cuts []*Cut, thorough bool) ([]CutRef, error) {
	const perStatement = 64
	var lost []CutRef
	for batch := range slices.Chunk(cuts, perStatement) {
		var args []any
		for _, cut := range batch {
			args = append(args, cut.ID, cut.Stored[:], cut.File.Hash[:])
		}
		scan := func(rows *sql.Rows, ref *CutRef) error { return rows.Scan(&ref.ID, &ref.Hash) }
		refs, err := collect(ctx, a, scan, `SELECT column1, column2 FROM (VALUES (?, ?, ?)`+strings.Repeat(`, (?, ?, ?)`, len(batch)-1)+`)
			WHERE NOT EXISTS (SELECT 1 FROM cuts WHERE id = column1 AND hash = column2)
			OR NOT EXISTS (SELECT 1 FROM files WHERE hash = column3)`, args...)
		if err != nil {
			return nil, err
		}
		lost = append(lost, refs...)
	}
	for _, cut := range cuts {
		if !thorough || slices.Contains(lost, cut.Ref()) {
			continue
		}
		whole, err := a.hasOriginals(ctx, cut)
		if err != nil {
			return nil, err
		}
		if !whole {
			lost = append(lost, cut.Ref())
		}
	}
	return lost, nil
}

// hasOriginals reports whether the rows are there that a cut's markers lead to. It does not read their bytes.
func (a *Archive) hasOriginals(ctx context.Context, cut *Cut) (bool, error) {
	chunks, err := a.chunksOf(ctx, cut.File.Hash)
	if err != nil {
		return false, err
	}
	var chunkHashes, outputHashes []Hash
	for _, c := range chunks {
		chunkHashes = append(chunkHashes, c.hash)
	}
	for _, r := range cut.Results {
		if !r.Erased {
			outputHashes = append(outputHashes, r.Hash)
		}
	}
	hasChunks, err := a.hasAll(ctx, `chunks`, chunkHashes)
	if err != nil || !hasChunks {
		return false, err
	}
	return a.hasAll(ctx, `outputs`, outputHashes)
}

// hasAll reports whether a table has a row for each of these hashes.
func (a *Archive) hasAll(ctx context.Context, table string, hashes []Hash) (bool, error) {
	slices.SortFunc(hashes, Hash.compare)
	var values []any
	for _, hash := range slices.Compact(hashes) {
		values = append(values, hash[:])
	}
	counts, err := a.numbersFor(ctx, `SELECT count(DISTINCT hash) FROM `+table+` WHERE hash IN `, values)
	var found int64
	for _, count := range counts {
		found += count
	}
	return found == int64(len(values)), err
}
