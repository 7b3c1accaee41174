// Package fileio is the handling of files that several packages need: reading the text that a person
// hands over, and writing a file so that nobody ever sees half of it.
package fileio
