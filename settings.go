package gobstopper

import (
	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/engine/judge"
	"github.com/gobstopper/gobstopper/internal/plan"
)

// Settings decide what is cut. Start from [DefaultSettings] or [ReadSettings]: the zero value is out of range.
type Settings struct {
	// Enabled allows cuts. Without it nothing changes.
	Enabled bool
	// Strategy is "auto", "elide", "server" or "native". It is for saved sessions: [Project] always uses "elide".
	Strategy string
	// TriggerTokens is the estimate at which "elide" cuts: above the floor, and at most 1,000,000.
	TriggerTokens int64
	// FloorTokens is the size at which a cut stops: at least 1,024.
	FloorTokens int64
	// MinSavingsTokens is the least that a cut must save: from 0 to the trigger.
	MinSavingsTokens int64
	// KeepRecentToolOutputs is how many of the newest results always stay: at least 8.
	KeepRecentToolOutputs int
	// Protect lists globs for the tools whose results always stay. In a saved session they also match the paths in a call.
	Protect []string
	// Judge, unless it is nil, may keep some of the results that would be cut.
	Judge Judge
}

// DefaultSettings returns the settings that hold when nothing is set. It reads no file.
func DefaultSettings() Settings { return settingsFrom(config.Default()) }

// ReadSettings returns the defaults, overridden by extensions.gobstopper in a host's JSON file.
// It ignores the rest of that file, and refuses an unknown key or a value out of range.
func ReadSettings(path string) (Settings, error) {
	assignments, err := config.ReadHost(path)
	if err != nil {
		return Settings{}, err
	}
	resolved, err := config.Resolve(assignments)
	if err != nil {
		return Settings{}, err
	}
	return settingsFrom(resolved), nil
}

func settingsFrom(c config.Settings) Settings {
	p := c.Policy
	s := Settings{
		Enabled: p.Enabled, Strategy: string(p.Strategy), TriggerTokens: p.Trigger, FloorTokens: p.Floor,
		MinSavingsTokens: p.MinSavings, KeepRecentToolOutputs: p.KeepRecent, Protect: p.Protect,
	}
	if c.Judge.Backend != judge.Off {
		s.Judge = HTTPJudge{Backend: string(c.Judge.Backend), URL: c.Judge.URL, Model: c.Judge.Model}
	}
	return s
}

// Validate reports a value that is out of range, with its key, its field and the range.
func (s Settings) Validate() error {
	_, err := s.policy()
	return err
}

func (s Settings) policy() (plan.Policy, error) {
	c := config.Default()
	p := &c.Policy
	p.Enabled = s.Enabled
	p.Strategy = plan.Strategy(s.Strategy)
	p.Protect = s.Protect
	p.Trigger = s.TriggerTokens
	p.Floor = s.FloorTokens
	p.MinSavings = s.MinSavingsTokens
	p.KeepRecent = s.KeepRecentToolOutputs
	switch service := s.Judge.(type) {
	case HTTPJudge:
		c.Judge = service.options()
	case *HTTPJudge:
		c.Judge = service.options()
	}
	return *p, c.CheckFrom(fieldOfKey)
}

// fieldOfKey names, for an error, the field that holds each key of a settings file.
var fieldOfKey = map[string]string{
	"strategy":                 "Settings.Strategy",
	"trigger_tokens":           "Settings.TriggerTokens",
	"floor_tokens":             "Settings.FloorTokens",
	"min_savings_tokens":       "Settings.MinSavingsTokens",
	"keep_recent_tool_outputs": "Settings.KeepRecentToolOutputs",
	"protect":                  "Settings.Protect",
	"judge":                    "HTTPJudge.Backend",
	"judge_url":                "HTTPJudge.URL",
}

func (s Settings) judge() judge.Judge {
	if s.Judge == nil {
		return nil
	}
	return hostJudge{s.Judge}
}
