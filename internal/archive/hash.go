package archive

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gobstopper/gobstopper/internal/marker"
)

// shortestPrefix is the least number of hexadecimal digits that may stand for a hash.
const shortestPrefix = 4

// Hash is a SHA-256, or a chunk's BLAKE3. In JSON it is hexadecimal.
type Hash [sha256.Size]byte

// String is the hash's short name, as long as a marker's ref.
func (h Hash) String() string { return marker.Ref(h) }

// MarshalText implements [encoding.TextMarshaler].
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(h)) {
		return hex.ErrLength
	}
	_, err := hex.Decode(h[:], text)
	return err
}

// Scan implements [sql.Scanner]. A value of another shape gives a hash that nothing will match.
func (h *Hash) Scan(value any) error {
	data, _ := value.([]byte)
	*h = Hash{}
	copy(h[:], data)
	return nil
}

// hashRange gives the least and the greatest hash that start with these hexadecimal digits.
func hashRange(prefix string) (low, high Hash, ok bool) {
	missing := hex.EncodedLen(len(low)) - len(prefix)
	if len(prefix) < shortestPrefix || missing < 0 {
		return Hash{}, Hash{}, false
	}
	lowErr := low.UnmarshalText([]byte(prefix + strings.Repeat("0", missing)))
	highErr := high.UnmarshalText([]byte(prefix + strings.Repeat("f", missing)))
	return low, high, lowErr == nil && highErr == nil
}

func (h Hash) compare(other Hash) int { return bytes.Compare(h[:], other[:]) }

// encodeRecord gives a record's JSON, and the hash by which damage to it is later noticed.
func encodeRecord(record any) ([]byte, Hash, error) {
	data, err := json.Marshal(record, jsontext.AllowInvalidUTF8(true))
	return data, sha256.Sum256(data), err
}

// withHash puts a value's hash in front of it.
func withHash(value []byte) []byte {
	hash := sha256.Sum256(value)
	return append(hash[:], value...)
}

// withoutHash undoes withHash, and reports whether the value still has that hash.
func withoutHash(stored []byte) (value []byte, intact bool) {
	if len(stored) < sha256.Size || sha256.Sum256(stored[sha256.Size:]) != Hash(stored) {
		return nil, false
	}
	return stored[sha256.Size:], true
}
