// Package config works out the settings in effect, and where each came from. A setting can be given in several
// places, and the later wins: the defaults, config.toml, its table for the client, a host's config.json, flags.
// One table, [Keys], gives each setting its name, flag and range, so that a value is checked alike wherever it stands.
package config

import (
	"fmt"
	"net"
	"net/url"
	"slices"

	"github.com/gobstopper/gobstopper/internal/admit/protect"
	"github.com/gobstopper/gobstopper/internal/engine/judge"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/plan/prices"
)

// Settings are the values in effect for one client.
type Settings struct {
	Policy    plan.Policy
	Judge     judge.Options
	Upstreams Upstreams
	// Models overrides the built-in prices, cache lives and windows.
	Models prices.Table
	// ArchiveSessions has the sessions of a client that is on archived without being asked for.
	ArchiveSessions bool

	// origins says, by name, where each key that is not at its default was set.
	origins map[string]string
}

// Upstreams are the base URLs to which the proxy adds a request's path.
type Upstreams struct{ Anthropic, OpenAI, ChatGPT string }

// Default returns the settings that hold when nothing is set.
func Default() Settings {
	return Settings{
		Policy:    plan.Default(),
		Models:    prices.Table{},
		Judge:     judge.Options{Backend: judge.Off},
		Upstreams: Upstreams{"https://api.anthropic.com", "https://api.openai.com", "https://chatgpt.com/backend-api/codex"},

		ArchiveSessions: true,
	}
}

// The tables of config.toml. A client's table and a host's file take the keys of PolicyTable.
const (
	PolicyTable  = "policy"
	ProxyTable   = "proxy"
	ArchiveTable = "archive"
)

// Key is one setting.
type Key struct {
	// Table is "" for a key at the top of config.toml, whose value may be a table of its own.
	Table, Name string
	// Flag is "" for a key that has none.
	Flag, Usage string
	// Switch is set if the flag alone means true, although the default is neither true nor false.
	Switch bool
	// Range completes the sentence "It must be ...".
	Range string
	// field points at the value, which is read as encoding/json reads it. An unknown member is refused.
	field func(*Settings) any
	// valid is nil if every value of the type is in range.
	valid func(*Settings) bool
	// against names the key that valid also depends on.
	against string
}

// Keys lists every setting. A field of Settings and a row here are all that a new one needs.
var Keys = []Key{{
	Table: PolicyTable, Name: "enabled", Range: "true or false",
	field: func(s *Settings) any { return &s.Policy.Enabled },
}, {
	Table: PolicyTable, Name: "strategy", Range: "auto, elide, server or native",
	Flag: "strategy", Usage: "how to choose: auto, elide, server or native",
	field: func(s *Settings) any { return &s.Policy.Strategy },
	valid: func(s *Settings) bool {
		return slices.Contains([]plan.Strategy{plan.Auto, plan.Elide, plan.Server, plan.Native}, s.Policy.Strategy)
	},
}, {
	Table: PolicyTable, Name: "floor_tokens", Range: fmt.Sprintf("a whole number, at least %d", limits.MinFloor),
	Flag: "floor", Usage: "stop cutting at this many tokens",
	field: func(s *Settings) any { return &s.Policy.Floor },
	valid: func(s *Settings) bool { return limits.FloorValid(s.Policy.Floor) },
}, {
	Table: PolicyTable, Name: "trigger_tokens", Range: fmt.Sprintf("a whole number above the floor and at most %d", limits.MaxTrigger),
	Flag: "trigger", Usage: "cut once the prompt has this many tokens", against: "floor_tokens",
	field: func(s *Settings) any { return &s.Policy.Trigger },
	valid: func(s *Settings) bool { return limits.TriggerValid(s.Policy.Trigger, s.Policy.Floor) },
}, {
	Table: PolicyTable, Name: "min_savings_tokens", Range: "a whole number from 0 to the trigger",
	Flag: "min-savings", Usage: "make no cut that saves fewer tokens", against: "trigger_tokens",
	field: func(s *Settings) any { return &s.Policy.MinSavings },
	valid: func(s *Settings) bool { return limits.MinSavingsValid(s.Policy.MinSavings, s.Policy.Trigger) },
}, {
	Table: PolicyTable, Name: "min_interval_ms", Range: fmt.Sprintf("a whole number from %d to %d", limits.MinIntervalMS, limits.MaxIntervalMS),
	field: func(s *Settings) any { return (*milliseconds)(&s.Policy.MinInterval) },
	valid: func(s *Settings) bool { return limits.IntervalValid(s.Policy.MinInterval.Milliseconds()) },
}, {
	Table: PolicyTable, Name: "keep_recent_tool_outputs", Range: fmt.Sprintf("a whole number, at least %d", limits.MinKeepRecent),
	Flag: "keep-recent", Usage: "always keep this number of the newest results",
	field: func(s *Settings) any { return &s.Policy.KeepRecent },
	valid: func(s *Settings) bool { return limits.KeepRecentValid(s.Policy.KeepRecent) },
}, {
	Table: PolicyTable, Name: "protect", Range: "a list of tool names and well-formed path globs",
	Flag: "protect", Usage: "never elide the results that this pattern names, a tool or a path glob; may be repeated",
	field: func(s *Settings) any { return &s.Policy.Protect },
	valid: func(s *Settings) bool {
		return !slices.ContainsFunc(s.Policy.Protect, func(p string) bool { return !protect.Valid(p) })
	},
}, {
	Table: PolicyTable, Name: "mid_turn", Range: `true or false, or "auto"`,
	Flag: "mid-turn", Usage: "allow a live cut anywhere in a turn, not only in a long one; =false allows none", Switch: true,
	field: func(s *Settings) any { return (*midTurn)(&s.Policy.MidTurn) },
}, {
	Table: PolicyTable, Name: "judge", Range: "off, systemone or openai",
	Flag: "judge", Usage: "ask a judge, which may keep results: off, systemone or openai",
	field: func(s *Settings) any { return &s.Judge.Backend },
	valid: func(s *Settings) bool {
		return slices.Contains([]judge.Backend{judge.Off, judge.SystemOne, judge.OpenAI}, s.Judge.Backend)
	},
}, {
	Table: PolicyTable, Name: "judge_url", Range: "an https URL, or an http URL on loopback",
	Flag: "judge-url", Usage: "ask the judge at this URL",
	field: func(s *Settings) any { return &s.Judge.URL },
	valid: func(s *Settings) bool { return s.Judge.URL == "" || judge.URLAllowed(s.Judge.URL) },
}, {
	Table: PolicyTable, Name: "judge_model", Range: "a model's name",
	Flag: "judge-model", Usage: "the model that the judge's server is to use",
	field: func(s *Settings) any { return &s.Judge.Model },
}, {
	Table: ArchiveTable, Name: "automatic", Range: "true or false",
	field: func(s *Settings) any { return &s.ArchiveSessions },
}, {
	Name: "model", Range: prices.Range,
	field: func(s *Settings) any { return &s.Models },
	valid: func(s *Settings) bool { return s.Models.Valid() },
},
	upstream("anthropic", "Anthropic's API", func(s *Settings) *string { return &s.Upstreams.Anthropic }),
	upstream("openai", "OpenAI's API", func(s *Settings) *string { return &s.Upstreams.OpenAI }),
	upstream("chatgpt", "Codex with a ChatGPT sign-in", func(s *Settings) *string { return &s.Upstreams.ChatGPT }),
}

func upstream(name, serves string, field func(*Settings) *string) Key {
	return Key{
		Table: ProxyTable, Name: name + "_upstream", Range: "an http or https URL",
		Flag: name + "-upstream", Usage: "the base URL for " + serves,
		field: func(s *Settings) any { return field(s) },
		valid: func(s *Settings) bool {
			return isHTTPURL(*field(s))
		},
	}
}

func isHTTPURL(text string) bool {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" {
		return false
	}
	if _, err := net.LookupPort("tcp", u.Port()); err != nil {
		return false
	}
	return u.Scheme == "http" || u.Scheme == "https"
}

func lookup(match func(*Key) bool) *Key {
	for i := range Keys {
		if match(&Keys[i]) {
			return &Keys[i]
		}
	}
	return nil
}
