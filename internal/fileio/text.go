package fileio

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrTooLong reports input past the limit.
var ErrTooLong = errors.New("longer than the limit")

// ReadTextFile is ReadText of a file. An error names the file.
func ReadTextFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	return ReadText(file, path, limit)
}

// ReadText reads at most limit bytes of text. A byte order mark is honoured and dropped; without one the bytes are as they were.
func ReadText(r io.Reader, name string, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), limit+1))
	if err == nil && int64(len(data)) > limit {
		return nil, fmt.Errorf("%s is %w of %d MiB", name, ErrTooLong, limit>>20)
	}
	return data, err
}
