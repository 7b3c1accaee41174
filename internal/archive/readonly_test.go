package archive

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// boundByModes reports whether file modes bind this process. For root it
// runs the test again where they do: in a user namespace that maps nobody.
func boundByModes(t *testing.T) bool {
	if os.Getuid() > 0 {
		return true
	}
	if exec.Command("unshare", "--user", "true").Run() != nil {
		t.Skip("file modes do not bind this user, and no user namespace can be made")
	}
	if out, err := exec.Command("unshare", "--user", os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	return false
}

// readOnlyCopy copies an archive's folder as it is now, and takes away the right to write there.
func readOnlyCopy(t *testing.T, a *Archive) string {
	dir := t.TempDir()
	for _, entry := range sure(os.ReadDir(a.dir)) {
		noError(t, os.WriteFile(filepath.Join(dir, entry.Name()), sure(os.ReadFile(filepath.Join(a.dir, entry.Name()))), 0o400))
	}
	noError(t, os.Chmod(dir, 0o500))
	t.Cleanup(func() { noError(t, os.Chmod(dir, 0o700)) })
	return dir
}

func TestReadingNeedsNoRightToWrite(t *testing.T) {
	if !boundByModes(t) {
		return
	}
	s, a := newSample("kept", 10_000), openAt(t, t.TempDir())
	sure(a.Keep(t.Context(), s.snapshot()))
	atRest := readOnlyCopy(t, a)

	// This is more than SQLite's cache holds, so it reaches the file: a kill now leaves it half written.
	tx := sure(a.db.Begin())
	sure(tx.Exec(`UPDATE chunks SET data = zeroblob(4000000)`))
	midWrite := readOnlyCopy(t, a)
	noError(t, tx.Rollback())

	for dir, copied := range map[string]bool{atRest: false, midWrite: true} {
		reader := sure(OpenReadOnly(dir))
		wantOutputs(t, reader, s)
		wantWhole(t, reader)
		noError(t, reader.Close())
		if _, err := os.Stat(reader.dir); reader.temporary != copied || (err != nil) != copied {
			t.Errorf("a private copy was read: %v, want %v; afterwards its folder gives %v", reader.temporary, copied, err)
		}
	}
}
