package platform

import "testing"

func TestWhichSpellingsOfAPathAreOne(t *testing.T) {
	for _, c := range []struct {
		system System
		a, b   string
		areOne bool
	}{
		{Linux, "/A", "/a", false},
		{Linux, "/private/tmp/a", "/tmp/a", false},
		{MacOS, "/private/tmp/Shop", "/tmp/shop", true},
		{MacOS, "/var", "/private/var", true},
		{MacOS, "/private/tmpl", "/tmpl", false},
		{MacOS, "/Users/a/cafe\u0301", "/users/A/CAF\u00c9", true},
		{Windows, `\\?\C:\Shop\src`, `c:/shop/src`, true},
		{Windows, `\\?\UNC\host\share`, `\\host\share`, true},
		{Windows, `D:\shop`, `C:\shop`, false},
	} {
		if got := c.system.Comparable(c.a) == c.system.Comparable(c.b); got != c.areOne {
			t.Errorf("on %s, that %s is %s is %t", c.system, c.a, c.b, got)
		}
	}
}

func TestACommandIsWrittenForTheSystemsShell(t *testing.T) {
	argv := []string{"env", `CODEX_HOME=C:\O'Neil`, "codex", "resume", "a,b", "$x’"}
	for system, want := range map[System]string{
		MacOS:   `cd a && env 'CODEX_HOME=C:\O'\''Neil' codex resume a,b '$x’'`,
		Windows: `cd a; $env:CODEX_HOME='C:\O''Neil'; codex resume 'a,b' '$x’’'`,
	} {
		if got := system.Then("cd a", system.Command(argv...)); got != want {
			t.Errorf("on %s it is %s, want %s", system, got, want)
		}
	}
}

func TestABatchFilesArgumentsStayText(t *testing.T) {
	got, err := BatchLine(`C:\npm\codex.cmd`, `url="a&b"`, `%PATH%`, `C:\dir\`, `\"`, "")
	if want := `cmd.exe /d /e:on /v:off /s /c ""C:\npm\codex.cmd" "url=""a&b""" "%%cd:~,%PATH%%cd:~,%" "C:\dir\\" "\\""" """`; got != want || err != nil {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
	if _, err := BatchLine("codex.cmd", "a\nb"); err == nil {
		t.Error("a line break was passed")
	}
	if !Windows.IsBatchFile(`C:\npm\Codex.CMD`) || Windows.IsBatchFile("codex.exe") || Linux.IsBatchFile("codex.cmd") {
		t.Error("a batch file is not told from another program")
	}
}
