package check

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// Tool is a program that a suite needs on PATH.
type Tool struct {
	Name string
	// versionArgument is empty for a program that does not tell its version.
	versionArgument string
	install         string
}

const installLean = "install elan, which reads proofs/lean/lean-toolchain, or run " +
	"`micromamba create -p DIR -c conda-forge lean4=4.33.0` and put DIR/bin on PATH"

var (
	goTool      = Tool{"go", "version", "install Go from https://go.dev/dl"}
	z3          = Tool{"z3", "--version", "run `apt-get install z3`, or `brew install z3`"}
	lean        = Tool{"lean", "--version", installLean}
	lake        = Tool{"lake", "--version", installLean}
	leanchecker = Tool{"leanchecker", "", installLean}
	spin        = Tool{"spin", "-V", "run `apt-get install spin`, or `brew install spin`"}
	gcc         = Tool{"gcc", "-dumpversion", "run `apt-get install gcc libc6-dev`, since Spin writes its verifier in C"}
)

var allTools = []Tool{goTool, z3, lean, lake, leanchecker, spin, gcc}

// AllInstalled says how to install the first tool that any suite would miss.
func AllInstalled() error { return installed(allTools) }

func installed(tools []Tool) error {
	for _, tool := range tools {
		if _, err := exec.LookPath(tool.Name); err != nil {
			return fmt.Errorf("%s is not on PATH, so nothing was proved; %s", tool.Name, tool.install)
		}
	}
	return nil
}

// Identity is the version that a tool reports and the hash of its executable.
type Identity struct {
	Version string `json:"version,omitempty"`
	SHA256  string `json:"sha256"`
}

// Identify finds which build of a tool the checks use.
func (t Tree) Identify(tool Tool) (Identity, error) {
	path, err := exec.LookPath(tool.Name)
	if err != nil {
		return Identity{}, err
	}
	executable, err := os.ReadFile(path)
	if err != nil || tool.versionArgument == "" {
		return Identity{SHA256: digest(executable)}, err
	}
	version, err := t.command(leanDir, tool.Name, tool.versionArgument) // elan picks the toolchain by directory
	return Identity{strings.TrimSpace(string(version)), digest(executable)}, err
}
