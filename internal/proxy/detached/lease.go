package detached

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/gobstopper/gobstopper/internal/protocol"
	"github.com/gobstopper/gobstopper/internal/proxy"
)

// nameHeader has the proxy's name, in the answer that grants a lease.
const nameHeader = "Gobstopper-Name"

// Keep makes the spec's owner one of the proxy's, and starts the proxy if none is running. Until ctx is done, it then
// starts another whenever that one ends. It returns once there is a proxy, or with the reason why there can't be.
func (p Program) Keep(ctx context.Context, spec Spec) error {
	lease, err := p.lease(ctx, spec)
	if err != nil {
		return err
	}
	go func() {
		for ctx.Err() == nil {
			if err == nil {
				_, _ = io.Copy(io.Discard, lease) // it ends, with or without an error, when the proxy does
				_ = lease.Close()
			} else {
				pause(ctx, time.Second)
			}
			lease, err = p.lease(ctx, spec)
		}
	}()
	return nil
}

// lease tries for a while, since a proxy may be starting or stopping at that very moment.
func (p Program) lease(ctx context.Context, spec Spec) (io.ReadCloser, error) {
	const patience = 3 * time.Second
	deadline := time.Now().Add(patience)
	var startErr error
	for {
		lease, err := requestLease(ctx, spec)
		switch {
		case err == nil, errors.Is(err, ErrForeign), ctx.Err() != nil:
			return lease, err
		case time.Now().After(deadline) && startErr != nil:
			return nil, startErr
		case time.Now().After(deadline):
			return nil, fmt.Errorf("%s: %w", spec.Address, ErrForeign)
		case proxy.NobodyListens(err):
			_, startErr = p.Start(spec) // it fails if another session was first
			if startErr == nil {
				deadline = time.Now().Add(patience)
				continue
			}
		}
		protocol.Step(protocol.Waiting)
		pause(ctx, 20*time.Millisecond)
	}
}

var errStopping = errors.New("the proxy is stopping")

// requestLease returns the body of an answer that lasts as long as the proxy.
func requestLease(ctx context.Context, spec Spec) (io.ReadCloser, error) {
	protocol.Step("detached.requestLease")
	response, err := spec.askAboutLease(ctx, http.MethodGet)
	if err != nil {
		return nil, err
	}
	if response.Header.Get(nameHeader) == spec.Name() {
		return response.Body, nil
	}
	_ = response.Body.Close()
	if response.StatusCode == http.StatusServiceUnavailable {
		return nil, errStopping
	}
	return nil, fmt.Errorf("%s: %w", spec.Address, ErrForeign)
}

// Dismiss ends the proxy's standby, if it is running. It then ends with its last owner.
func (s Spec) Dismiss() {
	if response, err := s.askAboutLease(context.Background(), http.MethodDelete); err == nil {
		_ = response.Body.Close()
	}
}

func (s Spec) askAboutLease(ctx context.Context, method string) (*http.Response, error) {
	url := fmt.Sprintf("http://%s%s?name=%s&owner=%d", s.Address, proxy.LeasePath, s.Name(), s.Owner)
	request, err := http.NewRequestWithContext(ctx, method, url, nil)
	if err != nil {
		return nil, err
	}
	return (&http.Transport{DisableKeepAlives: true, ResponseHeaderTimeout: 5 * time.Second}).RoundTrip(request)
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
