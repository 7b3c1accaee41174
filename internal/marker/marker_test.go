package marker

import (
	"math"
	"strings"
	"testing"
)

func TestALargeOutputsCommandAsksForAPage(t *testing.T) {
	hash := [32]byte{0xab, 0xcd}
	for size, command := range map[int64]string{
		12_000: "gobstopper show abcd000000000000",
		12_001: "gobstopper show abcd000000000000 --max-bytes 24000 --max-lines 1900",
	} {
		if text := WithRef(size, hash); !strings.HasSuffix(text, command) {
			t.Errorf("the marker for %d bytes is %q", size, text)
		}
	}
}

func TestAMarkerOfAnySizeIsRecognisedAndItsLengthKnown(t *testing.T) {
	for _, size := range []int64{0, 9, 10, largestUnpaged, largestUnpaged + 1, PageBytes + 1, math.MaxInt64} {
		text := WithRef(size, [32]byte{1})
		if !Starts([]byte(text)) || int64(len(text)) != WithRefLen(size) || int64(len(Bare(size))) != BareLen(size) {
			t.Errorf("%q has %d bytes, and WithRefLen gives %d", text, len(text), WithRefLen(size))
		}
	}
}

// Such markers are in archives and in copies.
func TestALargeOutputsMarkerWithoutPagesIsRecognised(t *testing.T) {
	const stored = "[output elided by gobstopper: 48000 bytes; original retained in local history] Files are intact. To read it: gobstopper show abcd000000000000"
	if !Starts([]byte(stored)) {
		t.Error("it is not")
	}
}
