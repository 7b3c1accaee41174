package savings

import "time"

// Report is what was paid and saved. Its JSON is what the command prints.
type Report struct {
	// Since is the start of the first period that counts. It is zero for all time.
	Since time.Time `json:"since,omitzero"`
	Total Figures   `json:"total"`
	// Days are those with a request, oldest first. Sessions have the newest first, and Models the most used.
	Days     []Day     `json:"days"`
	Sessions []Session `json:"sessions"`
	Models   []Model   `json:"models"`
}

// Figures are an account with its prices.
type Figures struct {
	Amounts
	Counts
}

// Amounts are the tokens and the dollars of some lines.
type Amounts struct {
	// CostUSD is the reported usage at list prices. BaselineUSD estimates the same work without cuts, and SavedUSD is the
	// difference, which is negative for a loss. They leave out the models that have no price, and are nil if none has one.
	CostUSD     *float64 `json:"cost_usd"`
	BaselineUSD *float64 `json:"baseline_usd"`
	SavedUSD    *float64 `json:"saved_usd"`
	// Subscription is set if a subscription paid for any of it, so that the dollars are only what an API key would have cost.
	Subscription bool `json:"subscription"`

	// InputTokens counts the whole prompts, CachedTokens the part that was read from the cache, and UnpricedTokens
	// the input and output that the dollars leave out.
	InputTokens    int64 `json:"input_tokens"`
	CachedTokens   int64 `json:"cached_tokens"`
	OutputTokens   int64 `json:"output_tokens"`
	UnpricedTokens int64 `json:"unpriced_tokens"`
	// SavedTokens estimates how many more input tokens would have been sent without cuts. It is negative for a loss.
	SavedTokens int64 `json:"saved_tokens"`
	// CacheHitRate is the share of the input that was read from the cache, from 0 to 1.
	CacheHitRate float64 `json:"cache_hit_rate"`
}

// Day is a day in the local time zone.
type Day struct {
	// Date is such as 2026-03-02.
	Date string `json:"date"`
	Figures
}

// Session is a conversation, with those of its subagents that share its id.
type Session struct {
	Client string `json:"client"`
	// ID is "" for the sum of the client's sessions that were pruned or forgotten.
	ID string `json:"session_id"`
	// Title is for the caller to fill in.
	Title string `json:"title,omitzero"`
	// LastUsed is the start of the period of its last request.
	LastUsed time.Time `json:"last_used"`
	Figures
}

// Model is one model's part of the total. It has no counts, since one request may use several models.
type Model struct {
	Name string `json:"model"`
	// MissingSettings names those that its table in the settings needs before all of its tokens have a price.
	MissingSettings []string `json:"missing_settings"`
	Amounts
}
