// Package fuzz holds only a fuzzer: the one for everything but sessions and requests that a person, a script or a server hands us.
package fuzz
