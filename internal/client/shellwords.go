package client

import (
	"regexp"
	"strings"
)

// The pieces of a word that sh, bash and zsh all take as they stand. Between double quotes, a backslash may only come
// before a character that it does not escape, as in "\w".
const (
	unquoted     = `[\pL\pN_./:@+,=%-]`
	singleQuoted = `'[^'\p{Cc}]*'`
	doubleQuoted = `"(?:\\?[^"$\x60\\!\p{Cc}])*"`
	literalPiece = unquoted + `|` + singleQuoted + `|` + doubleQuoted
)

var (
	pieceSyntax   = regexp.MustCompile(literalPiece)
	wordSyntax    = regexp.MustCompile(`(?:` + literalPiece + `)+`)
	commandSyntax = regexp.MustCompile(`^(?: |` + literalPiece + `)*$`)
)

// literalWords splits a line of shell into its words, if it is one simple command in which the shell expands
// nothing. It refuses whatever it does not know to be literal: operators, redirections, variables, patterns, escapes and comments.
func literalWords(line string) (words []string, ok bool) {
	if !commandSyntax.MatchString(line) {
		return nil, false
	}
	for _, written := range wordSyntax.FindAllString(line, -1) {
		if written[0] == '=' { // zsh puts a program's path for =NAME
			return nil, false
		}
		words = append(words, pieceSyntax.ReplaceAllStringFunc(written, unquote))
	}
	return words, true
}

func unquote(piece string) string {
	if piece[0] == '\'' || piece[0] == '"' {
		return piece[1 : len(piece)-1]
	}
	return piece
}

// shellWord quotes text so that a shell takes it as one word.
func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
