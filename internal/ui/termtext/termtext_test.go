package termtext

import (
	"runtime"
	"testing"
)

func TestTextStaysText(t *testing.T) {
	if got := Safe("a\x1b[2J\u009b\u202e\r\n\tb"); got != "a␛[2J\ufffd\ufffd␍\n\tb" {
		t.Errorf("Safe gives %q", got)
	}
	if got := Line(" a\n\tb\a"); got != "a b␇" {
		t.Errorf("Line gives %q", got)
	}
	want := `cd '/it'\''s $(here)' '' a-b/c.d`
	if runtime.GOOS == "windows" {
		want = `cd '/it''s $(here)' '' a-b/c.d`
	}
	if got := Command("cd", "/it's $(here)", "", "a-b/c.d"); got != want {
		t.Errorf("Command gives %s", got)
	}
}
