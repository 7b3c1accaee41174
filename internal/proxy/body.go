package proxy

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/limits"
)

// largestWindow is the most history that zstd's own decoder keeps unless it is told otherwise.
const largestWindow = 128 << 20

var errEncoding = errors.New("its content encoding is unknown")

func encodingOf(h http.Header) string {
	if encoding := strings.ToLower(strings.Join(h.Values("Content-Encoding"), ",")); encoding != "identity" {
		return encoding
	}
	return ""
}

// decoder undoes a content encoding. It reads from r only while it is itself being read.
func decoder(encoding string, r io.Reader) (io.Reader, error) {
	switch encoding {
	case "":
		return r, nil
	case "gzip":
		return gzip.NewReader(r)
	case "deflate":
		return zlib.NewReader(r)
	case "br":
		return brotli.NewReader(r), nil
	case "zstd":
		return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(largestWindow))
	}
	return nil, errEncoding
}

// readUpTo reads at most limit bytes. size is how many are expected, if that is known.
func readUpTo(r io.Reader, size, limit int64) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, min(max(size, 0), limit)+bytes.MinRead))
	_, err := buffer.ReadFrom(io.LimitReader(r, limit))
	return buffer.Bytes(), err
}

// decode returns a body without its content encoding, and the share of the budget that this takes.
// One that expands far more than usual is measured before it is given any more room, so that one with no end costs little.
func (b budget) decode(ctx context.Context, encoding string, body []byte) ([]byte, *share, error) {
	if encoding == "" {
		return body, new(share), nil
	}
	const usualRatio, ratioOnTrust = 4, 16
	onTrust := min(max(ratioOnTrust*int64(len(body)), 1<<20), 16<<20)
	held, err := b.take(ctx, onTrust)
	if err != nil {
		return nil, nil, err
	}
	plain, err := decodeUpTo(encoding, body, usualRatio*int64(len(body)), onTrust)
	if err == nil && int64(len(plain)) == onTrust {
		held.giveBack()
		if held, err = b.take(ctx, budgetBytes); err != nil {
			return nil, nil, err
		}
		plain, err = decodeMeasured(encoding, body)
	}
	if err != nil {
		held.giveBack()
		return nil, nil, err
	}
	held.shrink(int64(len(plain)))
	return plain, held, nil
}

func decodeMeasured(encoding string, body []byte) ([]byte, error) {
	r, _ := decoder(encoding, bytes.NewReader(body)) // it has just been opened once
	size, err := io.Copy(io.Discard, io.LimitReader(r, limits.MaxLineBytes+1))
	switch {
	case err != nil:
		return nil, err
	case !limits.LineFits(size):
		return nil, wire.ErrTooLarge
	}
	return decodeUpTo(encoding, body, size, size)
}

// decodeUpTo is [readUpTo] for a body with a content encoding.
func decodeUpTo(encoding string, body []byte, size, limit int64) ([]byte, error) {
	r, err := decoder(encoding, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	return readUpTo(r, size, limit)
}

var zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(2)) // the options are valid
	return encoder
})

// encode gives an edited body the content encoding that it came in, which [decoder] knew.
func encode(encoding string, plain []byte) []byte {
	var out bytes.Buffer
	var w io.WriteCloser
	switch encoding {
	case "zstd":
		return zstdEncoder().EncodeAll(plain, nil)
	case "gzip":
		w = gzip.NewWriter(&out)
	case "deflate":
		w = zlib.NewWriter(&out)
	case "br":
		w = brotli.NewWriterLevel(&out, brotli.BestSpeed)
	default:
		return plain
	}
	_, _ = w.Write(plain) // a buffer takes everything
	_ = w.Close()
	return out.Bytes()
}

// send makes one round trip with this body. The body is let go of once it has been sent, so that a long answer does not hold it.
func send(transport http.RoundTripper, r *http.Request, body []byte) (*http.Response, error) {
	var held atomic.Pointer[[]byte]
	held.Store(&body)
	defer held.Store(nil)
	r = r.WithContext(r.Context())
	r.GetBody = func() (io.ReadCloser, error) {
		data := held.Load()
		if data == nil {
			return nil, http.ErrBodyReadAfterClose
		}
		reader := new(droppableBody)
		reader.Store(bytes.NewReader(*data))
		return reader, nil
	}
	r.Body, _ = r.GetBody()
	r.ContentLength, r.TransferEncoding = int64(len(body)), nil
	return transport.RoundTrip(r)
}

// droppableBody is a body that drops its bytes when it is closed, which may happen during a read.
type droppableBody struct{ atomic.Pointer[bytes.Reader] }

func (f *droppableBody) Read(p []byte) (int, error) {
	if r := f.Load(); r != nil {
		return r.Read(p)
	}
	return 0, http.ErrBodyReadAfterClose
}

func (f *droppableBody) Close() error {
	f.Store(nil)
	return nil
}

// unread puts bytes that were read back at the start of a body.
func unread(head []byte, rest io.ReadCloser) io.ReadCloser {
	return struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(head), rest), rest}
}
