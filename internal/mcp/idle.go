package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// NewIdleServer returns a server with no tools, for a program that a client starts for some other purpose.
// If failure is not nil, every request is answered with it, which is how a client comes to show it.
func NewIdleServer(version string, failure error) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "gobstopper", Version: version}, &sdk.ServerOptions{HasTools: true})
	if failure != nil {
		server.AddReceivingMiddleware(func(sdk.MethodHandler) sdk.MethodHandler {
			return func(context.Context, string, sdk.Request) (sdk.Result, error) { return nil, failure }
		})
	}
	return server
}
