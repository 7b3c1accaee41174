package proxy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/gobstopper/gobstopper/internal/live"
)

// The paths that the proxy answers itself.
const (
	statusPath = "/gobstopper/status"
	LeasePath  = "/gobstopper/lease"
)

// Status is what a running proxy says of itself.
type Status struct {
	// Name is [Options.Name].
	Name    string    `json:"name,omitzero"`
	Started time.Time `json:"started"`
	Shadow  bool      `json:"shadow"`
	Totals  Totals    `json:"totals"`
	// Conversations are those that it has served lately, newest first.
	Conversations []live.Summary `json:"conversations"`
}

func (p *Proxy) serveStatus(w http.ResponseWriter) {
	reply(w, http.StatusOK, Status{Name: p.options.Name, Started: p.started, Shadow: p.options.Shadow, Totals: p.Totals(), Conversations: p.editor.Summaries()})
}

// Ask returns the status of the proxy that listens at a loopback address.
func Ask(ctx context.Context, address string) (Status, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+statusPath, nil)
	if err != nil {
		return Status{}, err
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return Status{}, err
	}
	defer response.Body.Close()
	var status Status
	if json.NewDecoder(response.Body).Decode(&status) != nil || status.Started.IsZero() {
		return Status{}, fmt.Errorf("what listens on %s is not a gobstopper proxy", address)
	}
	return status, nil
}

// NobodyListens reports whether a request failed because no program has its address.
func NobodyListens(err error) bool {
	failure, isNetwork := errors.AsType[*net.OpError](err)
	return isNetwork && failure.Op == "dial"
}
