package savings

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
)

// Store keeps accounts. Its method is that of [archive.Archive].
type Store interface {
	ChangeAccounts(ctx context.Context, keys []archive.AccountKey, change func(key archive.AccountKey, stored []byte) ([]byte, error)) error
}

// Ledger gathers accounts until they are saved. Several processes may serve a session, so they are saved as additions.
// It is safe for concurrent use, and its zero value is ready.
type Ledger struct {
	mu      sync.Mutex
	unsaved map[archive.AccountKey]Account
}

// Add notes something that happened in a conversation at this time.
func (l *Ledger) Add(c archive.Conversation, at time.Time, account Account) {
	l.add(archive.AccountKey{Client: c.Client, Session: c.Session, Start: at.Truncate(Period).UnixMilli()}, account)
}

func (l *Ledger) add(key archive.AccountKey, account Account) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.unsaved == nil {
		l.unsaved = map[archive.AccountKey]Account{}
	}
	sum := l.unsaved[key]
	sum.Add(account)
	l.unsaved[key] = sum
}

// Save adds what has been gathered to the stored accounts. If that fails, it stays for the next time.
func (l *Ledger) Save(ctx context.Context, store Store) error {
	l.mu.Lock()
	saving := l.unsaved
	l.unsaved = nil
	l.mu.Unlock()
	if len(saving) == 0 {
		return nil
	}
	err := store.ChangeAccounts(ctx, slices.Collect(maps.Keys(saving)), func(key archive.AccountKey, stored []byte) ([]byte, error) {
		sum, err := decode(stored)
		if err != nil {
			return nil, err
		}
		sum.Add(saving[key])
		return json.Marshal(sum)
	})
	if err != nil {
		for key, account := range saving {
			l.add(key, account)
		}
	}
	return err
}

// decode reads a stored account. Nil is an empty one.
func decode(stored []byte) (Account, error) {
	var account Account
	if stored == nil {
		return account, nil
	}
	err := json.Unmarshal(stored, &account)
	return account, err
}
