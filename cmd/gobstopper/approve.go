package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/client"
)

// approveCommand is the hook that `run` gives Claude Code. A status of 2 would block the agent's call, so no input leads to one.
func (*app) approveCommand() *cobra.Command {
	return &cobra.Command{
		Use:    client.ApproveCommand,
		Short:  "As Claude Code's PreToolUse hook, approve a command that only reads the archive",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			return client.AnswerClaudeHook(cmd.InOrStdin(), cmd.OutOrStdout(), self, os.Getenv("PATH"))
		},
	}
}
