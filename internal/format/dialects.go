// Package format lists the model APIs that the proxy understands, so that the proxy itself need name none of them.
// Each API, and each kind of saved session, has a package in a folder below this one.
//
// A gateway that translates between APIs often passes on the errors, the usage and the headers of the provider behind
// it. So those are read in every dialect, whichever the request was in.
package format

import (
	"net/http"
	"slices"

	"github.com/gobstopper/gobstopper/internal/format/anthropic"
	"github.com/gobstopper/gobstopper/internal/format/chat"
	"github.com/gobstopper/gobstopper/internal/format/responses"
	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// dialects is the registry. Its order settles the size of a prompt whose usage has the fields of several APIs:
// prompt_tokens is always the whole prompt, but input_tokens is only a part of it beside Anthropic's cache counts.
var dialects = []wire.Dialect{chat.Dialect{}, anthropic.Dialect{}, responses.Dialect{}}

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

// AsksForLongWindow reports whether a request's headers ask for the model's larger window.
func AsksForLongWindow(header http.Header) bool {
	return slices.ContainsFunc(dialects, func(d wire.Dialect) bool { return d.AsksForLongWindow(header) })
}
