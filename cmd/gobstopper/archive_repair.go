package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

type repairReport struct {
	// SetAside lists the new paths of the damaged files.
	SetAside []string `json:"set_aside"`
	Rebuilt  bool     `json:"rebuilt"`
	archive.Report
	DamagedTables []string     `json:"damaged_tables"`
	LostSnapshots snapshotList `json:"lost_snapshots"`
	// Orphans are the paths of the copies whose snapshot was lost.
	Orphans []string `json:"orphaned_copies"`
	// Recovered counts the snapshots that were made for files whose record was lost.
	Recovered int `json:"recovered"`
}

func archiveRepairCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "repair",
		Short: "Save what can be read from a damaged archive",
		Long: "Copies all that can still be read from a damaged database into a new one, and replaces a damaged lock file.\n" +
			"A damaged file is kept under another name, and never deleted. A sound archive is not changed.",
		Example: "gobstopper archive repair\n\n# Then store again what was lost and is still on disk\ngobstopper archive add --all",
		Args:    cobra.NoArgs,
	}
	asJSON := addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		dir, err := archive.DefaultDir()
		if err != nil {
			return err
		}
		done := showProgress(cmd, "Repairing")
		repaired, repairErr := archive.Repair(cmd.Context(), dir)
		done()
		report := newRepairReport(repaired)
		if err := allowNoArchive(cmd, repairErr); err != nil {
			report.printSetAside(cmd.ErrOrStderr())
			return err
		}
		printNotices(cmd, report.Notices)
		switch {
		case *asJSON:
			return printJSON(cmd, report)
		case errors.Is(repairErr, archive.ErrNoArchive):
			report.printSetAside(cmd.OutOrStdout())
		default:
			report.print(cmd.OutOrStdout())
		}
		return nil
	}
	return cmd
}

func newRepairReport(r archive.Repaired) repairReport {
	report := repairReport{
		SetAside:      append([]string{}, r.SetAside...),
		Rebuilt:       r.Rebuilt,
		Report:        r.Report,
		DamagedTables: append([]string{}, r.Tables...),
		LostSnapshots: listSnapshots(r.LostSnapshots),
		Orphans:       []string{},
		Recovered:     r.Recovered,
	}
	report.Problems = append([]archive.Problem{}, r.Problems...)
	for _, c := range r.Orphans {
		report.Orphans = append(report.Orphans, c.Path)
	}
	return report
}

func (r repairReport) printSetAside(w io.Writer) {
	for _, path := range r.SetAside {
		fmt.Fprintf(w, "The damaged file is kept as %s.\n", termtext.Line(path))
	}
}

func (r repairReport) print(w io.Writer) {
	r.printSetAside(w)
	for _, s := range r.LostSnapshots {
		fmt.Fprintln(w, termtext.Line(fmt.Sprintf("lost: snapshot %s of %s", s.ID, s.Path)))
	}
	for _, path := range r.Orphans {
		fmt.Fprintln(w, "lost: the record of where this copy came from:", termtext.Line(path))
	}
	if len(r.DamagedTables) > 0 {
		fmt.Fprintf(w, "lost: an unknown number of rows of these tables: %s\n", strings.Join(r.DamagedTables, ", "))
	}
	if r.Recovered > 0 {
		fmt.Fprintf(w, "recovered: %s of which the name was lost; `gobstopper archive list` shows each as a snapshot\n", termtext.Plural(r.Recovered, "file"))
	}
	printProblems(w, r.Problems)
	holds := fmt.Sprintf("%s, %s and %s", termtext.Plural(r.Snapshots, "snapshot"), termtext.Plural(r.Cuts, "cut"), termtext.Plural(r.Outputs, "output"))
	switch {
	case r.Rebuilt:
		fmt.Fprintf(w, "Saved %s in a new database.\n", holds)
	case len(r.Problems) > 0:
		fmt.Fprintln(w, "The database's structure is sound, so a new one would save nothing more.")
	default:
		fmt.Fprintf(w, "The database is sound, with %s. It was not changed.\n", holds)
		return
	}
	fmt.Fprintln(w, "`gobstopper archive add --all` stores again whatever was lost from sessions that are still on disk.")
}
