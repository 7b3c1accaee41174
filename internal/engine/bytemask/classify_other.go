//go:build !amd64

package bytemask

var vectors = false

func classifyVectors(*[Block]byte, *[Sets][16]byte, *Masks) {}
