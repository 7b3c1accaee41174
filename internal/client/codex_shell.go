package client

import (
	"context"
	"errors"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/internal/platform"
)

// Codex runs the agent's commands in a login shell, which on some systems starts its PATH afresh. A PATH in config.toml
// would mend that, and would hide the user's own from then on. So bash is given a function of gobstopper's name instead.

// shellFunctionVariable is the variable from which bash takes that function.
const shellFunctionVariable = "BASH_FUNC_" + programName + "%%"

// shellFunction returns the function that the agent's shell needs to follow a marker, or "" if it needs none.
func (c *codexConfig) shellFunction(ctx context.Context, program string) string {
	if platform.Here == platform.Windows { // there the agent's shell is PowerShell, which keeps the PATH that it is given
		return ""
	}
	command := shellWord(program)
	losesArchive := c.inherit == "none" || c.inherit == "core" && c.env.get("XDG_DATA_HOME") != ""
	if losesArchive {
		command = "XDG_DATA_HOME=" + shellWord(c.dataHome()) + " " + command
	} else if c.loginShellFinds(ctx, program) {
		return ""
	}
	return "() { " + command + ` "$@"; }`
}

// examineShell looks for what keeps the function from the agent's shell, if that needs it.
func (c *codexConfig) examineShell(record codexRecord, program string) Finding {
	const name = "shell"
	passes := len(c.onlyVariables) == 0 || slices.ContainsFunc(c.onlyVariables, func(pattern string) bool {
		matches, _ := path.Match(strings.ToLower(pattern), strings.ToLower(shellFunctionVariable)) // a bad pattern matches nothing
		return matches
	})
	finds := record.Function == "" || passes && filepath.Base(c.loginShell()) == "bash"
	if platform.Here == platform.Windows {
		finds = len(record.Routes) == 0 || leadsTo(c.env.get("PATH"), program)
	}
	if finds {
		return sound(name, "the agent's shell finds gobstopper")
	}
	return Finding{
		Name: name, Detail: "the agent's shell does not find gobstopper, so it can't follow a marker",
		Fix: "Add " + filepath.Dir(program) + " to your login shell's PATH. " + onAgain("codex", record.Mode),
	}
}

// loginShell is the shell that Codex runs commands in. It takes bash for one that it does not know.
func (in invocation) loginShell() string {
	if shell := in.env.get("SHELL"); slices.Contains([]string{"bash", "sh", "zsh"}, filepath.Base(shell)) {
		return shell
	}
	return "bash"
}

// loginShellFinds reports whether `gobstopper` is a program in a login shell that inherits this environment.
func (in invocation) loginShellFinds(ctx context.Context, program string) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	shell := exec.CommandContext(ctx, in.loginShell(), "-l", "-c", "command -v "+programName)
	shell.Env = in.env
	shell.WaitDelay = time.Second
	printed, err := shell.Output()
	if errors.Is(err, exec.ErrNotFound) { // then none resets the PATH
		return leadsTo(in.env.get("PATH"), program)
	}
	lines := strings.Split(strings.TrimSpace(string(printed)), "\n") // a profile may print something first
	return isSameFile(lines[len(lines)-1], program)
}
