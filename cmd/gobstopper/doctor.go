package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/client"
	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/doctor"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [CLIENT...]",
		Short: "Test each installed client from end to end, and say how to mend what is wrong",
		Long: "Looks for the usual faults in each client's set-up. Then it has the client take one turn in a scratch folder,\n" +
			"against a stand-in provider on loopback, and sees that the requests are routed and cut, that the agent can\n" +
			"follow a marker, and that the archive is sound. It spends no token, and leaves no session behind.\n\n" +
			"Exits with 1 if a client that is on would not work.",
		Args:      clientNames,
		ValidArgs: client.Names,
	}
	asJSON := addJSONFlag(cmd)
	offerHomeFlags(cmd, a.claudeHome(), a.codexHome())
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		checks, err := a.examine(cmd, a.chosenClients(names))
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(cmd, struct {
				Checks []doctor.Check `json:"checks"`
			}{checks})
		} else {
			printChecks(cmd.OutOrStdout(), checks)
		}
		if err == nil && slices.ContainsFunc(checks, func(c doctor.Check) bool { return c.Fatal }) {
			return exitStatus(statusFailed)
		}
		return err
	}
	return cmd
}

func (a *app) examine(cmd *cobra.Command, names []string) ([]doctor.Check, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	var checks []doctor.Check
	anyOn := false
	for _, name := range names {
		done := showProgress(cmd, "Testing "+a.setupOf(name).Title())
		found, isOn := doctor.Examine(cmd.Context(), name, a.setupOf(name), self)
		done()
		checks = append(checks, found...)
		anyOn = anyOn || isOn
	}
	defer showProgress(cmd, "Checking the archive")()
	own := []client.Finding{examineSettings(), examineArchive(cmd.Context())}
	if len(names) == 0 {
		own = append(own, client.Finding{Name: "clients", Detail: "none is installed", Fix: "Install Claude Code, Codex or opencode."})
	}
	return append(checks, doctor.Checks("gobstopper", anyOn, own...)...), cmd.Context().Err()
}

func examineSettings() client.Finding {
	const name = "settings"
	settings, err := config.Sources{}.EveryClient()
	switch {
	case err != nil:
		return client.Finding{Name: name, Detail: err.Error(), Fix: "Correct the file. Until then no new cut is made, and no session is archived."}
	case slices.ContainsFunc(config.Clients, func(c string) bool { return !settings[c].Policy.Enabled }):
		return client.Finding{Name: name, Detail: "new cuts are disabled", Fix: "Run `gobstopper config enable`.", Harmless: true}
	}
	return client.Finding{Name: name, Detail: "they can be read"}
}

// examineArchive checks the user's own archive, and does not create one.
func examineArchive(ctx context.Context) client.Finding {
	const name = "archive"
	var report archive.Report
	err := withArchive(ctx, changeArchive, func(store *archive.Archive) (err error) {
		report, err = store.Check(ctx)
		return err
	})
	switch {
	case errors.Is(err, archive.ErrNoArchive):
		return client.Finding{Name: name, Detail: "there is none yet"}
	case err != nil:
		return client.Finding{Name: name, Detail: err.Error(), Fix: "See that its folder can be written, or run `gobstopper archive repair`."}
	case len(report.Problems) > 0:
		return client.Finding{Name: name, Detail: report.Problems[0].Message, Fix: "Run `gobstopper archive check`, which says what is affected and how to mend it."}
	}
	return client.Finding{Name: name, Detail: termtext.Plural(report.Snapshots, "snapshot") + " and " + termtext.Plural(report.Cuts, "cut") + " read back whole"}
}

func printChecks(w io.Writer, checks []doctor.Check) {
	faults := 0
	for i, c := range checks {
		if i == 0 || c.Client != checks[i-1].Client {
			fmt.Fprintln(w, c.Client)
		}
		verdict := "ok"
		switch {
		case c.Fatal:
			verdict = "FAULT"
			faults++
		case !c.OK:
			verdict = "note"
		}
		fmt.Fprintf(w, "  %-5s  %-9s  %s\n", verdict, c.Name, termtext.Line(c.Detail))
		if !c.OK {
			fmt.Fprintf(w, "  %-5s  %-9s  %s\n", "", "", termtext.Line(c.Fix))
		}
	}
	if faults == 0 {
		fmt.Fprintln(w, "\nWhatever is on works.")
		return
	}
	fmt.Fprintf(w, "\n%s to mend.\n", termtext.Plural(faults, "fault"))
}
