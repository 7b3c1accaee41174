package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/session/archived"
	"github.com/gobstopper/gobstopper/internal/transcript"
	"github.com/gobstopper/gobstopper/internal/ui/report"
)

func (a *app) inspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "inspect SESSION",
		Short:   "Show what fills a session's context, on the terminal or as a web page",
		Example: "gobstopper inspect latest\n\n# One file, to open in a browser or send on\ngobstopper inspect latest --html report.html",
		Args:    oneSession,
	}
	flags := addPolicyFlags(cmd, judgeFlags...)
	asJSON := addJSONFlag(cmd)
	page := addOutputFlag(cmd, "html", "write a self-contained web page to this new file")
	offerHomeFlags(cmd, a.allHomes()...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r, err := a.inspect(cmd, args[0], flags)
		if err != nil {
			return err
		}
		printNotices(cmd, r.Notices)
		if *page != "" {
			if err := writePage(*page, r.WriteHTML); err != nil {
				return err
			}
			notice(cmd, "Wrote %s. It holds the session's title, commands and paths, and no tool output.", *page)
		}
		switch w := cmd.OutOrStdout(); {
		case *asJSON:
			return printJSON(cmd, r)
		case *page == "":
			return r.WriteText(w, wantsColour(w))
		}
		return nil
	}
	return cmd
}

type inspectReport struct {
	Source string `json:"source"`
	*report.Report
}

func (a *app) inspect(cmd *cobra.Command, name string, flags *policyFlags) (*inspectReport, error) {
	s, err := a.open(cmd, name, transcript.Options{Past: true})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	settings, err := flags.settings(s.Client())
	if err != nil {
		return nil, err
	}
	defer showProgress(cmd, "Replaying the session")()
	warnings := archived.Describe(cmd.Context(), readArchive, s)
	r, err := report.New(cmd.Context(), s, settings.Policy, settings.Models)
	if err != nil {
		return nil, err
	}
	r.Notices = append(r.Notices, warnings...)
	if why := s.ExportOnly(); why != "" {
		r.Notices = append(r.Notices, why)
	}
	if s.Client() == "devin" {
		r.Notices = append(r.Notices, "Devin's requests can't be elided live, so auto's figures only show what that would give")
	}
	r.Advise(a.situation(s, flags, settings))
	return &inspectReport{s.Path, r}, nil
}

func wantsColour(w io.Writer) bool {
	return isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
