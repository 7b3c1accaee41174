// Package style checks rules about the source itself that the linters don't have. It holds only tests.
package style
