package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/savings"
	"github.com/gobstopper/gobstopper/internal/transcript"
	"github.com/gobstopper/gobstopper/internal/ui/savingsreport"
)

const (
	// inputPatience is how long the status line waits for its input, and statusPatience for an archive that is being written.
	inputPatience  = time.Second
	statusPatience = 200 * time.Millisecond
	// longestStatusInput is far more than any client sends.
	longestStatusInput = 1 << 20
)

func statuslineCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "statusline",
		Short: "Print one line for Claude Code's status line: prompt size, cache and net saving",
		Long: "Reads the JSON that the client gives its status line on standard input. It always prints a line and exits with 0,\n" +
			"and leaves out what it can't find out. A ~ marks an estimate.",
		Example: `# In ~/.claude/settings.json` + "\n" + `"statusLine": {"type": "command", "command": "gobstopper statusline"}`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			fmt.Fprintln(cmd.OutOrStdout(), statusLine(cmd))
			return nil
		},
	}
}

// statusInput is what the line uses of the client's JSON.
type statusInput struct {
	Session string `json:"session_id"`
	Context struct {
		Usage struct {
			Plain   int64 `json:"input_tokens"`
			Written int64 `json:"cache_creation_input_tokens"`
			Read    int64 `json:"cache_read_input_tokens"`
		} `json:"current_usage"`
	} `json:"context_window"`
	Cache struct {
		Warm *bool `json:"warm"`
		// Expires is in Unix seconds.
		Expires float64 `json:"expires_at"`
	} `json:"prompt_cache"`
	// RateLimits is there only for a subscriber.
	RateLimits *struct{} `json:"rate_limits"`
}

func statusLine(cmd *cobra.Command) (line string) {
	defer func() {
		if recover() != nil {
			line = "gobstopper: no status"
		}
	}()
	input := readStatusInput(cmd)
	status, err := storedStatus(archive.WaitUntil(cmd.Context(), time.Now().Add(statusPatience)), input.Session)
	input.overrule(&status)
	status.Unreadable = err != nil && !errors.Is(err, archive.ErrNoArchive)
	return status.Line(time.Now())
}

// readStatusInput gives the fields that it can read.
func readStatusInput(cmd *cobra.Command) (input statusInput) {
	ctx, cancel := context.WithTimeout(cmd.Context(), inputPatience)
	defer cancel()
	defer cmd.SetContext(cmd.Context())
	cmd.SetContext(ctx)
	data, _, _ := readInput(cmd, "-", longestStatusInput)
	_ = json.Unmarshal(data, &input) // a field of another type leaves the others as they were read
	return input
}

// overrule puts in what the client knows. It knows the main history, where the proxy's last request may be a subagent's.
func (in statusInput) overrule(status *savingsreport.Status) {
	usage := in.Context.Usage
	status.Tokens = cmp.Or(transcript.Tokens{Plain: usage.Plain, Read: usage.Read, Written: usage.Written}.Input(), status.Tokens)
	if in.Cache.Expires > 0 {
		status.CachedUntil = time.Unix(int64(in.Cache.Expires), 0)
	}
	if in.Cache.Warm != nil {
		status.Cold = !*in.Cache.Warm
		status.Warm = *in.Cache.Warm && in.Cache.Expires <= 0
	}
	if in.RateLimits != nil {
		status.Figures.Subscription = true
	}
}

// storedStatus is what the proxies have saved of a session.
func storedStatus(ctx context.Context, session string) (status savingsreport.Status, err error) {
	if session == "" {
		return status, nil
	}
	table, _ := loadPrices(config.Sources{}) // with bad settings the built-in prices still hold
	err = withArchive(ctx, readArchive, func(store *archive.Archive) error {
		accounts, err := store.AccountsOf(ctx, session)
		if len(accounts) == 0 || err != nil {
			return err
		}
		report, err := savings.NewReport(accounts, table, time.Local)
		if err != nil {
			return err
		}
		summary, err := live.StoredSummary(ctx, store, archive.Conversation{Client: accounts[0].Client, Session: session})
		status = savingsreport.Status{Tokens: summary.ContextTokens, CachedUntil: summary.CachedUntil, Figures: report.Total}
		return err
	})
	return status, err
}
