package sse

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestPiecesGiveTheStreamExactlyAndEndAtTheirData(t *testing.T) {
	pieces := []struct{ raw, data string }{
		{": ping\r\n", ""}, {"\r\n", ""},
		{"event: a\nid: 1\ndata: {}\r\n", "{}"}, {"\n", ""},
		{"event: no data\n\n", ""},
		{"data:" + strings.Repeat("x", 5000) + "\n", strings.Repeat("x", 5000)},
		{"event: torn\ndata: {", "{"},
	}
	var stream string
	for _, p := range pieces {
		stream += p.raw
	}
	r := NewReader(iotest.OneByteReader(strings.NewReader(stream)), 1<<20)
	for n, want := range pieces {
		got, err := r.Next()
		if string(got.Raw) != want.raw || string(got.Data) != want.data || errors.Is(err, io.EOF) != (n == len(pieces)-1) {
			t.Errorf("piece %d: %q with the data %q, %v", n, got.Raw, got.Data, err)
		}
	}
}

func TestAnEventPastTheLimitLosesNoByte(t *testing.T) {
	stream := "data: " + strings.Repeat("x", 20_000) + "\n\n"
	r := NewReader(strings.NewReader(stream), 5000)
	piece, err := r.Next()
	rest, _ := io.ReadAll(r)
	if !errors.Is(err, ErrTooLong) || piece.Data != nil || string(piece.Raw)+string(rest) != stream {
		t.Errorf("%d bytes, then %d more, and %v", len(piece.Raw), len(rest), err)
	}
}
