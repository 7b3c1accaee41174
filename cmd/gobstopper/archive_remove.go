package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/session/search"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// removalReport is what prune and forget print.
type removalReport struct {
	// Removed is false for a preview.
	Removed   bool         `json:"removed"`
	Snapshots snapshotList `json:"snapshots"`
	Cuts      int          `json:"cuts"`
	Bytes     int64        `json:"bytes"`
	Notices   []string     `json:"notices"`
}

func reportRemoval(cmd *cobra.Command, r *archive.Removal, removed, asJSON bool, notices ...string) error {
	report := removalReport{Removed: removed, Snapshots: listSnapshots(r.Snapshots), Cuts: r.Cuts, Bytes: r.Bytes, Notices: append([]string{}, notices...)}
	printNotices(cmd, notices)
	if asJSON {
		return printJSON(cmd, report)
	}
	what := fmt.Sprintf("%s and %s of the proxy, freeing %s.", termtext.Plural(len(r.Snapshots), "snapshot"), termtext.Plural(r.Cuts, "cut"), humanize.Bytes(uint64(r.Bytes)))
	switch {
	case len(r.Snapshots) == 0 && r.Cuts == 0 && r.Bytes == 0:
		what = "There is nothing to remove."
	case removed:
		what = "Removed " + what
	default:
		what = "Would remove " + what + " Add --yes to do it."
	}
	err := report.Snapshots.print(cmd)
	fmt.Fprintln(cmd.OutOrStdout(), what)
	return err
}

func (a *app) archivePruneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Remove what is no longer needed; a preview unless --yes",
		Long: "Removes each snapshot whose every byte is in a later state of its session, and the proxy's cuts for\n" +
			"conversations that have no session file and were not used for 90 days. A snapshot that a surviving copy's\n" +
			"markers point into always stays.",
		Example: "gobstopper archive prune\n\n# Also drop sessions that were last archived over a year ago\ngobstopper archive prune --older-than 365d --yes",
		Args:    cobra.NoArgs,
	}
	asJSON := addJSONFlag(cmd)
	yes := cmd.Flags().BoolP("yes", "y", false, "really remove")
	olderThan := cmd.Flags().String("older-than", "", "also remove snapshots added before this age (90d) or date (2026-03-02)")
	offerHomeFlags(cmd, a.claudeHome(), a.codexHome())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		keep, err := a.retention(*olderThan)
		if err != nil {
			return err
		}
		open := readArchive
		prune := (*archive.Archive).Prunable
		if *yes {
			open = changeArchive
			prune = (*archive.Archive).Prune
		}
		removal := new(archive.Removal)
		err = allowNoArchive(cmd, withArchive(cmd.Context(), open, func(store *archive.Archive) (err error) {
			defer showProgress(cmd, "Pruning")()
			removal, err = prune(store, cmd.Context(), keep)
			return err
		}))
		if err != nil {
			return err
		}
		return reportRemoval(cmd, removal, *yes, *asJSON)
	}
	return cmd
}

func (a *app) retention(olderThan string) (keep archive.Retention, err error) {
	if strings.HasSuffix(olderThan, "m") {
		return keep, usagef("--older-than: %q could be minutes or months; give hours, days or weeks, such as 180d", olderThan)
	}
	keep.Now = time.Now()
	if olderThan != "" {
		keep.Before, err = search.ParseTime(olderThan, keep.Now)
		if err != nil {
			return keep, usagef("--older-than: %v", err)
		}
	}
	homes := a.homes
	homes.DevinReader = nil // its store holds no copy and no proxied session, so it need not be readable
	entries, err := homes.Find()
	if err != nil {
		return keep, fmt.Errorf("can't tell which sessions still exist: %w", err)
	}
	saved := map[string]bool{}
	for _, entry := range entries {
		saved[entry.ID] = true
	}
	keep.Exists = func(id, path string) bool {
		_, err := os.Lstat(path)
		return saved[id] || path != "" && !errors.Is(err, fs.ErrNotExist)
	}
	return keep, nil
}
