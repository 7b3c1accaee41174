package client

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/internal/proxy"
)

// Finding is the result of one look at a client's set-up.
type Finding struct {
	Name, Detail string
	// Fix says how to mend the fault. It is "" if there is none to mend.
	Fix string
	// Harmless is set for a fault with which the client works all the same.
	Harmless bool
}

func sound(name, format string, args ...any) Finding {
	return Finding{Name: name, Detail: fmt.Sprintf(format, args...)}
}

// asNotes puts the faults that were found into words for `on`.
func asNotes(findings []Finding) []string {
	var notes []string
	for _, finding := range findings {
		if finding.Fix != "" {
			notes = append(notes, "warning: "+finding.Detail+". "+finding.Fix)
		}
	}
	return notes
}

// onAgain is the advice to repeat `on`, in the mode that the user chose.
func onAgain(client string, mode Mode) string {
	return "Run `" + strings.TrimSpace("gobstopper on "+client+" "+string(mode)) + "`."
}

// examineProgram looks for the gobstopper that a client is set to start.
func examineProgram(client string, with Installation) Finding {
	const name = "program"
	if _, err := exec.LookPath(with.Program); err != nil {
		return Finding{Name: name, Detail: with.Program + " has been moved or deleted", Fix: onAgain(client, with.Mode)}
	}
	if self, err := LastingPath(); err == nil && !isSameFile(self, with.Program) {
		return Finding{Name: name, Detail: "the client starts " + with.Program + ", which is not this gobstopper", Fix: onAgain(client, with.Mode), Harmless: true}
	}
	return sound(name, "%s", with.Program)
}

// examineVersion asks a client for its version, which must be at least the oldest that works.
func (in invocation) examineVersion(ctx context.Context, client, oldest, update string) Finding {
	const name = "version"
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	if _, err := exec.LookPath(client); err != nil {
		return sound(name, "unknown, since %s is not on the PATH", client)
	}
	scratch, err := os.MkdirTemp("", "gobstopper-version-") // a client makes its folders even for this
	if err != nil {
		return sound(name, "unknown: %v", err)
	}
	defer func() { _ = os.RemoveAll(scratch) }() // it is among the system's temporary files
	cmd := exec.CommandContext(ctx, client, "--version")
	cmd.Env = in.scratchEnv(scratch)
	cmd.WaitDelay = time.Second
	printed, err := cmd.Output()
	version := regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(string(printed))
	switch {
	case err != nil || version == "":
		return Finding{Name: name, Detail: "`" + client + " --version` gives no version", Fix: "Install " + client + " again."}
	case slices.Compare(versionNumbers(version), versionNumbers(oldest)) < 0:
		return Finding{Name: name, Detail: fmt.Sprintf("%s %s is too old: it takes %s or later", client, version, oldest), Fix: update}
	}
	return sound(name, "%s", version)
}

func versionNumbers(version string) []int {
	var numbers []int
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part) // it is all digits
		numbers = append(numbers, n)
	}
	return numbers
}

// examineGateway looks for a base URL that leads to a closed port on this machine. A gateway elsewhere is not contacted.
func examineGateway(ctx context.Context, setting, gateway string) Finding {
	const name = "base URL"
	if gateway == "" {
		return sound(name, "the provider's own")
	}
	if !isWebURL(gateway) {
		return Finding{Name: name, Detail: setting + " is not an http or https URL", Fix: "Correct it, or take it out."}
	}
	u, _ := url.Parse(gateway) // it is a URL
	if proxy.CheckAddress(u.Host) == nil {
		connection, err := (&net.Dialer{Timeout: 2 * time.Second}).DialContext(ctx, "tcp", u.Host)
		if err != nil {
			return Finding{Name: name, Detail: setting + " names " + u.Host + ", where nothing listens", Fix: "Start the gateway that it stands for, or take that base URL out."}
		}
		_ = connection.Close() // nothing was sent
	}
	return sound(name, "your gateway at %s", u.Host)
}

// gatewayObstacle completes "The base URL ..." for one that a client's proxy can't take for its upstream. Otherwise it is "".
func gatewayObstacle(gateway string) string {
	u, _ := url.Parse(gateway)
	switch {
	case gateway == "":
		return ""
	case !isWebURL(gateway):
		return "is not an http or https URL"
	case u.Host == proxy.DefaultAddress:
		return "already names the standing proxy, which you no longer need"
	}
	return ""
}
