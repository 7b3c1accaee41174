package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/engine/judge"
	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/plan"
)

// judgeFlags are the policy flags to leave out of a command that asks no judge.
var judgeFlags = []string{"judge", "judge-url", "judge-model"}

// judgeAndLiveFlags are those to leave out of a command that also makes no live cut.
var judgeAndLiveFlags = slices.Concat(judgeFlags, []string{"mid-turn"})

// policyFlags are the flags of a command that plans, and the settings under them.
type policyFlags struct {
	cmd     *cobra.Command
	flags   []*settingFlag
	sources config.Sources
	layers  *config.Layers
	// lenient is set for a command that must work with settings that are bad.
	lenient bool
}

// addPolicyFlags gives a command --config and the policy flags, except those that would do nothing for it.
// It takes the command's PreRunE, so that bad settings are refused before any input is looked at.
func addPolicyFlags(cmd *cobra.Command, except ...string) *policyFlags {
	f := &policyFlags{cmd: cmd}
	f.add(config.PolicyTable, except...)
	cmd.Flags().StringVar(&f.sources.Config, "config", "", "also read settings from a host's JSON file; a .toml file replaces config.toml")
	cmd.PreRunE = func(*cobra.Command, []string) error { return f.load() }
	return f
}

// beLenient lets the command start with settings that are bad. It loads them itself, where it needs them.
func (f *policyFlags) beLenient() {
	f.lenient = true
	f.cmd.PreRunE = nil
}

// add gives the command the flags of one table of config.toml.
func (f *policyFlags) add(table string, except ...string) {
	for i := range config.Keys {
		key := &config.Keys[i]
		if key.Table != table || key.Flag == "" || slices.Contains(except, key.Flag) {
			continue
		}
		value := &settingFlag{key: key, standard: string(config.Default().Get(key).Value)}
		flag := f.cmd.Flags().VarPF(value, key.Flag, "", key.Usage)
		if value.Type() == "bool" {
			flag.NoOptDefVal = "true"
		}
		f.flags = append(f.flags, value)
	}
}

// arguments repeats --config and the policy flags that were given, except some, for a gobstopper that is started in any directory.
func (f *policyFlags) arguments(except ...string) []string {
	var args []string
	if f.sources.Config != "" {
		args = append(args, "--config="+fileio.Absolute(f.sources.Config))
	}
	return append(args, f.repeat(config.PolicyTable, except...)...)
}

// repeat gives the flags of one table that were given, except some.
func (f *policyFlags) repeat(table string, except ...string) []string {
	var args []string
	for _, flag := range f.flags {
		if flag.key.Table != table || slices.Contains(except, flag.key.Flag) {
			continue
		}
		for _, text := range flag.given {
			args = append(args, "--"+flag.key.Flag+"="+text)
		}
	}
	return args
}

// assignments are the flags that were given.
func (f *policyFlags) assignments() []config.Assignment {
	var given []config.Assignment
	for _, flag := range f.flags {
		if len(flag.given) > 0 {
			given = append(given, config.Assignment{Key: flag.key, Value: flag.value(), Origin: "--" + flag.key.Flag})
		}
	}
	return given
}

func (f *policyFlags) load() (err error) {
	f.sources.Flags = f.assignments()
	f.layers, err = f.sources.Load()
	if err != nil {
		return badSettings(err)
	}
	for _, name := range []string{"judge-url", "judge-model"} {
		if f.cmd.Flags().Changed(name) && !slices.ContainsFunc(config.Clients, f.judges) {
			notice(f.cmd, "warning: --%s has no effect while the judge is off; add --judge systemone or --judge openai", name)
		}
	}
	return nil
}

func (f *policyFlags) judges(client string) bool {
	settings, err := f.layers.For(client)
	return err == nil && settings.Judge.Backend != judge.Off
}

func badSettings(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

// settings returns the settings in effect for a client: "claude", "codex", or "" for none in particular.
func (f *policyFlags) settings(client string) (config.Settings, error) {
	settings, err := f.layers.For(client)
	return settings, badSettings(err)
}

// policy is the part of the settings that a strategy needs.
func (f *policyFlags) policy(client string) (plan.Policy, error) {
	settings, err := f.settings(client)
	return settings.Policy, err
}

// watch is settings for a command that keeps running: an edit to a file, `config disable` among them, takes effect in it.
func (f *policyFlags) watch(warn func(error)) (*config.Live, error) {
	if f.lenient {
		f.sources.Flags = f.assignments()
		return f.sources.WatchLeniently(warn), nil
	}
	live, err := f.sources.Watch(warn)
	return live, badSettings(err)
}
