package session

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Each case has these steps: read the file, read it as the last reader, read half of it so, and rewrite it.
func TestARewriteIsNoticedIfAnyReadMayHaveSeenIt(t *testing.T) {
	for steps, want := range map[string]error{
		"read":                             nil,
		"read last":                        nil,
		"read half last":                   nil,
		"read last rewrite":                nil, // all reads agree
		"read rewrite":                     transcript.ErrChanged,
		"read rewrite last":                transcript.ErrChanged,
		"read half rewrite":                transcript.ErrChanged,
		"read last rewrite read":           transcript.ErrChanged,
		"read last rewrite half":           transcript.ErrChanged,
		"read rewrite last rewrite":        transcript.ErrChanged, // it is as it was, but the archive has other bytes
		"read rewrite rewrite read last":   nil,
		"read last rewrite read half last": transcript.ErrChanged,
	} {
		path := filepath.Join(t.TempDir(), "session")
		texts := []string{"first half, and second", "first half, and other!"}
		write := func() {
			if err := os.WriteFile(path, []byte(texts[0]), 0o600); err != nil {
				t.Fatal(err)
			}
			texts[0], texts[1] = texts[1], texts[0]
		}
		write()
		f := must(openFile(path))
		for step := range strings.FieldsSeq(steps) {
			switch step {
			case "read":
				must(f.doc.Bytes(f.doc.Whole()))
			case "last":
				must(f.source.lastReading().Bytes(f.doc.Whole()))
			case "half":
				must(f.source.lastReading().Bytes(transcript.Span{Len: f.doc.Size / 2}))
			case "rewrite":
				write()
			}
		}
		if err := f.source.unchanged(); !errors.Is(err, want) {
			t.Errorf("%s: %v, not %v", steps, err, want)
		}
		f.close()
	}
}
