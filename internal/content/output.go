package content

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Output is a decoded content value.
type Output struct {
	// Text is the text parts, joined with nothing between.
	Text   []byte
	Images []Image
}

// Decode reads a content value or one image part. A value of another shape, such as a call's input, gives its JSON as text.
func Decode(raw []byte) Output {
	if whole := (jsonspan.Value{Raw: raw}); whole.IsString() {
		return Output{Text: whole.Text()}
	}
	var out Output
	if bytes.HasPrefix(raw, []byte("{")) {
		if p := readPart(jsonspan.New(raw, 0)); p.kind == imagePart {
			return Output{Images: []Image{p.image()}}
		}
	}
	for p := range parts(jsonspan.New(raw, 0)) {
		switch p.kind {
		case textPart:
			out.Text = p.value.AppendText(out.Text)
		case imagePart:
			out.Images = append(out.Images, p.image())
		case unknownPart:
			out.Text = append(out.Text, p.value.Raw...)
		case referencePart:
		}
	}
	return out
}

// DecodeCopy is [Decode] with a text that shares no memory with raw.
func DecodeCopy(raw []byte) Output {
	if whole := (jsonspan.Value{Raw: raw}); whole.IsString() {
		return Output{Text: whole.AppendText(make([]byte, 0, len(raw)))}
	}
	return Decode(raw)
}

// Read decodes the content of an item.
func Read(doc transcript.Doc, item *transcript.Item) (Output, error) {
	raw, err := doc.Bytes(item.Span)
	if err != nil {
		return Output{}, err
	}
	return Decode(raw), nil
}

// Reader reads one output after another, and reuses its buffers.
type Reader struct{ raw, text []byte }

// Read gives what [Read] does. The output is valid until the next call.
func (r *Reader) Read(doc transcript.Doc, item *transcript.Item) (Output, error) {
	r.raw = slices.Grow(r.raw[:0], int(item.Span.Len))[:item.Span.Len]
	if err := doc.Fill(r.raw, item.Span.Off); err != nil {
		return Output{}, err
	}
	return r.Decode(r.raw, item), nil
}

// Decode is Read for an item whose bytes are at hand. The output may share memory with them.
func (r *Reader) Decode(raw []byte, item *transcript.Item) Output {
	if whole := (jsonspan.Value{Raw: raw}); whole.IsString() {
		r.text = whole.AppendText(r.text[:0])
		return Output{Text: r.text}
	}
	if item.Kind == transcript.Call && bytes.HasPrefix(raw, []byte("{")) {
		return Output{Text: raw}
	}
	return Decode(raw)
}

// Hash identifies the output, however a format wrote it. For text alone it is the text's SHA-256.
func (o Output) Hash() [32]byte {
	if len(o.Images) == 0 {
		return sha256.Sum256(o.Text)
	}
	h := sha256.New()
	h.Write(o.Text)
	for _, image := range o.Images {
		fmt.Fprintf(h, "\xffimage %s %d\n", image.MediaType, len(image.Data))
		h.Write(image.Data)
	}
	return [32]byte(h.Sum(nil))
}

// Bare is a quick hash of the output without its reminders, which a client may add or drop.
func (o Output) Bare() uint64 {
	hash := xxh3.Hash(wording.WithoutReminders(o.Text))
	for _, image := range o.Images {
		hash = xxh3.HashSeed(image.Data, hash)
	}
	return hash
}

// Inner is the output without what clients have put around it, which differs from run to run. That may be there twice,
// if the output is one that was fetched again. An output with little else in it is returned as it is.
func (o Output) Inner() Output {
	const little = 32
	if inner := ReadRun(ReadRun(o.Text).Text).Text; len(inner) >= little {
		o.Text = inner
	}
	return o
}

// Reminders returns the output's <system-reminder> blocks, each after a blank line. A client puts
// rules, and what a person typed meanwhile, in them, so they stay after the marker.
// They are valid UTF-8, so that a marker has the same length once it is written as JSON.
func (o Output) Reminders() string {
	var kept []byte
	text := o.Text
	for {
		block, rest, found := wording.CutReminder(text)
		if !found {
			return string(kept)
		}
		kept = append(kept, "\n\n"...)
		if !utf8.Valid(block) {
			block = bytes.ToValidUTF8(block, []byte("\ufffd"))
		}
		kept = append(kept, block...)
		text = rest
	}
}
