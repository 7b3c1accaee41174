package transcript

import (
	"encoding/binary"
	"encoding/hex"
)

// Position names a point in a live conversation by a hash of what led up to it. Two histories have a position in common
// if they had not yet parted there. The zero value is no position. In JSON it is hexadecimal.
type Position [16]byte

// stemBytes is how much of a position its stem is.
const stemBytes = 12

// Stem is the position without its last part, which stands for what the newest results say. A client may clear those later.
func (p Position) Stem() Position {
	clear(p[stemBytes:])
	return p
}

// WithResults gives a stem the hash of what the newest results say.
func (p Position) WithResults(hash uint32) Position {
	binary.BigEndian.PutUint32(p[stemBytes:], hash)
	return p
}

// MarshalText implements [encoding.TextMarshaler].
func (p Position) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, p[:]), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *Position) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(p)) {
		return hex.ErrLength
	}
	_, err := hex.Decode(p[:], text)
	return err
}
