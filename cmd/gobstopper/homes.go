package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/client"
	"github.com/gobstopper/gobstopper/internal/fileio"
)

// homeFlag names one client's folder.
type homeFlag struct {
	name, usage string
	dir         *string
}

func (a *app) claudeHome() homeFlag {
	return homeFlag{"claude-home", "Claude Code's folder (default $CLAUDE_CONFIG_DIR, or ~/.claude)", &a.homes.Claude}
}

func (a *app) codexHome() homeFlag {
	return homeFlag{"codex-home", "Codex's folder (default $CODEX_HOME, or ~/.codex)", &a.homes.Codex}
}

func (a *app) devinHome() homeFlag {
	return homeFlag{"devin-home", "Devin's folder (default $DEVIN_DATA_DIR, or ~/.local/share/devin/cli)", &a.homes.Devin}
}

func (a *app) allHomes() []homeFlag { return []homeFlag{a.claudeHome(), a.codexHome(), a.devinHome()} }

// acceptHomeFlags lets every command take the flags, so that an alias or a script can always give them.
// They are hidden: a command that looks in a folder offers its flag with offerHomeFlags.
func (a *app) acceptHomeFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	for _, home := range a.allHomes() {
		flags.StringVar(home.dir, home.name, "", home.usage)
		flags.Lookup(home.name).Hidden = true
	}
}

// offerHomeFlags puts the flags in a command's help, man page and completions.
func offerHomeFlags(cmd *cobra.Command, homes ...homeFlag) {
	for _, home := range homes {
		cmd.Flags().StringVar(home.dir, home.name, "", home.usage)
	}
}

// homeArguments repeats the flags that were given, for a gobstopper that is started in any directory.
func (a *app) homeArguments() []string {
	var args []string
	for _, home := range a.allHomes() {
		if *home.dir != "" {
			args = append(args, "--"+home.name+"="+fileio.Absolute(*home.dir))
		}
	}
	return args
}

// homeVariables hands --claude-home and --codex-home to a client.
func (a *app) homeVariables() []string {
	var variables []string
	if a.homes.Claude != "" {
		variables = append(variables, "CLAUDE_CONFIG_DIR="+fileio.Absolute(a.homes.Claude))
	}
	if a.homes.Codex != "" {
		variables = append(variables, "CODEX_HOME="+fileio.Absolute(a.homes.Codex))
	}
	return variables
}

// setupOf is a client's set-up in the folder that the flags and the environment choose.
func (a *app) setupOf(name string) client.Setup {
	return client.SetupOf(name, append(os.Environ(), a.homeVariables()...))
}
