package archive

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"testing"
)

func appending(text string) func(AccountKey, []byte) ([]byte, error) {
	return func(_ AccountKey, stored []byte) ([]byte, error) { return append(stored, text...), nil }
}

// wantAccounts compares the records, joined by their key. A key that is wanted as "" must have none.
func wantAccounts(t *testing.T, a *Archive, want map[AccountKey]string) {
	t.Helper()
	got := map[AccountKey]string{}
	for _, account := range sure(a.Accounts(t.Context())) {
		got[account.AccountKey] += string(account.Record)
	}
	maps.DeleteFunc(want, func(_ AccountKey, record string) bool { return record == "" })
	if !maps.Equal(got, want) {
		t.Errorf("the accounts are %v, want %v", got, want)
	}
}

func TestAnAccountOutlivesItsSessionWithoutItsID(t *testing.T) {
	ctx := t.Context()
	a := openAt(t, t.TempDir())
	start := frozenTime.UnixMilli()
	pruned := AccountKey{Client: "claude", Session: "a-session-that-ended", Start: start}
	forgotten := AccountKey{Client: "codex", Session: "a-session-to-forget", Start: start}
	noError(t, a.ChangeAccounts(ctx, []AccountKey{pruned, forgotten}, appending("a")))
	noError(t, a.ChangeAccounts(ctx, []AccountKey{forgotten}, appending("b")))
	if own := sure(a.AccountsOf(ctx, forgotten.Session)); len(own) != 1 || string(own[0].Record) != "ab" {
		t.Errorf("the session has %+v", own)
	}

	sure(a.Forget(ctx, Session{ID: forgotten.Session}))
	noError(t, a.ChangeAccounts(ctx, []AccountKey{forgotten}, appending("c")))
	if bytes.Contains(sure(os.ReadFile(a.Path())), []byte(forgotten.Session)) {
		t.Error("the id of the forgotten session is in the file")
	}
	sure(a.Prune(ctx, Retention{Now: frozenTime.Add(2 * ConversationLife), Exists: func(string, string) bool { return false }}))
	wantAccounts(t, a, map[AccountKey]string{{Client: "claude", Start: start}: "a", {Client: "codex", Start: start}: "abc"})
}

func TestADamagedAccountIsReportedAndLeavesTheOthers(t *testing.T) {
	ctx := t.Context()
	a := openAt(t, t.TempDir())
	keys := []AccountKey{{Client: "claude", Session: "s", Start: 1}, {Client: "claude", Session: "s", Start: 2}}
	noError(t, a.ChangeAccounts(ctx, keys, appending("a")))
	sure(a.db.Exec(`UPDATE accounts SET record = zeroblob(40) WHERE start = 1`))
	if left, err := a.Accounts(ctx); !errors.Is(err, ErrDamaged) || len(left) != 1 {
		t.Errorf("got %+v and %v", left, err)
	}
	if problems := sure(a.Check(ctx)).Problems; len(problems) != 1 {
		t.Errorf("the check finds %+v", problems)
	}
	noError(t, a.ChangeAccounts(ctx, keys, appending("b")))
	wantAccounts(t, a, map[AccountKey]string{keys[0]: "b", keys[1]: "ab"})
}
