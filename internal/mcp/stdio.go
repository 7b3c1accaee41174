package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Stdio is the SDK's transport on standard input and output, except that the calls under way when the input
// ends, or stops being JSON-RPC, are still answered. The SDK drops them, which leaves a script that pipes in its requests with nothing.
type Stdio struct{}

// Connect implements [sdk.Transport].
func (Stdio) Connect(ctx context.Context) (sdk.Connection, error) {
	connection, err := new(sdk.StdioTransport).Connect(ctx)
	return &drainingConnection{Connection: connection, open: map[jsonrpc.ID]chan struct{}{}}, err
}

// drainTimeout bounds the wait for those answers, so that a server never long outlives its client.
const drainTimeout = 30 * time.Second

type drainingConnection struct {
	sdk.Connection
	mu sync.Mutex
	// open has a channel for each call under way, which its answer closes.
	open map[jsonrpc.ID]chan struct{}
}

func (d *drainingConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := d.Connection.Read(ctx)
	if err != nil {
		d.drain(ctx)
		if !errors.Is(err, io.EOF) {
			err = fmt.Errorf("reading JSON-RPC messages from standard input: %w", err)
		}
		return nil, err
	}
	// A subscription is a call that is never answered, and calls that share an id get one answer.
	if call, ok := message.(*jsonrpc.Request); ok && call.IsCall() && !strings.HasPrefix(call.Method, "subscriptions/") {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.open[call.ID] == nil {
			d.open[call.ID] = make(chan struct{})
		}
	}
	return message, nil
}

func (d *drainingConnection) drain(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	d.mu.Lock()
	waiting := slices.Collect(maps.Values(d.open))
	d.mu.Unlock()
	for _, answered := range waiting {
		select {
		case <-answered:
		case <-ctx.Done():
		}
	}
}

func (d *drainingConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	err := d.Connection.Write(ctx, message)
	if answer, ok := message.(*jsonrpc.Response); ok {
		d.mu.Lock()
		defer d.mu.Unlock()
		if answered := d.open[answer.ID]; answered != nil {
			close(answered)
			delete(d.open, answer.ID)
		}
	}
	return err
}
