package savings

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/plan/prices"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// NewReport prices stored accounts. Days are those of the location. With an error it leaves out the accounts that it can't read.
func NewReport(stored []archive.StoredAccount, table prices.Table, location *time.Location) (*Report, error) {
	b := builder{
		table: table, tariffs: map[tariffKey]prices.Tariff{},
		days: map[string]*Day{}, sessions: map[archive.Conversation]*Session{}, models: map[string]*Model{},
	}
	var unreadable error
	for _, s := range stored {
		account, err := decode(s.Record)
		if err != nil {
			unreadable = fmt.Errorf("an account can't be read, and is left out: %w", err)
			continue
		}
		b.add(s.AccountKey, time.UnixMilli(s.Start).In(location), account)
	}
	return b.report(), unreadable
}

// builder sums up accounts by day, by session and by model.
type builder struct {
	table    prices.Table
	tariffs  map[tariffKey]prices.Tariff
	total    Figures
	days     map[string]*Day
	sessions map[archive.Conversation]*Session
	models   map[string]*Model
}

// tariffKey is what a tariff depends on. Prices change at midnight UTC.
type tariffKey struct {
	terms Terms
	day   time.Time
}

func (b *builder) add(key archive.AccountKey, start time.Time, account Account) {
	date := start.Format(time.DateOnly)
	day := entry(b.days, date, Day{Date: date})
	session := entry(b.sessions, archive.Conversation{Client: key.Client, Session: key.Session}, Session{Client: key.Client, ID: key.Session})
	if start.After(session.LastUsed) {
		session.LastUsed = start
	}
	sums := []*Figures{&b.total, &day.Figures, &session.Figures}
	for _, sum := range sums {
		sum.addCounts(account.Counts)
	}
	for _, line := range account.Lines {
		tariff := b.tariff(line.Terms, start)
		if line.Paid.Read == 0 && line.Baseline.Read == 0 {
			tariff = tariff.WithoutReads()
		}
		for _, sum := range sums {
			sum.addLine(line, tariff)
		}
		entry(b.models, line.Model, Model{Name: line.Model, MissingSettings: []string{}}).add(line, tariff)
	}
}

// entry returns a map's value for a key, which starts as first.
func entry[K comparable, V any](values map[K]*V, key K, first V) *V {
	if values[key] == nil {
		values[key] = &first
	}
	return values[key]
}

func (b *builder) tariff(terms Terms, at time.Time) prices.Tariff {
	key := tariffKey{terms: terms, day: at.UTC().Truncate(24 * time.Hour)}
	tariff, known := b.tariffs[key]
	if !known {
		tariff = b.table.Tariff(prices.Use{Model: terms.Model, At: key.day, ChatGPT: terms.SignIn == transcript.ChatGPTSignIn}, terms.Service)
		b.tariffs[key] = tariff
	}
	return tariff
}

func (m *Model) add(line Line, tariff prices.Tariff) {
	m.addLine(line, tariff)
	for _, setting := range tariff.Missing {
		if !slices.Contains(m.MissingSettings, setting) {
			m.MissingSettings = append(m.MissingSettings, setting)
		}
	}
}

func (a *Amounts) addLine(line Line, tariff prices.Tariff) {
	a.Subscription = a.Subscription || line.SignIn != ""
	a.InputTokens = limits.Add(a.InputTokens, line.Paid.Input())
	a.CachedTokens = limits.Add(a.CachedTokens, line.Paid.Read)
	a.OutputTokens = limits.Add(a.OutputTokens, line.Paid.Output)
	a.SavedTokens += line.Baseline.Input() - line.Paid.Input()
	a.CacheHitRate = float64(a.CachedTokens) / float64(max(a.InputTokens, 1))
	if !tariff.Known() {
		a.UnpricedTokens = limits.Add(a.UnpricedTokens, limits.Add(line.Paid.Input(), line.Paid.Output))
		return
	}
	cost := tariff.Dollars(line.Paid, line.PastStep)
	baseline := tariff.Dollars(line.Baseline, line.PastStep) - tariff.Dollars(transcript.Tokens{Output: line.FetchOutput}, line.PastStep)
	a.CostUSD = plus(a.CostUSD, cost)
	a.BaselineUSD = plus(a.BaselineUSD, baseline)
	a.SavedUSD = plus(a.SavedUSD, baseline-cost)
}

func plus(sum *float64, more float64) *float64 {
	if sum != nil {
		more += *sum
	}
	return &more
}

func (b *builder) report() *Report {
	r := &Report{Total: b.total}
	if b.total.Requests == 0 { // nothing was paid, which is not the same as a price that is unknown
		r.Total.addLine(Line{}, prices.Tariff{})
	}
	r.Days = sorted(b.days, func(a, b Day) int { return cmp.Compare(a.Date, b.Date) })
	r.Sessions = sorted(b.sessions, func(a, b Session) int {
		return cmp.Or(b.LastUsed.Compare(a.LastUsed), cmp.Compare(b.InputTokens, a.InputTokens), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Client, b.Client))
	})
	r.Models = sorted(b.models, func(a, b Model) int {
		return cmp.Or(cmp.Compare(b.InputTokens, a.InputTokens), cmp.Compare(a.Name, b.Name))
	})
	return r
}

func sorted[K comparable, V any](values map[K]*V, compare func(a, b V) int) []V {
	list := make([]V, 0, len(values))
	for _, value := range values {
		list = append(list, *value)
	}
	slices.SortFunc(list, compare)
	return list
}
