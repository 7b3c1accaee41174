package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/format/host"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

func (*app) projectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "project",
		Short: "Read a host's history on standard input, and write the prompt to send",
		Long: `Reads {"task":"...","messages":[{"role":"user|assistant|tool","text":"...","tool":"name"}]} and writes it back` + "\n" +
			`with markers in the place of stale tool output, and with "elided" and "notices" added. Every other field` + "\n" +
			"passes through. It applies the elide strategy, keeps no state, and archives nothing: the history stays the host's.",
		Example: "gobstopper project < history.json\n\n# With the settings in the host's own file\ngobstopper project --config config.json < history.json",
		Args:    cobra.NoArgs,
	}
	flags := addPolicyFlags(cmd, "strategy", "mid-turn")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		settings, err := flags.settings("")
		if err != nil {
			return err
		}
		data, name, err := readInput(cmd, "-", limits.MaxLineBytes)
		if err != nil {
			return err
		}
		history, err := engine.Load(host.Format{}, transcript.FromBytes(data), transcript.Options{})
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		cut, notices, err := history.Project(cmd.Context(), settings.Policy, settings.Judge.New(""))
		if err != nil {
			return err
		}
		prompt, err := cut.Spliced(cmd.Context())
		if err != nil {
			return err
		}
		return printProjection(cmd.OutOrStdout(), prompt, projectReport{len(cut.Elided()), notices})
	}
	return cmd
}

type projectReport struct {
	Elided  int      `json:"elided"`
	Notices []string `json:"notices"`
}

// printProjection writes one object: the prompt's own members as they are, and then the report's.
func printProjection(w io.Writer, prompt []byte, report projectReport) error {
	added, err := json.Marshal(report)
	if err != nil {
		return err
	}
	object := bytes.TrimSpace(prompt)
	unclosed := bytes.TrimSpace(object[:len(object)-1])
	_, err = w.Write(fmt.Appendf(unclosed, ",%s\n", added[1:]))
	return err
}
