package prices

import (
	"slices"
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Use is a model and the way in which it is used. Every field but Model may be left zero.
type Use struct {
	Model string
	// At is when it is used. Zero stands for the date of the built-in table.
	At time.Time
	// Client is "claude" for Claude Code.
	Client string
	// LongWindow is set if the client asks for the model's larger window.
	LongWindow bool
	// ClientWindow is the window that the client has been set to use.
	ClientWindow int64
	// ChatGPT is set for a ChatGPT sign-in, with which a write to the cache costs nothing extra.
	ChatGPT bool
}

const (
	// claudeCodeWindow is the window of a model that Claude Code does not run at a million tokens.
	claudeCodeWindow = 200_000
	// claudeCodeReserve is how far below its window Claude Code compacts, at the most.
	claudeCodeReserve = 35_000
)

// SessionUse is the use of a saved session's last model. A session's format has the name of its client.
func SessionUse(format transcript.Format, index *transcript.Index) Use {
	meta := &index.Meta
	// Claude Code does not record that it asked for the larger window, but a prompt that needed it shows so.
	isLong := func(r transcript.Request) bool { return r.Input > claudeCodeWindow }
	hasLong := func(s transcript.Segment) bool { return slices.ContainsFunc(s.Requests, isLong) }
	use := Use{Model: meta.Model, At: meta.Updated, Client: format.Name(), ClientWindow: meta.Window, ChatGPT: meta.ChatGPT}
	use.LongWindow = hasLong(index.Segment) || slices.ContainsFunc(index.Earlier, hasLong)
	return use
}

// listed is the pricing that the built-in table gives the use.
func (u Use) listed() (pricing plan.ModelPricing) {
	name := strings.ToLower(u.Model)
	maker, model := builtIn().lookUp(name)
	if maker == nil {
		builtIn().Unknown.over(&pricing)
		return pricing
	}
	maker.Terms.over(&pricing)
	u.LongWindow = u.LongWindow || strings.HasSuffix(name, "[1m]")
	u.apply(model.terms, &pricing)
	if !u.At.IsZero() && u.At.Before(model.Earlier.Until) {
		u.apply(model.Earlier.terms, &pricing)
	}
	return pricing
}

func (u Use) apply(t terms, pricing *plan.ModelPricing) {
	t.over(pricing)
	if u.Client == "claude" {
		set(&pricing.Window, t.ClaudeCodeWindow)
	}
	if u.LongWindow {
		set(&pricing.Window, t.LongWindow)
	}
}

// adjust puts in what the client's settings and sign-in change.
func (u Use) adjust(pricing *plan.ModelPricing) {
	if u.ChatGPT {
		pricing.Short.Write = 1
		pricing.Long.Write = 1
	}
	onlyLowers := u.Client == "claude" && pricing.Window > 0
	if !onlyLowers || u.ClientWindow < pricing.Window {
		set(&pricing.Window, u.ClientWindow)
	}
	if u.Client == "claude" && u.ClientWindow > 2*claudeCodeReserve {
		pricing.Reserve = claudeCodeReserve
	}
}
