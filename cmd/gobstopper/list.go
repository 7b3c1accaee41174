package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/gobstopper/gobstopper/internal/session/catalog"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// screenful is how many sessions a terminal is shown unless --limit says otherwise.
const screenful = 20

func (a *app) listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"detect"},
		Short:   "List this directory's sessions, newest first, with what apply would save",
		Example: "gobstopper list\n\n# Every session of every directory\ngobstopper list --all --limit 0\n\n" +
			"# Those of which apply would save most\ngobstopper list --all --sort saving",
		Args: cobra.NoArgs,
	}
	flags := addPolicyFlags(cmd, judgeAndLiveFlags...)
	asJSON := addJSONFlag(cmd)
	all := cmd.Flags().Bool("all", false, "list the sessions of every directory")
	q := catalog.Query{Policy: flags.policy, Cache: catalog.CachePath(), Archive: readArchive}
	order := cmd.Flags().String("sort", "age", "the order: age, newest first, or saving, largest first")
	cmd.Flags().BoolVar(&q.Subagents, "subagents", false, "include the transcripts of subagents, as --json does by default")
	cmd.Flags().IntVar(&q.Limit, "limit", 0, fmt.Sprintf("list only this number of sessions, or all for 0 (default %d on a terminal)", screenful))
	offerHomeFlags(cmd, a.allHomes()...)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if q.Limit < 0 {
			return usagef("--limit is %d; it takes a number of sessions, or 0 for all", q.Limit)
		}
		if *order != "age" && *order != "saving" {
			return usagef("--sort is %q; it takes age or saving", *order)
		}
		q.BySaving = *order == "saving"
		_, err := flags.policy("")
		if err == nil && !*all {
			q.Dir, err = os.Getwd()
		}
		if err != nil {
			return err
		}
		if !cmd.Flags().Changed("subagents") {
			q.Subagents = *asJSON
		}
		if !cmd.Flags().Changed("limit") && !*asJSON && isTerminal(cmd.OutOrStdout()) {
			q.Limit = screenful
		}
		return a.list(cmd, q, *asJSON)
	}
	return cmd
}

func (a *app) list(cmd *cobra.Command, q catalog.Query, asJSON bool) error {
	done := showProgress(cmd, "Reading new and changed sessions")
	listing, err := catalog.List(cmd.Context(), a.homes, q)
	done()
	if err != nil {
		return err
	}
	printNotices(cmd, listing.Notices)
	if asJSON {
		return printJSON(cmd, listing)
	}
	w := cmd.OutOrStdout()
	if len(listing.Sessions) == 0 {
		notice(cmd, "No sessions in %s.", cmp.Or(q.Dir, "the clients' folders; --claude-home, --codex-home and --devin-home name others"))
	} else if _, err := io.WriteString(w, sessionTable(listing.Sessions, q.Dir == "", tableWidth(w), time.Now())); err != nil {
		return err
	}
	if n := listing.Omitted.Older; n > 0 {
		notice(cmd, "Not shown: %s (--limit 0).", termtext.Plural(n, "older session"))
	}
	if n := listing.Omitted.SavingLess; n > 0 {
		notice(cmd, "Not shown: %s with no larger saving (--limit 0).", termtext.Plural(n, "session"))
	}
	if n := listing.Omitted.Subagents; n > 0 {
		notice(cmd, "Not shown: %s (--subagents).", termtext.Plural(n, "subagent transcript"))
	}
	if n := listing.Omitted.Elsewhere; n > 0 {
		notice(cmd, "Not shown: %s of other directories (--all).", termtext.Plural(n, "session"))
	}
	return nil
}

// tableWidth is 80 columns, or all of a terminal that has more.
func tableWidth(w io.Writer) int {
	columns := 0
	if file, ok := w.(openFile); ok {
		columns, _, _ = term.GetSize(int(file.Fd())) // none, for a pipe
	}
	return max(columns, 80)
}

func sessionTable(sessions []catalog.Summary, withProject bool, width int, now time.Time) string {
	names := [][]string{{"ID", "CLIENT", "AGE"}}
	figures := [][]string{{"CONTEXT", "SAVING"}}
	projects := [][]string{{"PROJECT"}}
	for _, s := range sessions {
		names = append(names, []string{termtext.Fit(s.ShortID, 36), s.Client, age(now.Sub(s.Modified))})
		figures = append(figures, []string{countOrDash(s.LiveTokens), countOrDash(s.Saving)})
	}
	left := termtext.Align(names, 2)
	middle := termtext.Align(figures, 0, 1)
	room := width - termtext.Width(left[0])
	if withProject {
		for _, s := range sessions {
			projects = append(projects, []string{termtext.Fit(filepath.Base(cmp.Or(s.Dir, "-")), (room-len(middle[0]))/3)})
		}
		for i, project := range termtext.Align(projects) {
			middle[i] += project
		}
	}
	var table strings.Builder
	fmt.Fprintln(&table, left[0]+middle[0]+"TITLE")
	for i, s := range sessions {
		rest := middle[i+1] + termtext.Fit(markedTitle(s), room-len(middle[0]))
		nextLine := "\n" + strings.Repeat(" ", width-room)
		switch {
		case s.Refused:
			rest += nextLine + strings.Join(termtext.Wrap(s.Error, room), nextLine)
		case s.Error != "":
			rest = strings.Join(termtext.Wrap("unreadable: "+s.Error, room), nextLine)
		}
		fmt.Fprintln(&table, left[i+1]+rest)
	}
	return table.String()
}

// markedTitle is a session's title after whatever sets it apart, as in "proxied copy: Fix the build".
func markedTitle(s catalog.Summary) string {
	var marks []string
	if s.LiveCuts > 0 {
		marks = append(marks, "proxied")
	}
	if s.Subagent {
		marks = append(marks, "subagent")
	}
	if s.Copy {
		marks = append(marks, "copy")
	}
	title := cmp.Or(s.Title, "(untitled)")
	if len(marks) == 0 {
		return title
	}
	return strings.Join(marks, " ") + ": " + title
}

func countOrDash(tokens int64) string {
	if tokens == 0 {
		return "-"
	}
	return termtext.Count(tokens)
}

// age writes a time span in its largest unit.
func age(d time.Duration) string {
	const day, year = 24 * time.Hour, 365 * 24 * time.Hour
	switch {
	case d < time.Minute:
		return "now"
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < day:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d < year:
		return fmt.Sprintf("%dd", d/day)
	}
	return fmt.Sprintf("%dy", d/year)
}
