package claude

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

func TestAFileIsOversizedOnlyByWhatAResumeWouldSend(t *testing.T) {
	blocks := strings.Repeat(`{"type":"text","text":"a"},`, limits.MaxItems/2-1) + `{"type":"text","text":"a"}`
	half := func(parent, uuid string) string {
		return fmt.Sprintf(`{"parentUuid":%q,"uuid":%q,"type":"user","message":{"content":[%s]}}`+"\n", parent, uuid, blocks)
	}
	full := half("", "a") + half("a", "b")
	over := full + half("b", "c")
	for _, c := range []struct {
		name, text string
		want       bool
	}{
		{"at the limit", full, false},
		{"past it", over, true},
		{"with a sidechain last", over + `{"parentUuid":null,"uuid":"s","isSidechain":true,"type":"user"}`, true},
		{"on another branch", over + half("a", "d"), false},
		{"pinned earlier", over + `{"type":"last-prompt","leafUuid":"a"}`, false},
		{"compacted", over + `{"parentUuid":"c","uuid":"d","type":"system","subtype":"compact_boundary"}`, false},
		{"with a record written again", over + half("", "b") + half("c", "d"), false},
	} {
		if got := isOversized(transcript.FromBytes([]byte(c.text))); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
