package main

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/mcp"
	"github.com/gobstopper/gobstopper/internal/session/catalog"
)

func (a *app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve search and recovery to an agent, over MCP on standard input and output",
		Long: "Gives an agent four read-only tools: search, show, list and plan. They see only the sessions of the\n" +
			"project in which the server is started. The policy flags apply to list and plan.",
		Example: "# For one run\ngobstopper run --mcp -- claude\n\n# For good\nclaude mcp add gobstopper -- gobstopper mcp\ncodex mcp add gobstopper -- gobstopper mcp",
		Args:    cobra.NoArgs,
	}
	flags := addPolicyFlags(cmd, judgeAndLiveFlags...)
	project := cmd.Flags().String("project", "", "serve this directory's sessions, not the current one's")
	all := cmd.Flags().Bool("all-projects", false, "serve the sessions of every project")
	cmd.MarkFlagsMutuallyExclusive("project", "all-projects")
	offerHomeFlags(cmd, a.allHomes()...)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		dir, err := filepath.Abs(*project)
		if err != nil {
			return err
		}
		if _, err := flags.policy(""); err != nil {
			return err
		}
		config := mcp.Config{
			Version: cmp.Or(cmd.Root().Version, "unknown"), Open: readArchiveForTool(cmd.Context()), Homes: a.homes, Policy: flags.policy,
			Figures: readArchive, Cache: catalog.CachePath(), Project: dir, AllProjects: *all,
		}
		return mcp.NewServer(config).Run(cmd.Context(), mcp.Stdio{})
	}
	return cmd
}

// mcpArguments is the command line of an MCP server that has the settings of the command that these flags belong to.
func (a *app) mcpArguments(flags *policyFlags) []string {
	return slices.Concat([]string{"mcp"}, flags.arguments(judgeAndLiveFlags...), a.homeArguments())
}
