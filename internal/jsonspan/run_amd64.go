package jsonspan

import "golang.org/x/sys/cpu"

// vectors says whether runVectors may be called. Tests turn it off.
var vectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

// runVectors passes over the inside of a string, 64 bytes at a time, as far as it holds only plain bytes
// and the escapes \n, \t, \r, \" and \\. It may stop sooner, but never inside an escape.
//
//go:noescape
func runVectors(data []byte) (length, escapes int)
