package transcript

import "encoding/hex"

// Position names a point in a live conversation by a hash of what led up to it. Two histories have a position in common
// if they had not yet parted there. The zero value is no position. In JSON it is hexadecimal.
type Position [16]byte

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
