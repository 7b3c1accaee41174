package archive

import (
	"context"
	"database/sql"
	"time"
)

// AccountKey names the account of a conversation's requests in one period.
type AccountKey struct {
	// Session is "" once the conversation has been pruned or forgotten. Its counts stay, so that the totals do.
	Client, Session string
	// Start is that of the period, in Unix milliseconds.
	Start int64
}

// StoredAccount is what ChangeAccounts last stored under a key.
type StoredAccount struct {
	AccountKey
	Record []byte

	id int64
}

const selectAccounts = `SELECT id, client, session, start, record FROM accounts`

func scanAccount(rows *sql.Rows, s *StoredAccount) error {
	return rows.Scan(&s.id, &s.Client, &s.Session, &s.Start, &s.Record)
}

var allAccounts = listing[StoredAccount]{
	query: selectAccounts, scan: scanAccount,
	key: `id`, keyOf: func(s *StoredAccount) []any { return []any{s.id} },
}

// checked takes the hash off the front of a row's record.
func (s StoredAccount) checked() (StoredAccount, error) {
	record, intact := withoutHash(s.Record)
	if !intact {
		return s, damaged("account %d does not match its hash", s.id)
	}
	s.Record = record
	return s, nil
}

// ChangeAccounts replaces small values of the proxy's own, in one transaction. change is given the value that is stored,
// which is nil if it is missing or damaged. That of a session which is barred is stored without the session's id.
func (a *Archive) ChangeAccounts(ctx context.Context, keys []AccountKey, change func(key AccountKey, stored []byte) ([]byte, error)) error {
	return a.write(ctx, func(tx *sql.Tx) error {
		for _, key := range keys {
			old, err := a.within(tx).accountToChange(ctx, key)
			if err != nil {
				return err
			}
			record, err := change(key, old.Record)
			if err != nil {
				return err
			}
			id := sql.NullInt64{Int64: old.id, Valid: old.id != 0}
			_, err = tx.Exec(`INSERT OR REPLACE INTO accounts (id, client, session, start, record) VALUES (?, ?, ?, ?, ?)`,
				id, old.Client, old.Session, old.Start, withHash(record))
			if err != nil {
				return err
			}
			if err := noteConversation(tx, old.AccountKey); err != nil {
				return err
			}
		}
		return nil
	})
}

// noteConversation lists an account's conversation, which is how prune and forget come to take its id off the account.
func noteConversation(tx *sql.Tx, key AccountKey) error {
	if key.Session == "" {
		return nil
	}
	return recordUse(tx, Conversation{Client: key.Client, Session: key.Session}, time.UnixMilli(key.Start), nil)
}

// accountToChange is the row that a key's account goes into. Its id is 0 if that is a new one.
func (a *Archive) accountToChange(ctx context.Context, key AccountKey) (StoredAccount, error) {
	barred, err := a.isBarred(ctx, sessionBars(key.Session, ""))
	if err != nil {
		return StoredAccount{}, err
	}
	if barred {
		key.Session = ""
	}
	rows, err := collect(ctx, a, scanAccount, selectAccounts+` WHERE session = ? AND start = ? AND client = ? LIMIT 1`, key.Session, key.Start, key.Client)
	if len(rows) == 0 {
		return StoredAccount{AccountKey: key}, err
	}
	row, damage := rows[0].checked()
	if damage != nil {
		row.Record = nil
	}
	return row, err
}

// Accounts lists all accounts. With an error that is [ErrDamaged] it still gives those that are intact.
func (a *Archive) Accounts(ctx context.Context) ([]StoredAccount, error) {
	if a.format < formatWithAccounts {
		return nil, nil
	}
	rows, err := allAccounts.collect(ctx, a)
	return decodeAll(rows, StoredAccount.checked, err)
}

// AccountsOf is [Archive.Accounts] for one session.
func (a *Archive) AccountsOf(ctx context.Context, session string) ([]StoredAccount, error) {
	if a.format < formatWithAccounts {
		return nil, nil
	}
	rows, err := collect(ctx, a, scanAccount, selectAccounts+` WHERE session = ?`, session)
	return decodeAll(rows, StoredAccount.checked, err)
}
