// Package fileio handles files in the ways that several packages need, so that they all agree. It finds
// the user's folders for data and settings, reads text that a person hands over, whatever byte order mark
// an editor gave it, and writes a file so that neither a reader nor a crash ever sees half of it.
package fileio
