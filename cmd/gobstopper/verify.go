package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

type verifyReport struct {
	Source   string              `json:"source"`
	Client   string              `json:"client"`
	OK       bool                `json:"ok"`
	Findings transcript.Findings `json:"findings"`
	// Markers counts those that have a ref, and DeadMarkers those of them whose output the archive can't give.
	Markers     int `json:"markers"`
	DeadMarkers int `json:"dead_markers"`
}

func (a *app) verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify SESSION",
		Short: "Check that a client could resume a session",
		Long: "Exits with 1 for what would stop a resume. What the client tolerates is listed as a warning,\n" +
			"and so is a marker whose output the archive can't give.",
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
		if err := report.checkMarkers(cmd.Context(), s); err != nil {
			return err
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

// checkMarkers follows each marker as `show` would.
func (r *verifyReport) checkMarkers(ctx context.Context, s *session.Session) error {
	markers, err := s.Markers()
	if err != nil || len(markers) == 0 {
		return err
	}
	r.Markers = len(markers)
	store, openErr := readArchive(ctx)
	follow := func(string) error { return openErr }
	if openErr == nil {
		defer func() { _ = store.Close() }()
		outputs := store.OutputReader()
		follow = func(ref string) error {
			_, err := outputs.Output(ctx, ref)
			return err
		}
	}
	for _, marker := range markers {
		err := follow(marker.Ref)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			r.DeadMarkers++
			r.Findings.Add(transcript.Warning, deadMarkerCode(err), marker.Line, fmt.Sprintf("the marker %s leads nowhere: %v", marker.Ref, err))
		}
	}
	return nil
}

func deadMarkerCode(err error) string {
	if errors.Is(err, archive.ErrErased) {
		return "erased-output"
	}
	return "dead-marker"
}

func (r *verifyReport) print(cmd *cobra.Command, s *session.Session) {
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
	if r.DeadMarkers > 0 {
		fmt.Fprintf(w, "The agent can't follow %d of its %s. If the session that it was copied from is still on disk,\n"+
			"`gobstopper archive add SOURCE` revives them.\n", r.DeadMarkers, termtext.Plural(r.Markers, "marker"))
	}
}
