package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/session/search"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

type searchFlags struct {
	*matchFlags
	kinds                                []string
	session, project, tool, since, until string
	limit                                int
}

func (a *app) searchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "search TEXT",
		Short: "Find text in archived sessions and elided output",
		Long: "Searches every archived session, its side files, and every output that the proxy elided. Matches come\n" +
			"newest first, each once, with the command or file behind it and the `gobstopper show` that prints its lines.",
		Example: "gobstopper search 'connection refused'\n\n" +
			"# What was cut from this directory's newest session\ngobstopper search --session latest --kind result -C 3 panic\n\n" +
			"# Last month's failed tests in this project\n" +
			"gobstopper search --project . --since 30d --tool Bash --regex '^--- FAIL: \\w+'\n\n" +
			"# Text that starts with a dash\ngobstopper search -- --force",
		Args: oneArgument("one TEXT; quote it if it has spaces"),
	}
	f := searchFlags{matchFlags: addMatchFlags(cmd)}
	flags := cmd.Flags()
	asJSON := addJSONFlag(cmd)
	flags.StringVar(&f.session, "session", "", "only this session or copy, and what was cut from it: an id, a prefix of one, a path, or \"latest\"")
	flags.StringVar(&f.project, "project", "", "only sessions that ran in this directory or below it")
	flags.StringVar(&f.tool, "tool", "", "only calls and results of the tool with this name")
	flags.StringSliceVar(&f.kinds, "kind", nil, "only matches of these kinds: "+search.KindNames)
	flags.StringVar(&f.since, "since", "", "nothing before this date (2026-03-02) or age (36h, 30d)")
	flags.StringVar(&f.until, "until", "", "nothing after this date or age")
	flags.IntVar(&f.limit, "limit", 20, "give at most this number of matches; 0 gives all")
	offerHomeFlags(cmd, a.allHomes()...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		query, err := f.query(args[0])
		if err != nil {
			return usageError{err}
		}
		query.Homes = &a.homes
		results := search.Results{Matches: []search.Match{}}
		err = withArchive(cmd.Context(), readArchive, func(store *archive.Archive) error {
			defer showProgress(cmd, "Searching")()
			if f.session != "" {
				query.Scope, err = search.FindScope(cmd.Context(), store, a.homes, f.session, fileio.Absolute("."))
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
		printMatches(cmd.OutOrStdout(), results.Matches, query.Context, f.grepArguments(args[0]))
		explainResults(cmd, results, query.Scope, f.regexHint(args[0]))
		return withCheckHint(err)
	}
	return cmd
}

func (f *searchFlags) query(text string) (q search.Query, err error) {
	q.Tool = f.tool
	q.Limit = f.limit
	q.Context = f.context()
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
	q.Kinds, err = search.ParseKinds(f.kinds)
	if err != nil {
		return q, fmt.Errorf("--kind: %w", err)
	}
	q.Pattern, err = f.compile(text)
	datesErr := q.Between(f.since, f.until, time.Now())
	return q, errors.Join(err, datesErr)
}

// explainResults says what the matches leave out.
func explainResults(cmd *cobra.Command, results search.Results, scope *search.Scope, hint string) {
	switch {
	case results.More:
		notice(cmd, "\nThere are older matches; raise --limit to see them.")
	case len(results.Matches) > 0:
	case scope == nil:
		notice(cmd, "No matches.%s Only archived sessions are searched; `gobstopper archive add --all` adds the others.", hint)
	case results.NothingArchived:
		notice(cmd, "No matches: nothing of this session is in the archive. `%s` adds it.", addCommand(scope))
	default:
		notice(cmd, "No matches.%s Only what was cut from the session, or archived, is searched; `%s` adds the rest.", hint, addCommand(scope))
	}
}

func addCommand(scope *search.Scope) string {
	return termtext.Command("gobstopper", "archive", "add", cmp.Or(scope.Path, scope.ID))
}
