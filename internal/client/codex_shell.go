package client

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/internal/tomledit"
)

// Codex runs the agent's commands in a login shell, which on some systems starts its PATH afresh. A PATH in config.toml
// would mend that, and would hide the user's own from then on. So bash is given a file to run, which adds one folder.

const codexShellFile = "shell.sh"

// letAgentFind sees that the agent's shell finds gobstopper, with additions to the record and the folder if it takes any.
func (s codexSetup) letAgentFind(ctx context.Context, program string, plain []byte, record *codexRecord, ours folder, change *Change) {
	if len(record.Routes) == 0 || s.loginShellFinds(ctx, program) {
		return
	}
	hasOwnFile := tomledit.Has(plain, codexShellKey...) || !slices.Contains([]string{"", ours.path(codexShellFile)}, s.env.get("BASH_ENV"))
	if filepath.Base(s.shell()) != "bash" || hasOwnFile {
		change.notef("warning: the agent can follow a marker only if your login shell finds gobstopper. Add %s to its PATH.", filepath.Dir(program))
		return
	}
	record.ShellFile = ours.path(codexShellFile)
	_, isInline := tomledit.Value(plain, codexShellTable[0]) // no header may add to such a table
	record.NewTable = !isInline && !tomledit.Has(plain, codexShellTable...)
	bin := shellWord(filepath.ToSlash(filepath.Dir(ours.path(launcherFile))))
	ours.files[launcherFile] = launcher(program)
	ours.files[codexShellFile] = []byte(`case :$PATH: in *:` + bin + `:*) ;; *) PATH=` + bin + `:$PATH ;; esac` + "\n")
}

func (s codexSetup) shell() string { return cmp.Or(s.env.get("SHELL"), "bash") }

// loginShellFinds reports whether `gobstopper` is a program in a login shell that inherits this environment.
func (s codexSetup) loginShellFinds(ctx context.Context, program string) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	shell := exec.CommandContext(ctx, s.shell(), "-l", "-c", "command -v "+programName)
	shell.Env = append(slices.Clone(s.env), "BASH_ENV=") // ours is set if the agent itself runs `on`
	shell.WaitDelay = time.Second
	printed, err := shell.Output()
	if errors.Is(err, exec.ErrNotFound) { // as on Windows, where no shell resets the PATH
		return leadsTo(s.env.get("PATH"), program)
	}
	lines := strings.Split(strings.TrimSpace(string(printed)), "\n") // a profile may print something first
	return isSameFile(lines[len(lines)-1], program)
}
