package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

func archiveCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Read and hash everything, and name what is damaged",
		Long:  "Exits with 1 if anything is damaged, and names the snapshots and cuts that it affects. Changes nothing.",
		Args:  cobra.NoArgs,
	}
	asJSON := addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		report := archive.Report{Problems: []archive.Problem{}}
		err := allowNoArchive(cmd, withArchive(cmd.Context(), readArchive, func(store *archive.Archive) (err error) {
			defer showProgress(cmd, "Checking")()
			report, err = store.Check(cmd.Context())
			return err
		}))
		switch {
		case err != nil:
			return err
		case *asJSON:
			err = printJSON(cmd, report)
		default:
			printCheck(cmd.OutOrStdout(), report)
		}
		printNotices(cmd, report.Notices)
		if err == nil && len(report.Problems) > 0 {
			return fmt.Errorf("%w: `gobstopper archive repair` mends the database's own structure, `gobstopper archive add SESSION` "+
				"a snapshot whose session is still on disk, and `gobstopper archive forget` removes one", archive.ErrDamaged)
		}
		return err
	}
	return cmd
}

func printProblems(w io.Writer, problems []archive.Problem) {
	for _, p := range problems {
		fmt.Fprintln(w, "damaged:", termtext.Line(p.Message))
		if len(p.Snapshots) > 0 {
			fmt.Fprintf(w, "  affects %s: %s\n", termtext.Plural(len(p.Snapshots), "snapshot"), termtext.Line(strings.Join(p.Snapshots, ", ")))
		}
		if len(p.Cuts) > 0 {
			fmt.Fprintf(w, "  affects %s of the proxy: %v\n", termtext.Plural(len(p.Cuts), "cut"), p.Cuts)
		}
	}
}

func printCheck(w io.Writer, report archive.Report) {
	printProblems(w, report.Problems)
	fmt.Fprintf(w, "Checked %s, %s and %s (%s): %s.\n", termtext.Plural(report.Snapshots, "snapshot"), termtext.Plural(report.Cuts, "cut"),
		termtext.Plural(report.Outputs, "output"), humanize.Bytes(uint64(report.Bytes)), termtext.Plural(len(report.Problems), "problem"))
}
