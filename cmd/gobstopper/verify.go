package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

type verifyReport struct {
	Source   string              `json:"source"`
	Client   string              `json:"client"`
	OK       bool                `json:"ok"`
	Findings transcript.Findings `json:"findings"`
}

func (a *app) verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "verify SESSION",
		Short:   "Check that a client could resume a session",
		Long:    "Exits with 1 for what would stop a resume. What the client tolerates is listed as a warning.",
		Example: "gobstopper verify latest",
		Args:    oneSession,
	}
	asJSON := addJSONFlag(cmd)
	offerHomeFlags(cmd, a.allHomes()...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := a.open(cmd, args[0], transcript.Options{})
		if err != nil {
			return err
		}
		defer s.Close()
		report := verifyReport{Source: s.Path, Client: s.Client(), OK: len(s.Findings.Fatal()) == 0, Findings: append(transcript.Findings{}, s.Findings...)}
		if s.Meta.Subagent {
			report.Findings.Add(transcript.Warning, "subagent", 0, "this is a subagent's transcript, which can't be resumed alone")
		}
		if *asJSON {
			err = printJSON(cmd, report)
		} else {
			report.print(cmd, s)
		}
		if err == nil && !report.OK {
			return exitStatus(1)
		}
		return err
	}
	return cmd
}

func (r verifyReport) print(cmd *cobra.Command, s *session.Session) {
	w := cmd.OutOrStdout()
	for _, finding := range r.Findings {
		fmt.Fprintf(w, "%s: %s\n", finding.Level, termtext.Line(finding.String()))
	}
	var verdict string
	switch exportOnly := s.ExportOnly(); {
	case exportOnly != "" && r.OK:
		verdict = "it is whole, but " + exportOnly
	case exportOnly != "":
		verdict = "it is damaged"
	case r.OK:
		verdict = "nothing would stop a resume"
	default:
		verdict = "the client would not resume it"
	}
	fmt.Fprintf(w, "%s: %s, %s live; %s.\n", termtext.Line(r.Source), r.Client, termtext.Plural(s.Messages, "message"), verdict)
}
