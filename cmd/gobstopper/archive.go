package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

const minuteLayout = "2006-01-02 15:04"

func (a *app) archiveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "archive",
		Short: "Keep, list, check, repair and remove snapshots of sessions",
		Long: "The archive holds snapshots of sessions and every output that was elided. It is in $XDG_DATA_HOME/gobstopper,\n" +
			"by default ~/.local/share/gobstopper. Nothing in it expires by itself.",
		Example: "# Keep every session, since clients delete old ones\ngobstopper archive add --all",
		Args:    onlySubcommands,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.archiveAddCommand(), archiveListCommand(), archiveCheckCommand(), archiveRepairCommand(), a.archivePruneCommand(), archiveForgetCommand())
	return cmd
}

// allowNoArchive lets a command that has found no archive go on with nothing.
func allowNoArchive(cmd *cobra.Command, err error) error {
	if errors.Is(err, archive.ErrNoArchive) {
		notice(cmd, "Note: %v.", err)
		return nil
	}
	return err
}

func withCheckHint(err error) error {
	if errors.Is(err, archive.ErrDamaged) && !errors.Is(err, archive.ErrCorrupt) { // that one names its own way out
		return fmt.Errorf("%w; `gobstopper archive check` says what that affects", err)
	}
	return err
}

// findSession finds the session that a command line names in the archive, where it may outlive its file.
func findSession(cmd *cobra.Command, store *archive.Archive, name string) (*archive.Session, error) {
	name, err := resolveLatest(cmd.Context(), store, name, true) // what is to be erased is not looked for in other folders
	if err != nil {
		return nil, err
	}
	found, err := store.FindSession(cmd.Context(), name)
	return &found, err
}

type listedSnapshot struct {
	ID        string    `json:"id"`
	Client    string    `json:"client"`
	Session   string    `json:"session_id"`
	Title     string    `json:"title"`
	Dir       string    `json:"dir"`
	Path      string    `json:"path"`
	Bytes     int64     `json:"bytes"`
	SideFiles int       `json:"side_files"`
	Added     time.Time `json:"added"`
}

type snapshotList []listedSnapshot

func listSnapshots(snapshots []archive.Snapshot) snapshotList {
	list := snapshotList{}
	for _, s := range snapshots {
		list = append(list, listedSnapshot{
			ID: s.ID, Client: s.Client, Session: s.Session, Title: s.Title, Dir: s.Dir, Path: s.Path,
			Bytes: s.Source.Size, SideFiles: len(s.Side), Added: s.Added.UTC(),
		})
	}
	return list
}

func (list snapshotList) print(cmd *cobra.Command) error {
	if len(list) == 0 {
		return nil
	}
	rows := [][]string{{"SNAPSHOT", "ADDED", "CLIENT", "SESSION", "SIZE", "TITLE"}}
	for _, s := range list {
		title := fmt.Sprintf("%.60s", cmp.Or(s.Title, s.Path))
		rows = append(rows, []string{s.ID, s.Added.Local().Format(minuteLayout), s.Client, s.Session, humanize.Bytes(uint64(s.Bytes)), title})
	}
	return printTable(cmd.OutOrStdout(), rows)
}

func archiveListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the snapshots, the last added first", Args: cobra.NoArgs}
	asJSON := addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		report := struct {
			Snapshots snapshotList `json:"snapshots"`
			archive.Usage
		}{Snapshots: snapshotList{}}
		err := allowNoArchive(cmd, withArchive(cmd.Context(), readArchive, func(store *archive.Archive) error {
			snapshots, listErr := store.Snapshots(cmd.Context())
			usage, err := store.Usage(cmd.Context())
			report.Snapshots = listSnapshots(snapshots)
			report.Usage = usage
			return errors.Join(listErr, err)
		}))
		switch {
		case err != nil && len(report.Snapshots) == 0:
			return withCheckHint(err)
		case *asJSON:
			return errors.Join(printJSON(cmd, report), withCheckHint(err))
		case report.Bytes > 0:
			defer notice(cmd, "\n%s and %s of the proxy, in %s on disk.", termtext.Plural(len(report.Snapshots), "snapshot"), termtext.Plural(report.Cuts, "cut"), humanize.Bytes(uint64(report.Bytes)))
		}
		return errors.Join(report.Snapshots.print(cmd), withCheckHint(err))
	}
	return cmd
}
