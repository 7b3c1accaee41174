package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/session/search"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

type searchFlags struct {
	regex, ignoreCase                    bool
	session, project, tool, since, until string
	limit                                int
}

func (*app) searchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "search TEXT",
		Short: "Find text in archived sessions and elided output",
		Long: "Searches every archived session, its side files, and every output that the proxy elided. Matches come\n" +
			"newest first, each once, with a ref for `gobstopper show`.",
		Example: "gobstopper search 'connection refused'\n\n# Last month's failed tests in this project\n" +
			"gobstopper search --project . --since 30d --tool Bash --regex '^--- FAIL: \\w+'\n\n" +
			"# Text that starts with a dash\ngobstopper search -- --force",
		Args: oneArgument("one TEXT; quote it if it has spaces"),
	}
	var f searchFlags
	flags := cmd.Flags()
	asJSON := addJSONFlag(cmd)
	flags.BoolVarP(&f.ignoreCase, "ignore-case", "i", false, "match letters of either case")
	flags.BoolVar(&f.regex, "regex", false, "read TEXT as a regular expression (RE2)")
	flags.StringVar(&f.session, "session", "", "only this session: an id, a prefix of one, a path, or \"latest\"")
	flags.StringVar(&f.project, "project", "", "only sessions that ran in this directory or below it")
	flags.StringVar(&f.tool, "tool", "", "only calls and results of the tool with this name")
	flags.StringVar(&f.since, "since", "", "nothing before this date (2026-03-02) or age (36h, 30d)")
	flags.StringVar(&f.until, "until", "", "nothing after this date or age")
	flags.IntVar(&f.limit, "limit", 20, "give at most this number of matches; 0 gives all")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		query, err := f.query(args[0])
		if err != nil {
			return usageError{err}
		}
		results := search.Results{Matches: []search.Match{}}
		err = withArchive(cmd.Context(), readArchive, func(store *archive.Archive) error {
			defer progress(cmd, "Searching")()
			if f.session != "" {
				query.Session, err = findSession(cmd, store, f.session)
				if err != nil {
					return err
				}
			}
			results, err = search.Run(cmd.Context(), store, query)
			return err
		})
		err = allowNoArchive(cmd, err)
		if err != nil && len(results.Matches) == 0 {
			return withCheckHint(err)
		}
		if *asJSON {
			return errors.Join(printJSON(cmd, results), withCheckHint(err))
		}
		printMatches(cmd, results)
		return withCheckHint(err)
	}
	return cmd
}

func (f *searchFlags) query(text string) (q search.Query, err error) {
	q.Tool = f.tool
	q.Limit = f.limit
	if f.limit < 0 {
		return q, errors.New("--limit can't be negative")
	}
	if f.project != "" {
		dir, err := filepath.Abs(f.project)
		if err != nil {
			return q, err
		}
		q.Project = search.Under(dir)
	}
	q.Pattern, err = search.Compile(text, f.regex, f.ignoreCase)
	datesErr := q.Between(f.since, f.until, time.Now())
	return q, errors.Join(err, datesErr)
}

func printMatches(cmd *cobra.Command, results search.Results) {
	w := cmd.OutOrStdout()
	for _, m := range results.Matches {
		what := termtext.Line(cmp.Or(m.File, m.Tool+" "+string(m.Kind)))
		if m.Line > 1 {
			what += ", line " + strconv.Itoa(m.Line)
		}
		from := termtext.Line(fmt.Sprintf("%s %.13s %.50s", m.Client, m.Session, m.Title))
		fmt.Fprintf(w, "%s  %s  %s  (%s)\n    %s\n", m.Ref, m.Time.Local().Format(minuteLayout), what, from, termtext.Line(m.Excerpt))
	}
	switch {
	case len(results.Matches) == 0:
		notice(cmd, "No matches. Only archived sessions are searched; `gobstopper archive add --all` adds the others.")
	case results.More:
		notice(cmd, "\nThere are older matches; raise --limit to see them. `gobstopper show REF` prints a match whole.")
	}
}
