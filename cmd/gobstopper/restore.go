package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/session/restore"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

func (a *app) restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "restore SNAPSHOT|SESSION",
		Aliases: []string{"undo"},
		Short:   "Get an original back from the archive",
		Long: "Puts an archived session back, with its side files, and prints the command that resumes it. A copy's id or\n" +
			"path stands for that copy's original, any other session's for its last archived state, and \"latest\" for\n" +
			"this directory's last snapshot. No file is ever replaced: if the session has changed since, the snapshot\n" +
			"comes back under a fresh id.",
		Example: "gobstopper restore latest\n\n# The exact bytes, in a file of your choice\ngobstopper restore 3f2a9c1d0b7e4a55 --out original.jsonl",
		Args:    oneArgument(`one snapshot's id, or a session's id or path, or "latest"`),
	}
	asJSON := addJSONFlag(cmd)
	out := addOutputFlag(cmd, "out", "write the exact original to this file, and nothing else")
	offerHomeFlags(cmd, a.claudeHome(), a.codexHome())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		open := changeArchive
		if *out != "" {
			open = readArchive
		}
		return withArchive(cmd.Context(), open, func(store *archive.Archive) error {
			result, err := a.restore(cmd, store, args[0], *out)
			if err != nil {
				return err
			}
			printNotices(cmd, result.Notices)
			if *asJSON {
				return printJSON(cmd, result)
			}
			return printRestored(cmd, result)
		})
	}
	return cmd
}

func (a *app) restore(cmd *cobra.Command, store *archive.Archive, name, out string) (*restore.Result, error) {
	defer showProgress(cmd, "Restoring")()
	ctx := cmd.Context()
	release, err := store.Hold(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	name, err = resolveLatest(ctx, store, name, false)
	if err != nil {
		return nil, err
	}
	snapshot, err := store.Find(ctx, name)
	if err != nil {
		return nil, err
	}
	if out != "" {
		return restore.File(ctx, store, snapshot, out)
	}
	return restore.Session(ctx, store, a.homes, snapshot)
}

// resolveLatest turns the name "latest" into the id of this directory's last snapshot.
// With exactDir, the session must have begun in this very directory.
func resolveLatest(ctx context.Context, store *archive.Archive, name string, exactDir bool) (string, error) {
	if name != "latest" {
		return name, nil
	}
	snapshots, err := store.Snapshots(ctx)
	if err != nil {
		return "", err
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	locate := func(s archive.Snapshot) session.Location {
		return session.Location{Client: s.Client, Path: s.Path, Dir: s.Dir, Secondary: s.Subagent}
	}
	for s := range session.Nearest(dir, snapshots, locate) {
		if !s.Subagent && (!exactDir || session.SameDir(s.Dir, dir)) {
			return s.ID, nil
		}
	}
	return "", errors.New("latest: no session of this directory is in the archive; `gobstopper archive list` shows what is")
}

func printRestored(cmd *cobra.Command, r *restore.Result) error {
	label := map[restore.Status]string{restore.Restored: "Restored", restore.Present: "Still there", restore.Copied: "Written"}
	rows := [][]string{{"Snapshot", r.Snapshot}, {label[r.Status], r.Path}}
	if r.SideFiles > 0 {
		rows = append(rows, []string{"Beside it", termtext.Plural(r.SideFiles, "side file")})
	}
	if err := printTable(cmd.OutOrStdout(), rows); err != nil || r.Resume == nil {
		return err
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "\nTo resume:\n  %s\n", commandLine(r.Dir, r.Resume))
	return err
}
