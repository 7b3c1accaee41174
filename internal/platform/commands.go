package platform

import (
	"errors"
	"path"
	"regexp"
	"strings"
)

var (
	plainInShell      = regexp.MustCompile(`^[A-Za-z0-9_@%+=:,./-]+$`)
	plainInPowerShell = regexp.MustCompile(`^[A-Za-z0-9_+=:./-]+$`)
	// PowerShell also ends a string at a typographic quote.
	powerShellQuotes = regexp.MustCompile("['‘’‚‛]")
)

// Command writes argv as a line for a person to paste: into PowerShell on Windows, and elsewhere into a POSIX shell.
// It may start with "env NAME=VALUE".
func (s System) Command(argv ...string) string {
	if s == Windows && len(argv) > 2 && argv[0] == "env" {
		name, value, _ := strings.Cut(argv[1], "=")
		return "$env:" + name + "=" + s.quoted(value) + "; " + s.Command(argv[2:]...)
	}
	plain := plainInShell
	if s == Windows {
		plain = plainInPowerShell
	}
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = word
		if !plain.MatchString(word) {
			words[i] = s.quoted(word)
		}
	}
	return strings.Join(words, " ")
}

func (s System) quoted(word string) string {
	if s == Windows {
		return "'" + powerShellQuotes.ReplaceAllString(word, "$0$0") + "'"
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Then joins two command lines. The PowerShell that comes with Windows has no &&.
func (s System) Then(first, second string) string {
	if s == Windows {
		return first + "; " + second
	}
	return first + " && " + second
}

// IsBatchFile reports whether a program is run by cmd.exe, as a client is that npm has installed on Windows.
func (s System) IsBatchFile(program string) bool {
	extension := strings.ToLower(path.Ext(program))
	return s == Windows && (extension == ".cmd" || extension == ".bat")
}

var backslashesBeforeQuote = regexp.MustCompile(`(\\*)("|$)`)

// BatchLine is the command line by which cmd.exe runs a batch file, which hands these arguments to a program as they are.
// With Windows' usual quoting, cmd.exe would act on an & or a % in them.
func BatchLine(argv ...string) (string, error) {
	words := make([]string, len(argv))
	for i, word := range argv {
		if strings.ContainsAny(word, "\r\n") {
			return "", errors.New("an argument has a line break, which Windows can't pass to a batch file")
		}
		word = backslashesBeforeQuote.ReplaceAllString(word, "$1$1$2$2")
		// %cd:~,% expands to nothing, and keeps the % before it from starting a variable's name.
		words[i] = `"` + strings.ReplaceAll(word, "%", "%%cd:~,%") + `"`
	}
	return `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`, nil
}
