package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/client"
	"github.com/gobstopper/gobstopper/internal/mcp"
	"github.com/gobstopper/gobstopper/internal/proxy/detached"
)

// keeperCommand is the MCP server that `on` gives Codex, which starts it with every session. It offers the agent nothing.
func (a *app) keeperCommand() *cobra.Command {
	return &cobra.Command{
		Use:    client.KeeperCommand,
		Short:  "As an MCP server of Codex, keep its proxy running and archive its sessions",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			codex := os.Getppid()
			codexDir, specs, err := client.CodexProxies(os.Environ(), codex)
			if err == nil {
				err = keepProxies(cmd.Context(), specs)
			}
			if err == nil {
				a.homes.Codex = codexDir
				a.archiveSoon("codex", 0)
				defer a.archiveSoon("codex", codex)
			}
			return mcp.NewIdleServer(cmp.Or(cmd.Root().Version, "unknown"), err).Run(cmd.Context(), mcp.Stdio{})
		},
	}
}

func keepProxies(ctx context.Context, specs []detached.Spec) error {
	// Unlike the executable's own path, the one in Codex's settings still leads to a program after an upgrade.
	program := detached.Program{Path: os.Args[0]}
	for _, spec := range specs {
		if err := program.Keep(ctx, spec); err != nil {
			return fmt.Errorf("no proxy could be started: %w. Run `gobstopper doctor`", err)
		}
	}
	return nil
}
