package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/protocol"
	"github.com/gobstopper/gobstopper/internal/proxy/detached"
)

// Names lists the clients that can be turned on.
var Names = []string{"claude", "codex", "opencode"}

// Mode says whether a client that is on sends its requests through a proxy.
type Mode string

// The modes. Each but the first is the flag that chooses it.
const (
	// ProxyUnlessPolicy uses a proxy, except where that would switch off an organisation's policy.
	ProxyUnlessPolicy Mode = ""
	AlwaysProxy       Mode = "--proxy"
	NeverProxy        Mode = "--no-proxy"
)

func (m Mode) flags() []string { return strings.Fields(string(m)) }

// modeIn is the mode that a list of flags chooses.
func modeIn(flags []string) Mode {
	for _, mode := range []Mode{AlwaysProxy, NeverProxy} {
		if slices.Contains(flags, string(mode)) {
			return mode
		}
	}
	return ProxyUnlessPolicy
}

// Installation is what `on` sets a client up with.
type Installation struct {
	// Program is the path by which the client starts gobstopper.
	Program string
	Mode    Mode
}

// Setup turns one client on and off. The user's files are written only by a [Change].
type Setup interface {
	// Title is the client's name for a person.
	Title() string
	// Dir is the folder of the client's settings.
	Dir() string
	// Installed returns what the client is set up with, or nil if it is off.
	Installed() (*Installation, error)
	On(ctx context.Context, with Installation) (*Change, error)
	Off() (*Change, error)
	// Examine looks for what would keep the client from working, without starting a session.
	Examine(ctx context.Context) []Finding
	// Rehearse turns a copy of the client's set-up on, in a scratch folder.
	Rehearse(ctx context.Context, r Rehearsal) (*Trial, error)
}

// SetupOf returns the setup of one of [Names], for a user with this environment.
func SetupOf(name string, env []string) Setup {
	in := invocation{env: env}
	return map[string]Setup{"claude": claudeSetup{in}, "codex": codexSetup{in}, "opencode": opencodeSetup{in}}[name]
}

// IsPresent reports whether a client is installed. An editor's extension or a desktop app shows only by its folder.
func IsPresent(name string, setup Setup) bool {
	_, notOnPath := exec.LookPath(name)
	_, noFolder := os.Stat(setup.Dir())
	return notOnPath == nil || noFolder == nil
}

// Change is what it takes to turn a client on or off.
type Change struct {
	// Steps say what will be written. There are none if the client is already as it should be.
	Steps []string
	// Notes are what the user should know of the result.
	Notes []string
	// StaysOff is set if the client can't be turned on. The notes say why.
	StaysOff bool

	// proxies must be seen to start, by program, before anything is written.
	proxies []detached.Spec
	program string
	write   func() error
}

func (c *Change) stepf(format string, args ...any) {
	c.Steps = append(c.Steps, fmt.Sprintf(format, args...))
}

func (c *Change) notef(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

// UsesProxy reports whether the client will have a proxy.
func (c *Change) UsesProxy() bool { return len(c.proxies) > 0 }

// Apply makes the change. If it is interrupted at any point, the client still has a working route.
func (c *Change) Apply(ctx context.Context) error {
	if len(c.Steps) == 0 {
		return nil
	}
	protocol.Step("client.Apply")
	for _, spec := range c.proxies {
		if err := (detached.Program{Path: c.program}).Try(ctx, spec); err != nil {
			return fmt.Errorf("no proxy could be started, so nothing was changed: %w", err)
		}
	}
	return c.write()
}

// LastingPath returns the path of this program that is likeliest to outlast an upgrade. A package manager moves
// the file itself with each version, and keeps a link to it on the PATH.
func LastingPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if strings.Contains(self, string(filepath.Separator)+"go-build") {
		return "", errors.New("`go run` does not keep the program, so a client could not start it later; run `go install ./cmd/gobstopper` first")
	}
	return lastingPath(self), nil
}

func lastingPath(self string) string {
	for _, name := range []string{programName, os.Args[0]} {
		if found, err := exec.LookPath(name); err == nil && isSameFile(found, self) {
			return fileio.Absolute(found)
		}
	}
	return self
}
