// Package content reads what a message or a tool result says, whichever client or API wrote it.
//
// Every format holds that in the same kind of JSON value: a string, or a list of text,
// image and other parts. [Measure] sizes such a value without decoding it, which is all
// that an index needs. [Decode] gives its text and images, and a hash of them that does not
// depend on how the JSON was written.
package content

import (
	"iter"

	"github.com/gobstopper/gobstopper/internal/jsonspan"
)

type partKind uint8

const (
	unknownPart partKind = iota
	textPart
	imagePart
	referencePart
)

type part struct {
	kind partKind
	// value is the text, or the image as base64 or as a URL.
	value     jsonspan.Value
	mediaType jsonspan.Value
}

// parts reads the content at the cursor.
func parts(c *jsonspan.Cursor) iter.Seq[part] {
	return func(yield func(part) bool) {
		switch c.Peek() {
		case '[':
			for range c.Elements() {
				if !yield(readPart(c)) {
					return
				}
			}
		case '"':
			yield(part{kind: textPart, value: c.Value()})
		case 'n':
			c.Value()
		default:
			yield(part{value: c.Value()})
		}
	}
}

func readPart(c *jsonspan.Cursor) part {
	var kind, text jsonspan.Value
	image := part{kind: imagePart}
	for key := range c.Members() {
		switch string(key) {
		case "type":
			kind = c.Value()
		case "text":
			text = c.Value()
		case "source", "image_url":
			readImage(c, &image)
		}
	}
	switch string(kind.Text()) {
	case "text", "input_text", "output_text", "summary_text", "reasoning_text":
		if text.IsString() {
			return part{kind: textPart, value: text}
		}
	case "image", "input_image", "image_url":
		if image.value.IsString() {
			return image
		}
	case "tool_reference":
		return part{kind: referencePart}
	}
	return part{}
}

func readImage(c *jsonspan.Cursor, image *part) {
	if c.Peek() == '"' {
		image.value = c.Value()
		return
	}
	for key := range c.Members() {
		switch string(key) {
		case "data", "url":
			image.value = c.Value()
		case "media_type":
			image.mediaType = c.Value()
		}
	}
}
