package content

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	_ "image/gif"  // for image.DecodeConfig
	_ "image/jpeg" // for image.DecodeConfig
	_ "image/png"  // for image.DecodeConfig
	"io"
)

// Image is an image part.
type Image struct {
	MediaType string
	// Data is base64, or the image's address where MediaType is empty.
	Data []byte
}

// Reader gives the bytes of the image file.
func (i Image) Reader() io.Reader {
	return base64.NewDecoder(base64.StdEncoding, bytes.NewReader(i.Data))
}

func (p part) image() Image {
	data := p.value.Text()
	if uri, ok := bytes.CutPrefix(data, []byte("data:")); ok {
		mediaType, encoded, _ := bytes.Cut(uri, []byte(";base64,"))
		return Image{string(mediaType), encoded}
	}
	return Image{p.mediaType.String(), data}
}

// tokens prices an image at one token for each patch of 28 by 28 pixels. It uses the lowest
// of the providers' caps, so that a saving is not overstated.
func (i Image) tokens() int64 {
	const patch, maxTokens = 28, 1568
	size, _, err := image.DecodeConfig(i.Reader())
	if err != nil {
		return maxTokens
	}
	across, down := int64(size.Width+patch-1)/patch, int64(size.Height+patch-1)/patch
	return min(max(across*down, 1), maxTokens)
}

// Image returns the output's image with this number, counted from 1.
func (o Output) Image(number int) (Image, error) {
	if number < 1 || number > len(o.Images) {
		return Image{}, fmt.Errorf("there is no image %d: the output has %d", number, len(o.Images))
	}
	return o.Images[number-1], nil
}
