package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// setting is a value in effect, and where it came from.
type setting struct {
	Key string `json:"key"`
	// Client is set where the value holds for that client alone.
	Client string          `json:"client,omitempty"`
	Value  json.RawMessage `json:"value"`
	Origin string          `json:"origin"`
}

type configReport struct {
	File     string    `json:"file"`
	Settings []setting `json:"settings"`
}

func (*app) configCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Show the settings in effect, and where each came from",
		Long: "Later layers win: the defaults, [policy] in config.toml, the client's table under [provider], a host's\n" +
			"file given by --config, and flags. A value that differs for one client gets a row of its own.",
		Example: "gobstopper config\ngobstopper config set floor_tokens 30k\n\n# What would these flags give?\ngobstopper config --trigger 120000 --config config.json",
		Args:    onlySubcommands,
	}
	flags := addPolicyFlags(cmd)
	asJSON := addJSONFlag(cmd)
	flags.add(config.ProxyTable)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		rows, err := settingsInEffect(flags.layers)
		if err != nil {
			return err
		}
		report := configReport{flags.sources.File(), rows}
		if *asJSON {
			return printJSON(cmd, report)
		}
		return report.print(cmd)
	}
	cmd.AddCommand(
		setCommand(),
		unsetCommand(),
		switchCommand("enable", true, "Allow cuts again"),
		switchCommand("disable", false, "Make no new cuts, in a running proxy too; earlier cuts still apply"),
	)
	return cmd
}

// settingsInEffect lists every key, each followed by the clients for which it is set apart.
func settingsInEffect(layers *config.Layers) ([]setting, error) {
	all, err := layers.EveryClient()
	if err != nil {
		return nil, badSettings(err)
	}
	var rows []setting
	for i := range config.Keys {
		key := &config.Keys[i]
		general := all[""].Get(key)
		for _, client := range config.Clients {
			if own := all[client].Get(key); client == "" || own.Origin != general.Origin || !slices.Equal(own.Value, general.Value) {
				rows = append(rows, setting{key.Name, client, own.Value, own.Origin})
			}
		}
	}
	return rows, nil
}

func (r configReport) print(cmd *cobra.Command) error {
	fmt.Fprintf(cmd.OutOrStdout(), "Settings file: %s\n\n", termtext.Line(r.File))
	rows := [][]string{{"KEY", "VALUE", "FROM"}}
	for _, s := range r.Settings {
		if s.Client != "" {
			s.Key += " (" + s.Client + ")"
		}
		rows = append(rows, []string{s.Key, string(s.Value), strings.TrimPrefix(s.Origin, r.File+" ")})
	}
	return printTable(cmd.OutOrStdout(), rows)
}
