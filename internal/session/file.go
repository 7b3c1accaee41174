package session

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

var errTooLarge = fmt.Errorf("larger than %d GiB, which is the limit", limits.MaxFileBytes>>30)

// file is an open session file, with its length fixed: what a running client appends is not seen.
type file struct {
	source *checksummedFile
	// doc is the source, or else what was made of it: its content if it is compressed, its export if it is Devin's rows.
	doc transcript.Doc
	// findings are what was irregular in the source while doc was made of it.
	findings transcript.Findings
	spooled  []*os.File
}

func openFile(path string) (*file, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, cause(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() == 0:
		return nil, errors.New("the file is empty")
	case !limits.FileFits(info.Size()):
		return nil, errTooLarge
	}
	source, err := os.Open(path)
	if err != nil {
		return nil, cause(err)
	}
	f := &file{source: &checksummedFile{file: source, size: info.Size()}}
	f.doc = f.source.doc()
	if strings.HasSuffix(path, ".zst") {
		if err := f.unpack(); err != nil {
			f.close()
			return nil, err
		}
	}
	return f, nil
}

// cause strips the operation and the path from a file error; the caller names the file.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// spool keeps what write writes in a temporary file, until f is closed.
func (f *file) spool(write func(io.Writer) error) (transcript.Doc, error) {
	temp, err := os.CreateTemp("", "gobstopper-*")
	if err != nil {
		return transcript.Doc{}, err
	}
	_ = os.Remove(temp.Name()) // where an open file can be removed, not even a kill leaves it behind
	f.spooled = append(f.spooled, temp)
	out := &limitedWriter{to: temp}
	err = write(out)
	return transcript.Doc{ReaderAt: temp, Size: out.size}, err
}

// limitedWriter refuses to write past the limit on a file.
type limitedWriter struct {
	to   io.Writer
	size int64
}

func (b *limitedWriter) Write(p []byte) (int, error) {
	b.size += int64(len(p))
	if !limits.FileFits(b.size) {
		return 0, errTooLarge
	}
	return b.to.Write(p)
}

// derived reports whether the document is other than the source.
func (f *file) derived() bool { return f.doc.ReaderAt != io.ReaderAt(f.source) }

func (f *file) close() {
	if f.source != nil {
		_ = f.source.file.Close()
	}
	for _, temp := range f.spooled {
		_ = temp.Close()
		_ = os.Remove(temp.Name())
	}
}
