//go:build linux

package e2e

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

const (
	clientsVariable = "GOBSTOPPER_CLIENTS"
	requireVariable = "GOBSTOPPER_REQUIRE_CLIENTS"
	// binaryVariable names the binary under test, and tells the test process that it is the isolated one.
	binaryVariable = "GOBSTOPPER_E2E_BINARY"
	systemPath     = "/usr/local/bin:/usr/bin:/bin"
)

// unavailable is why the clients can't be run, or nil.
var unavailable error

func TestMain(m *testing.M) {
	switch {
	case os.Getenv(clientsVariable) == "":
		unavailable = errors.New(clientsVariable + " does not name a folder into which .ci/clients has installed the clients")
	case os.Getenv(binaryVariable) != "":
		unavailable = raiseLoopback()
	default:
		out, err := unshare("true").CombinedOutput()
		if err != nil {
			unavailable = fmt.Errorf("no network namespace can be made: %w: %s", err, out)
			break
		}
		if err := runIsolated(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

func unshare(argv ...string) *exec.Cmd {
	if os.Getuid() != 0 {
		argv = append([]string{"--map-root-user"}, argv...)
	}
	return exec.Command("unshare", append([]string{"--net"}, argv...)...)
}

// runIsolated builds gobstopper, and runs these tests again with no network and none of this environment.
func runIsolated() error {
	dir, err := os.MkdirTemp("", "gobstopper-e2e-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary := filepath.Join(dir, "gobstopper")
	if out, err := exec.Command("go", "build", "-o", binary, "../../../cmd/gobstopper").CombinedOutput(); err != nil {
		return fmt.Errorf("gobstopper does not build: %w\n%s", err, out)
	}
	tests := unshare(os.Args...)
	tests.Env = []string{
		"PATH=" + systemPath, "TMPDIR=" + dir, binaryVariable + "=" + binary,
		clientsVariable + "=" + os.Getenv(clientsVariable), requireVariable + "=" + os.Getenv(requireVariable),
	}
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	return tests.Run()
}

// raiseLoopback brings up the namespace's loopback, having checked that no other interface is up.
func raiseLoopback() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 {
			return fmt.Errorf("this is not a fresh network namespace: %s is up", i.Name)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err == nil {
		request.SetUint16(unix.IFF_UP)
		err = unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
	}
	return errors.Join(err, unix.Close(socket))
}

// skipUnless skips a test that lacks something it needs, or fails it where the clients are required.
func skipUnless(t testing.TB, missing error) {
	t.Helper()
	switch {
	case missing == nil:
	case os.Getenv(requireVariable) == "1":
		t.Fatal(missing)
	default:
		t.Skip(missing)
	}
}
