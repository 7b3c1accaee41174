// Package detached runs a proxy as a process of its own, for clients that were started without `gobstopper run`.
//
// Such a proxy lives while one of its owners does. Its first owner is the client that it was started for, and others
// join with a lease. Its port is the only lock: of several that start for one address, one gets it and the rest end.
// So nothing is kept on disk, and nothing is left to clean up after a crash.
package detached

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/gobstopper/gobstopper/internal/process"
	"github.com/gobstopper/gobstopper/internal/protocol"
	"github.com/gobstopper/gobstopper/internal/proxy"
)

// Command is the subcommand that must call [ReadSpec], and then [Report] once it listens or has failed to.
const Command = "detached-proxy"

// AnyPort is the address with which a proxy takes a free port.
const AnyPort = "127.0.0.1:0"

// Spec describes a proxy. It is handed over on standard input, since a gateway's URL may hold a key.
type Spec struct {
	Client string `json:"client"`
	// Scope says whom the proxy is for: one process, or all that use one folder of settings.
	Scope string `json:"scope"`
	// Gateway is the base URL that the client would use without it, or "" for the provider's own.
	Gateway string `json:"gateway,omitzero"`
	// Dir is the client's directory, if there is only one.
	Dir     string `json:"dir,omitzero"`
	Address string `json:"address"`
	// Owner is the id of the first owner's process.
	Owner int `json:"owner"`
	// Standby is for how long after its start the proxy stays without an owner, unless it is dismissed.
	Standby time.Duration `json:"standby,omitzero"`
}

// Name tells the proxy from any that would send requests elsewhere, or is someone else's.
func (s Spec) Name() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %q %q %q", os.Getuid(), s.Client, s.Scope, s.Gateway))
	return fmt.Sprintf("%x", sum[:8])
}

// ErrForeign reports that something else listens at a proxy's address.
var ErrForeign = errors.New("another program listens there")

// Ask returns the status of the proxy, if it is running.
func (s Spec) Ask(ctx context.Context) (proxy.Status, error) {
	status, err := proxy.Ask(ctx, s.Address)
	if proxy.NobodyListens(err) || err == nil && status.Name == s.Name() {
		return status, err
	}
	return proxy.Status{}, fmt.Errorf("%s: %w", s.Address, ErrForeign)
}

// Program is the gobstopper that runs proxies, with the flags to give it.
type Program struct {
	Path  string
	Flags []string
}

// Started is a proxy that listens.
type Started struct {
	Address string
	Process *os.Process
}

// report is the one line that a proxy prints.
type report struct {
	Address string `json:"address,omitzero"`
	Error   string `json:"error,omitzero"`
}

// startTime is the longest that a proxy may take to listen.
const startTime = 10 * time.Second

// Start starts a proxy, with this process's environment, and waits until it listens.
func (p Program) Start(spec Spec) (Started, error) {
	protocol.Step("detached.Start")
	input, err := json.Marshal(spec)
	if err != nil {
		return Started{}, err
	}
	cmd := exec.Command(p.Path, append([]string{Command}, p.Flags...)...)
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.StdoutPipe()
	if err != nil {
		return Started{}, err
	}
	defer output.Close()
	if err := process.StartDetached(cmd); err != nil {
		return Started{}, err
	}
	giveUp := time.AfterFunc(startTime, func() { _ = cmd.Process.Kill() }) // it fails only if the process has ended
	defer giveUp.Stop()
	line, _ := bufio.NewReader(output).ReadBytes('\n') // what is cut short is no report
	var r report
	if json.Unmarshal(line, &r) != nil {
		return Started{}, fmt.Errorf("%s ended before its proxy listened", p.Path)
	}
	if r.Error != "" {
		return Started{}, errors.New(r.Error)
	}
	return Started{Address: r.Address, Process: cmd.Process}, nil
}

// Try shows that a proxy like this one starts and answers, and ends it again.
func (p Program) Try(ctx context.Context, spec Spec) error {
	spec.Address = AnyPort
	spec.Owner = os.Getpid()
	started, err := p.Start(spec)
	if err != nil {
		return err
	}
	spec.Address = started.Address
	_, err = spec.Ask(ctx)
	return errors.Join(err, started.Process.Kill())
}

// ReadSpec reads what [Program.Start] hands to a proxy.
func ReadSpec(in io.Reader) (Spec, error) {
	var spec Spec
	if err := json.NewDecoder(in).Decode(&spec); err != nil {
		return spec, fmt.Errorf("standard input does not describe a proxy: %w", err)
	}
	return spec, nil
}

// Report tells [Program.Start] where the proxy listens, or why it does not.
func Report(out io.Writer, address string, failure error) error {
	r := report{Address: address}
	if failure != nil {
		r.Error = failure.Error()
	}
	return json.NewEncoder(out).Encode(r)
}
