package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

const keepsTheFile = "It keeps the rest of config.toml, comments included. A running proxy takes up the change with its next request."

func setCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "set KEY VALUE", Short: "Change one setting in config.toml", Args: cobra.ExactArgs(2),
		Long: "KEY is a key as `gobstopper config` lists it, or its flag's name. A value that is out of range is refused.\n" + keepsTheFile,
		Example: "gobstopper config set floor_tokens 30k\ngobstopper config set protect 'WebFetch,docs/**'\n\n" +
			"# For one client, and for one model\ngobstopper config set provider.codex.strategy elide\ngobstopper config set model.my-model.window_tokens 128k",
		ValidArgsFunction: completeKey,
	}
	file := addSettingsFile(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		place, err := config.FindPlace(args[0])
		if err != nil {
			return usageError{err}
		}
		value := typedValue(place.Key, args[1])
		return file.change(place, value, fmt.Sprintf("%s is %s", place, value))
	}
	return cmd
}

func unsetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "unset KEY", Short: "Take one setting out of config.toml", Args: cobra.ExactArgs(1),
		Long: "KEY is as for `gobstopper config set`.\n" + keepsTheFile, ValidArgsFunction: completeKey,
	}
	file := addSettingsFile(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		place, err := config.FindPlace(args[0])
		if err != nil {
			return usageError{err}
		}
		return file.change(place, nil, fmt.Sprintf("%s is not set", place))
	}
	return cmd
}

// switchCommand is `config enable` or `config disable`.
func switchCommand(name string, enabled bool, short string) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs,
		Long: short + ".\nIt sets enabled under [policy] in config.toml, and keeps the rest of the file, comments included."}
	file := addSettingsFile(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		place, err := config.FindPlace("enabled")
		if err != nil {
			return err
		}
		return file.change(place, json.RawMessage(strconv.FormatBool(enabled)), "Elision is "+name+"d")
	}
	return cmd
}

func completeKey(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	for _, key := range config.Keys {
		if len(args) == 0 && key.Table != "" {
			names = append(names, key.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// typedValue reads a value as the key's flag would. A model's values are all numbers.
func typedValue(key *config.Key, text string) json.RawMessage {
	flag := settingFlag{key: key, standard: string(config.Default().Get(key).Value), given: []string{text}}
	var number json.Number
	if key.Table == "" && json.Unmarshal([]byte(text), &number) == nil && number != "" {
		return json.RawMessage(number)
	}
	return flag.value()
}

// settingsFile is the config.toml that a command changes.
type settingsFile struct {
	cmd     *cobra.Command
	sources config.Sources
	asJSON  *bool
}

func addSettingsFile(cmd *cobra.Command) *settingsFile {
	f := &settingsFile{cmd: cmd, asJSON: addJSONFlag(cmd)}
	cmd.Flags().StringVar(&f.sources.Config, "config", "", "change this .toml file in place of config.toml")
	return f
}

// change gives a place a value, or none for nil. It then prints what was done, and warns of any client for which that does not hold.
func (f *settingsFile) change(place config.Place, value json.RawMessage, done string) error {
	path := f.sources.File()
	switch {
	case f.sources.Config != "" && f.sources.Config != path:
		return usagef("%s is a host's file, which gobstopper does not write; set extensions.gobstopper.%s in it", f.sources.Config, place.Key.Name)
	case path == "":
		return errors.New("there is no place for config.toml: set HOME or XDG_CONFIG_HOME")
	}
	change, err := config.Set(path, place, value)
	if err != nil {
		return badSettings(err)
	}
	if err := change.Write(); err != nil {
		return err
	}
	rows, err := f.rowsOf(place.Key)
	if err != nil {
		return err
	}
	for _, s := range rows {
		if place.IsGeneral() && s.Client != "" && !slices.Equal(s.Value, rows[0].Value) {
			notice(f.cmd, "warning: for %s, %s is still %s (%s)", s.Client, s.Key, s.Value, s.Origin)
		}
	}
	if *f.asJSON {
		return printJSON(f.cmd, configReport{path, rows})
	}
	_, err = fmt.Fprintln(f.cmd.OutOrStdout(), termtext.Line(done+" in "+path))
	return err
}

// rowsOf returns a key's value in effect, followed by the clients for which it is set apart.
func (f *settingsFile) rowsOf(key *config.Key) ([]setting, error) {
	layers, err := f.sources.Load()
	if err != nil {
		return nil, badSettings(err)
	}
	rows, err := settingsInEffect(layers)
	return slices.DeleteFunc(rows, func(s setting) bool { return s.Key != key.Name }), err
}
