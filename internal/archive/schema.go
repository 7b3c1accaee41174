package archive

import (
	"context"
	"database/sql"
	"fmt"
)

// applicationID marks the database as ours. It spells "gobs".
const applicationID = 0x676f6273

const pageSize = 8192

// migrations[n] takes an archive from version n to version n+1. A released step never changes.
var migrations = []string{`
CREATE TABLE chunks (
	hash BLOB NOT NULL UNIQUE,
	data BLOB NOT NULL
);
CREATE TABLE files (
	id     INTEGER PRIMARY KEY,
	hash   BLOB NOT NULL UNIQUE,
	chunks BLOB NOT NULL
);
CREATE TABLE outputs (
	hash   BLOB NOT NULL,
	file   INTEGER NOT NULL,
	start  INTEGER NOT NULL,
	length INTEGER NOT NULL,
	PRIMARY KEY (hash, file)
) WITHOUT ROWID;
CREATE TABLE snapshots (
	id      TEXT NOT NULL UNIQUE,
	session TEXT NOT NULL,
	path    TEXT NOT NULL,
	added   INTEGER NOT NULL,
	record  BLOB NOT NULL
);
CREATE TABLE copies (
	id       TEXT NOT NULL,
	path     TEXT NOT NULL,
	snapshot TEXT NOT NULL,
	made     INTEGER NOT NULL
);
CREATE TABLE cuts (
	id     INTEGER PRIMARY KEY AUTOINCREMENT,
	hash   BLOB NOT NULL,
	record BLOB NOT NULL
);
CREATE TABLE conversations (
	client  TEXT NOT NULL,
	session TEXT NOT NULL,
	dir     TEXT NOT NULL,
	used    INTEGER NOT NULL,
	state   BLOB,
	PRIMARY KEY (client, session)
) WITHOUT ROWID;
CREATE TABLE uses (
	client  TEXT NOT NULL,
	session TEXT NOT NULL,
	cut     INTEGER NOT NULL,
	PRIMARY KEY (client, session, cut)
) WITHOUT ROWID;
`, `
CREATE INDEX snapshots_by_session ON snapshots (session);
CREATE INDEX copies_by_snapshot ON copies (snapshot);
CREATE INDEX uses_by_cut ON uses (cut);
CREATE TABLE stamps (
	snapshot TEXT PRIMARY KEY,
	stamp    BLOB NOT NULL
) WITHOUT ROWID;
CREATE TABLE erased (
	hash BLOB PRIMARY KEY
) WITHOUT ROWID;
CREATE TABLE forgetting (
	began INTEGER NOT NULL
);
` + cutLookupSchema, `
CREATE TABLE bars (
	bar BLOB PRIMARY KEY
) WITHOUT ROWID;
CREATE TABLE replaced (
	old BLOB PRIMARY KEY,
	new BLOB NOT NULL
) WITHOUT ROWID;
`, `
CREATE TABLE accounts (
	id      INTEGER PRIMARY KEY,
	client  TEXT NOT NULL,
	session TEXT NOT NULL,
	start   INTEGER NOT NULL,
	record  BLOB NOT NULL
);
CREATE INDEX accounts_by_session ON accounts (session, start);
`}

// These are the first formats that have the table erased, the cuts' positions, the tables bars and replaced, and accounts.
// A reader does not migrate, so it may meet an earlier one.
const (
	formatWithErased    = 2
	formatWithPositions = 2
	formatWithBars      = 3
	formatWithAccounts  = 4
)

// version reads the format's version, which is 0 for an empty database.
func (a *Archive) version(ctx context.Context) (int, error) {
	var version, application, tables int
	err := a.queryRow(ctx, `SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_user_version, pragma_application_id`, &version, &application, &tables)
	switch {
	case err != nil:
		return 0, err
	case version > len(migrations):
		return 0, fmt.Errorf("%w: %s has format %d, and this version reads up to %d; upgrade gobstopper", ErrNewer, a.Path(), version, len(migrations))
	case version < 0 || tables > 0 && (application != applicationID || version == 0):
		return 0, fmt.Errorf("%s is not a gobstopper archive; move it away", a.Path())
	}
	return version, nil
}

func (a *Archive) readable(ctx context.Context) error {
	version, err := a.version(ctx)
	if err == nil && version == 0 {
		return fmt.Errorf("%w in %s", ErrNoArchive, a.dir)
	}
	a.format = version
	return err
}

func (a *Archive) migrate(ctx context.Context) error {
	a.format = len(migrations)
	version, err := a.version(ctx)
	if err != nil || version == len(migrations) {
		return err
	}
	if version == 0 {
		if err := a.exec(ctx, fmt.Sprintf(`PRAGMA page_size = %d; PRAGMA auto_vacuum = incremental`, pageSize)); err != nil {
			return err
		}
	}
	return a.write(ctx, func(tx *sql.Tx) error {
		version, err := a.within(tx).version(ctx) // another process may have been first
		if err != nil {
			return err
		}
		for _, step := range migrations[version:] {
			if _, err := tx.Exec(step); err != nil {
				return err
			}
		}
		_, err = tx.Exec(fmt.Sprintf(`PRAGMA application_id = %d; PRAGMA user_version = %d`, applicationID, len(migrations)))
		return err
	})
}
