package archive

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestAPruneMakesRoomOnAFullDisk(t *testing.T) {
	dir := t.TempDir()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=24m"); err != nil {
		t.Skipf("no small disk can be made: %v", err)
	}
	t.Cleanup(func() { noError(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
	a := sure(Open(dir))
	for _, id := range []string{"a", "b", "c"} {
		sure(a.Keep(t.Context(), newSample(id, 4<<20).added()))
	}
	noError(t, a.Close())
	filler := sure(os.Create(filepath.Join(dir, "filler")))
	if _, err := io.Copy(filler, rand.Reader); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("the disk was not filled: %v", err)
	}
	noError(t, filler.Close())

	a = openAt(t, dir)
	before := sizeOf(a)
	keep := nothingSurvives()
	keep.Before = keep.Now
	if removed := sure(a.Prune(t.Context(), keep)); len(removed.Snapshots) != 3 || sizeOf(a) > before/4 {
		t.Errorf("%d snapshots were removed, and %d bytes of %d are left", len(removed.Snapshots), sizeOf(a), before)
	}
	wantWhole(t, a)
}
