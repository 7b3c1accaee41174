package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gobstopper/gobstopper/internal/spelling"
)

// Cobra suggests a name only for a command at the top. This file does so for subcommands and flags.

// didYouMean is the end of an error's message, or "" if no name is near.
func didYouMean(typed, prefix string, names []string) string {
	meant := spelling.Nearest(typed, names)
	if meant == "" {
		return ""
	}
	return "; did you mean " + prefix + meant + "?"
}

// onlySubcommands is the [cobra.PositionalArgs] of a command that takes nothing but a subcommand.
func onlySubcommands(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	return fmt.Errorf("unknown command %q for %q%s", args[0], cmd.CommandPath(), didYouMean(args[0], "", names))
}

// suggestFlag adds to the error for an unknown flag. A flag that follows an unknown subcommand is not the mistake.
func suggestFlag(cmd *cobra.Command, err error) error {
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	if !isUnknown {
		return err
	}
	if args := cmd.Flags().Args(); cmd.HasSubCommands() && len(args) > 0 {
		return onlySubcommands(cmd, args)
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, flag.Name)
		}
	})
	typed := cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName())
	return fmt.Errorf("%w%s", err, didYouMean(typed, "--", names))
}
