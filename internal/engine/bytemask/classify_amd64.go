package bytemask

import "golang.org/x/sys/cpu"

// vectors says whether classifyVectors may be called. Tests turn it off.
var vectors = cpu.X86.HasAVX2

//go:noescape
func classifyVectors(block *[Block]byte, rows *[Sets][16]byte, masks *Masks)
