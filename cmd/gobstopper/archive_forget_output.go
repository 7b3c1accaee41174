package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/session/erase"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// erasureReport is what forget prints for one output. Its snapshots and cuts are those that held it, and they stay.
type erasureReport struct {
	removalReport
	Output string `json:"output"`
}

// forgetOutput erases the output that a ref stands for or, unless yes is set, says where it is.
func forgetOutput(cmd *cobra.Command, store *archive.Archive, ref string, yes, asJSON bool) error {
	work := erase.Preview
	if yes {
		work = erase.Output
	}
	done := showProgress(cmd, "Looking through the archive")
	output, err := store.Resolve(cmd.Context(), ref)
	var erasure *archive.Erasure
	if err == nil {
		erasure, err = work(cmd.Context(), store, ref)
	}
	done()
	if err != nil {
		return err
	}
	report := erasureReport{Output: erasure.Outputs[0].String(), removalReport: removalReport{
		Removed: yes, Snapshots: listSnapshots(erasure.Snapshots), Cuts: len(erasure.Cuts), Bytes: int64(len(output.Text)), Notices: []string{},
	}}
	for _, other := range erasure.Outputs[1:] {
		report.Notices = append(report.Notices, fmt.Sprintf("Output %s has the same text, and goes with it.", other))
	}
	if yes {
		report.Notices = slices.Concat(report.Notices, erasureWarnings(erasure), leftoverWarnings(store, "the output"))
	}
	printNotices(cmd, report.Notices)
	if asJSON {
		return printJSON(cmd, report)
	}
	err = report.Snapshots.print(cmd)
	what := fmt.Sprintf("output %s (%s) from %s and %s of the proxy.", report.Output, termtext.Plural(len(output.Text), "byte"),
		termtext.Plural(len(erasure.Snapshots), "snapshot"), termtext.Plural(report.Cuts, "cut"))
	if yes {
		fmt.Fprintln(cmd.OutOrStdout(), "Erased "+what)
	} else {
		fmt.Fprintln(cmd.OutOrStdout(), "Would erase "+what+" Add --yes to do it.")
	}
	return err
}

func erasureWarnings(e *archive.Erasure) []string {
	var sessions []string
	for _, s := range e.Snapshots {
		sessions = append(sessions, cmp.Or(s.Path, s.Session))
	}
	for _, cut := range e.Cuts {
		if id := cut.Conversation.Session; !slices.ContainsFunc(e.Snapshots, func(s archive.Snapshot) bool { return s.Session == id }) {
			sessions = append(sessions, "the client's own file of session "+id)
		}
	}
	notices := []string{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(sessions))) {
		notices = append(notices, "warning: only the archive was changed, not "+name)
	}
	if len(e.Cuts) > 0 {
		notices = append(notices, "A proxy that is running sends its marker as before. A later one leaves out the outline, which costs that session its cache once.")
	}
	return append(notices, "A prompt, a call or another output may repeat what it said; `gobstopper search` finds those.")
}
