package live

import (
	"fmt"
	"testing"

	"github.com/gobstopper/gobstopper/internal/format/formattest"
)

func TestADirectoryEndsWithItsBlockOfText(t *testing.T) {
	body := `{"system":[{"type":"text","text":"Hello."},{"type":"text","text":"Working directory: /srv/app"},{"type":"text","text":"Be brief"}],` +
		`"messages":[{"role":"user","content":"Go"}]}`
	dirs := sure(statedDirectories(formattest.Load(t, messages.Format, []byte(body))))
	equal(t, "directories", fmt.Sprint(dirs), "[/srv/app]")
}
