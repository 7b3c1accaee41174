package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/session"
)

func (a *app) applyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply SESSION",
		Short: "Archive a session and write a smaller copy that its client resumes",
		Long: "Archives the session, writes a copy with markers in the place of stale tool output, and prints the\n" +
			"command that resumes the copy. The source is never written, and no file is ever replaced.",
		Example: "gobstopper apply latest\n\n# Cut as much as the rules allow\ngobstopper apply 5a3b1e00 --floor 1024\n\n" +
			"# Add a summary of your own\ngobstopper apply latest --summary notes.md",
	}
	asJSON := addJSONFlag(cmd)
	out := addOutputFlag(cmd, "out", "write the copy to this file, not where the client will find it")
	a.runWithPlan(cmd, func(p *planReport) error {
		report := &applyReport{planReport: p}
		if p.Status == planned {
			if err := withArchive(cmd.Context(), openArchive, func(store *archive.Archive) error { return report.apply(cmd, store, *out) }); err != nil {
				return err
			}
		}
		printNotices(cmd, p.Notices)
		if *asJSON {
			return printJSON(cmd, report)
		}
		return report.print(cmd.OutOrStdout())
	})
	return cmd
}

type applyReport struct {
	*planReport
	Copy      string `json:"copy,omitempty"`
	SessionID string `json:"session_id,omitempty"`
	Snapshot  string `json:"snapshot,omitempty"`
	// Resume is to be run in Dir. For a control it does the rest of the plan, once Then, if any, is typed.
	Resume []string `json:"resume,omitempty"`
	Then   string   `json:"then,omitempty"`
	Dir    string   `json:"dir,omitempty"`
}

func (r *applyReport) apply(cmd *cobra.Command, store session.Store, out string) error {
	defer showProgress(cmd, "Archiving the session and writing its copy")()
	made, err := r.session.Apply(cmd.Context(), r.compaction, store, out)
	if errors.Is(err, session.ErrNoPlace) {
		return usagef("%w with --out FILE", err)
	}
	if err != nil {
		return err
	}
	r.Copy = made.Path
	r.SessionID = made.ID
	r.Snapshot = made.Snapshot
	r.Resume = made.Resume
	r.Dir = r.session.Dir()
	r.Then = made.Then
	r.Notices = append(r.Notices, made.Notices...)
	return nil
}

func (r *applyReport) print(w io.Writer) error {
	if err := r.planReport.print(w); err != nil || r.Status == noPlan {
		return err
	}
	fmt.Fprintln(w)
	rows := [][]string{{"Copy", r.Copy}, {"Original", "gobstopper restore " + r.Snapshot}}
	purpose := "To resume"
	if r.Copy == "" {
		rows = rows[1:]
		purpose = "To carry it out"
	}
	if err := printTable(w, rows); err != nil || r.Resume == nil {
		return err
	}
	steps := commandLine(r.Dir, r.Resume)
	if r.Then != "" {
		steps += "\nand then type:\n  " + r.Then
	}
	_, err := fmt.Fprintf(w, "\n%s:\n  %s\n", purpose, steps)
	return err
}
