package proxy

import (
	"net/http"
	"slices"

	"github.com/gobstopper/gobstopper/internal/format"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// longestError bounds what is read of an error in order to recognise it.
const longestError = 64 << 10

// notAboutTheBody are the statuses from 400 to 499 that no edit of a request can cause or mend.
var notAboutTheBody = []int{
	http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusProxyAuthRequired,
	http.StatusRequestTimeout, http.StatusTooEarly, http.StatusUpgradeRequired, http.StatusTooManyRequests,
}

// rejectionOf reads an error's body, and leaves it to be read again.
func rejectionOf(response *http.Response) transcript.Rejection {
	status := response.StatusCode
	if status < http.StatusBadRequest || status > http.StatusServiceUnavailable || slices.Contains(notAboutTheBody, status) {
		return transcript.NotRejected
	}
	head, _ := readUpTo(response.Body, 0, longestError) // whoever reads on meets the same error
	response.Body = unread(head, response.Body)
	text, _ := decodeUpTo(encodingOf(response.Header), head, 0, longestError) // what can't be decoded says nothing
	said := format.RejectionOf(text)
	switch {
	case status == http.StatusRequestEntityTooLarge && said != transcript.TooLong:
		return transcript.TooLarge
	case said == transcript.NotRejected && status < http.StatusInternalServerError:
		return transcript.Unexplained
	}
	return said
}

// rejectionTexts say in the log why a request was sent again.
var rejectionTexts = map[transcript.Rejection]string{
	transcript.TooLong:       "The provider said that the prompt is too long; the request was edited and sent once more.",
	transcript.TooLarge:      "The provider said that the request has too many bytes; the request was edited and sent once more.",
	transcript.StaleThinking: "The provider refused thinking that an edit had invalidated; the request was edited and sent once more.",
	transcript.Unexplained:   "The provider refused a request that had a new edit; it was sent once more without that.",
}
