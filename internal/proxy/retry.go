package proxy

import (
	"net/http"

	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// A provider's refusal gets up to two more tries. If it says what is wrong and an edit can mend that, the request is sent
// with that edit. If it may be for an edit of ours, the request is sent without. Otherwise it reaches the client as it came.

// try is one sending of a request.
type try struct {
	// response is nil if the try was not made.
	response *http.Response
	rejected transcript.Rejection
	// untried and outgrown are as in [live.Edited].
	untried, outgrown bool
}

// sendWithRetries sends the edited request, and returns the answer that the client is to get.
func (x *exchange) sendWithRetries(body []byte, edited live.Edited) (*http.Response, error) {
	first, err := x.try(body, edited)
	if err != nil {
		return nil, err
	}
	response := first.response
	if first.rejected == transcript.NotRejected && x.route.Purpose != transcript.TokenCount && isPlainStream(response) {
		retry := func(rejected transcript.Rejection) (*http.Response, error) {
			return x.retry(body, try{rejected: rejected, untried: first.untried})
		}
		response.Body = retryInStream(response.Body, x.route.Dialect, streamRetry{try: retry, replaced: x.chargeRefused, tooLate: x.held.giveBack})
		return response, nil
	}
	defer x.held.giveBack()
	if first.rejected == transcript.NotRejected {
		return response, nil
	}
	better, err := x.retry(body, first)
	if better == nil && err == nil {
		return response, nil
	}
	response.Body.Close()
	return better, err
}

// try sends an edited request, and reads why it was refused, if it was.
func (x *exchange) try(body []byte, edited live.Edited) (try, error) {
	response, err := x.send(body, edited) //nolint:bodyclose // whoever has the try closes it
	if err != nil {
		return try{}, err
	}
	t := try{response: response, untried: edited.Untried, outgrown: edited.Outgrown}
	t.rejected = rejectionOf(response)
	if t.rejected == transcript.Unexplained && response.StatusCode >= http.StatusInternalServerError {
		suspect := t.untried && x.conversation.FailsAgain(edited.Receipt)
		if !suspect {
			t.rejected = transcript.NotRejected
		}
	}
	return t, nil
}

// retry returns the answer to give in the place of a refusal, or nil if the refusal stands.
func (x *exchange) retry(body []byte, refused try) (*http.Response, error) {
	if refused.rejected != transcript.Unexplained {
		mended, err := x.tryAgain(body, refused.rejected)
		switch {
		case err != nil:
			return nil, err
		case mended.response == nil:
		case mended.rejected == transcript.NotRejected || mended.rejected.OfSize():
			return mended.response, nil
		default: // the mend was refused in its turn, which the client could do nothing about
			mended.response.Body.Close()
			refused.untried = true
		}
	}
	if !refused.untried || refused.rejected.OfSize() {
		return nil, nil
	}
	without, err := x.tryAgain(body, transcript.Unexplained)
	if err != nil || without.response == nil {
		return nil, err
	}
	if without.rejected == transcript.StaleThinking || without.rejected.OfSize() && without.outgrown { // leaving the edits out caused that
		without.response.Body.Close()
		return nil, nil
	}
	return without.response, nil
}

// tryAgain edits the request for a rejection and sends it, unless no edit answers the rejection.
func (x *exchange) tryAgain(body []byte, rejected transcript.Rejection) (try, error) {
	edited, err := x.rewrite(body, rejected) // it has been read before, so only the client's hanging up can fail this
	if err != nil || !edited.Mended {
		return try{}, err
	}
	x.conversation.Logf("%s", rejectionTexts[rejected])
	return x.try(body, edited)
}
