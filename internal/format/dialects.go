// Package format lists the model APIs that the proxy understands, so that the proxy itself need name none of them.
// Each API, and each kind of saved session, has a package in a folder below this one.
//
// A gateway that translates between APIs often passes on the errors and the usage of the provider behind it. So an
// answer is read in the dialect of its request first, and then in the others.
package format

import (
	"github.com/gobstopper/gobstopper/internal/format/anthropic"
	"github.com/gobstopper/gobstopper/internal/format/chat"
	"github.com/gobstopper/gobstopper/internal/format/responses"
	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// dialects is the registry.
var dialects = []wire.Dialect{anthropic.Dialect{}, responses.Dialect{}, chat.Dialect{}}

// unclaimed is the API whose provider gets the requests that no dialect claims.
var unclaimed wire.Dialect = responses.Dialect{}

// Route is what to do with a request.
type Route struct {
	Upstream wire.Upstream
	// Dialect is nil if the path is of no request that holds a history.
	Dialect wire.Dialect
	Purpose transcript.Purpose
}

// RouteOf finds a request's API.
func RouteOf(head wire.Head) Route {
	for _, d := range dialects {
		if purpose, found := d.Endpoint(head); found {
			return Route{Upstream: d.Upstream(head.Header), Dialect: d, Purpose: purpose}
		}
	}
	for _, d := range dialects {
		if d.Claims(head) {
			return Route{Upstream: d.Upstream(head.Header)}
		}
	}
	return Route{Upstream: unclaimed.Upstream(head.Header)}
}

// RejectionOf reads the error that a request in this dialect got.
func RejectionOf(own wire.Dialect, text []byte) transcript.Rejection {
	for _, d := range dialects {
		if d.Rejection(text) == transcript.TooLong {
			return transcript.TooLong
		}
	}
	return own.Rejection(text)
}

// UsageOf reads a usage object in the answer to a request in this dialect. What that dialect finds no count for is
// taken from the first other one that does.
func UsageOf(own wire.Dialect, object jsonspan.Value) transcript.Usage {
	usage := own.Usage(object)
	for _, d := range dialects {
		other := d.Usage(object)
		if usage.Input == 0 {
			usage.Input = other.Input
		}
		if usage.Cached == 0 {
			usage.Cached = other.Cached
		}
		if usage.Output == 0 {
			usage.Output = other.Output
		}
		usage.LongCache = usage.LongCache || other.LongCache
	}
	usage.Cached = min(usage.Cached, usage.Input)
	return usage
}
