package proxy

import (
	"net/http"

	"github.com/gobstopper/gobstopper/internal/format"
	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// longestError bounds what is read of an error in order to recognise it.
const longestError = 64 << 10

// rejectionOf reads an error's body, and leaves it to be read again.
func rejectionOf(dialect wire.Dialect, response *http.Response) transcript.Rejection {
	if response.StatusCode == http.StatusRequestEntityTooLarge {
		return transcript.TooLong
	}
	if response.StatusCode != http.StatusBadRequest {
		return transcript.NotRejected
	}
	head, _ := readUpTo(response.Body, 0, longestError) // whoever reads on meets the same error
	response.Body = unread(head, response.Body)
	text, _ := decodeUpTo(encodingOf(response.Header), head, 0, longestError) // what can't be decoded is no error that we know
	return format.RejectionOf(dialect, text)
}

// rejectionTexts word the rejections for the log.
var rejectionTexts = map[transcript.Rejection]string{
	transcript.TooLong:       "The provider said that the prompt is too long",
	transcript.StaleThinking: "The provider refused thinking that an edit had invalidated",
}
