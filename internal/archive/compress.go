package archive

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

// compressor writes a chunk's stored form into scratch, as far as that has room.
type compressor func(data, scratch []byte) []byte

// compressorFor picks zstd, except for a file so large that compressing it would be a third of
// the wait for apply. S2 takes well under half the time, for about a third more space.
func compressorFor(size int64) compressor {
	if size > 32<<20 {
		return compressS2
	}
	return compressZstd
}

func (compress compressor) pack(data []byte) []byte {
	scratch := buffers.Get().(*buffer)
	defer buffers.Put(scratch)
	return bytes.Clone(compress(data, scratch[:]))
}

var (
	encoders = sync.Pool{New: func() any {
		return must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(maxChunk)))
	}}
	decoder = sync.OnceValue(func() *zstd.Decoder {
		return must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(2*maxChunk)))
	})
)

// must is for constructors that fail only on an invalid option.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func compressZstd(data, scratch []byte) []byte {
	encoder := encoders.Get().(*zstd.Encoder)
	defer encoders.Put(encoder)
	return encoder.EncodeAll(data, scratch[:0])
}

// An S2 block has no checksum of its own, so it is stored after a tag and its CRC-32C.
const (
	s2Tag    = "S2"
	s2Header = len(s2Tag) + crc32.Size
)

func compressS2(data, scratch []byte) []byte {
	block := s2.Encode(scratch[s2Header:], data)
	stored := scratch[:0]
	stored = append(stored, s2Tag...)
	stored = binary.BigEndian.AppendUint32(stored, crc32.Checksum(block, castagnoli()))
	return append(stored, block...)
}

// decompress reports whether the stored form passed its checksum and was well formed.
func decompress(stored []byte, into *buffer) ([]byte, bool) {
	if len(stored) < s2Header || !bytes.HasPrefix(stored, []byte(s2Tag)) {
		data, err := decoder().DecodeAll(stored, into[:0])
		return data, err == nil
	}
	block := stored[s2Header:]
	if size, err := s2.DecodedLen(block); err != nil || size > maxChunk {
		return nil, false
	}
	if crc32.Checksum(block, castagnoli()) != binary.BigEndian.Uint32(stored[len(s2Tag):]) {
		return nil, false
	}
	data, err := s2.Decode(into[:], block)
	return data, err == nil
}
