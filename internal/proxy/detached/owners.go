package detached

import (
	"context"
	"net/http"
	"strconv"
	"sync"

	"github.com/gobstopper/gobstopper/internal/process"
)

// Owners counts the clients that need a proxy. As an [http.Handler] it grants leases.
type Owners struct {
	name string
	// ctx is done once the last owner has gone, or the proxy is told to stop.
	ctx  context.Context
	stop context.CancelFunc

	mu    sync.Mutex
	count int
}

// NewOwners starts with the spec's owner.
func NewOwners(ctx context.Context, spec Spec) *Owners {
	o := &Owners{name: spec.Name(), count: 1}
	o.ctx, o.stop = context.WithCancel(ctx)
	go o.leaveWith(spec.Owner)
	return o
}

// Gone is closed once the proxy is to stop. No lease is granted after that.
func (o *Owners) Gone() <-chan struct{} { return o.ctx.Done() }

// ServeHTTP counts an owner until both its request and its process have ended. The request comes from a helper
// of the client's, and a client whose helper is killed still needs the proxy.
func (o *Owners) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	pid, err := strconv.Atoi(r.FormValue("owner"))
	if err != nil || pid <= 0 || r.FormValue("name") != o.name {
		w.WriteHeader(http.StatusConflict)
		return
	}
	if !o.join() {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	w.Header().Set(nameHeader, o.name)
	_ = http.NewResponseController(w).Flush() // if the helper has hung up, the wait below ends at once
	select {
	case <-r.Context().Done():
	case <-o.ctx.Done():
	}
	go o.leaveWith(pid)
}

func (o *Owners) join() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.count++
	return o.ctx.Err() == nil
}

// leaveWith counts one owner less once a process has ended.
func (o *Owners) leaveWith(pid int) {
	process.AwaitExit(o.ctx, pid)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.count--
	if o.count == 0 {
		o.stop()
	}
}
