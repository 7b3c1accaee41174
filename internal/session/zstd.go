package session

import (
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// unpack decompresses the source into a temporary file, since spans are read again and again.
func (f *file) unpack() error {
	packed := f.doc
	var err error
	f.doc, err = f.spool(func(w io.Writer) error { return decompress(packed, w) })
	if errors.Is(err, errTooLarge) {
		return fmt.Errorf("decompressed, it is %w", err)
	}
	if err != nil {
		return fmt.Errorf("can't decompress it: %w", err)
	}
	return nil
}

// decompress writes only so much on trust. A file that has more is first measured, so that one past the limit fills no disk.
func decompress(packed transcript.Doc, w io.Writer) error {
	const onTrust = 64 << 20
	decoder, err := newDecoder(packed)
	if err != nil {
		return err
	}
	defer decoder.Close()
	written, err := io.Copy(w, io.LimitReader(decoder, onTrust))
	if err != nil || written < onTrust {
		return err
	}
	if err := checkUnpackedSize(packed); err != nil {
		return err
	}
	_, err = io.Copy(w, decoder)
	return err
}

func checkUnpackedSize(packed transcript.Doc) error {
	head, err := packed.Bytes(transcript.Span{Len: min(packed.Size, zstd.HeaderMaxSize)})
	if err != nil {
		return err
	}
	var header zstd.Header
	if header.Decode(head) == nil && header.FrameContentSize > limits.MaxFileBytes {
		return errTooLarge
	}
	decoder, err := newDecoder(packed)
	if err != nil {
		return err
	}
	defer decoder.Close()
	_, err = io.Copy(&limitedWriter{to: io.Discard}, decoder)
	return err
}

func newDecoder(packed transcript.Doc) (*zstd.Decoder, error) {
	return zstd.NewReader(packed.Reader(), zstd.WithDecoderMaxWindow(limits.MaxLineBytes))
}
