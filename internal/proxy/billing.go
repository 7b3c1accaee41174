package proxy

import (
	"net/http"

	"github.com/gobstopper/gobstopper/internal/format"
	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// billing reads from the request's head what its price depends on.
func (x *exchange) billing() live.Billing {
	return live.Billing{
		SignIn: x.route.Dialect.SignIn(x.request.Header),
		Region: format.IsRegional(x.request.URL.Hostname()),
		Prices: x.settings.Models,
	}
}

// billOf returns what an answer cost. One that failed before it reported any usage is not billed.
func (x *exchange) billOf(answer *answerReader) (bill transcript.Bill, billed bool) {
	bill = answer.bill.Bill(x.longCache)
	return bill, !answer.Failed || len(bill.Charges) > 0
}

// chargeUnread has the answer to a request that could not be read put into the account, once it has passed through.
func (x *exchange) chargeUnread(response *http.Response, err error) (*http.Response, error) {
	if err != nil || response.StatusCode != http.StatusOK || x.route.Purpose == transcript.TokenCount {
		return response, err
	}
	at := x.proxy.options.Now()
	response.Body = meter(response.Body, x.route.Dialect, encodingOf(response.Header), func() {}, func(answer *answerReader) {
		if bill, billed := x.billOf(answer); billed {
			x.proxy.editor.ChargeUnread(x.caller, at, x.billing(), bill)
		}
	})
	return response, nil
}

// chargeRefused puts into the account the event that ended a try, which the client does not get to see.
func (x *exchange) chargeRefused(failure []byte) {
	answer := answerReader{dialect: x.route.Dialect}
	answer.add(failure)
	if bill, billed := x.billOf(&answer); billed {
		x.conversation.ChargeRefused(x.receipt, x.billing(), bill)
	}
}
