package detached

import (
	"context"
	"net/http"
	"strconv"
	"sync"

	"github.com/gobstopper/gobstopper/internal/process"
	"github.com/gobstopper/gobstopper/internal/protocol"
)

// Owners counts the clients that need a proxy. As an [http.Handler] it grants leases.
type Owners struct {
	name string
	// ctx is done once the last owner has gone, or the proxy is told to stop.
	ctx  context.Context
	stop context.CancelFunc
	// dismiss ends the time of standby, which counts as an owner.
	dismiss context.CancelFunc

	mu    sync.Mutex
	count int
}

// NewOwners starts with two: the spec's owner, and its time of standby.
func NewOwners(ctx context.Context, spec Spec) *Owners {
	o := &Owners{name: spec.Name(), count: 2}
	o.ctx, o.stop = context.WithCancel(ctx)
	standby, dismiss := context.WithTimeout(o.ctx, spec.Standby)
	o.dismiss = dismiss
	context.AfterFunc(standby, o.leave)
	go o.leaveWith(spec.Owner)
	return o
}

// Gone is closed once the proxy is to stop. No lease is granted after that.
func (o *Owners) Gone() <-chan struct{} { return o.ctx.Done() }

// ServeHTTP grants a lease, or with DELETE ends the standby.
func (o *Owners) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	pid, err := strconv.Atoi(r.FormValue("owner"))
	switch {
	case r.FormValue("name") != o.name:
		w.WriteHeader(http.StatusConflict)
	case r.Method == http.MethodDelete:
		o.dismiss()
	case err != nil || pid <= 0:
		w.WriteHeader(http.StatusBadRequest)
	case !o.join():
		w.WriteHeader(http.StatusServiceUnavailable)
	default:
		o.lease(w, r, pid)
	}
}

// lease counts an owner until both its request and its process have ended. The request comes from a helper
// of the client's, and a client whose helper is killed still needs the proxy.
func (o *Owners) lease(w http.ResponseWriter, r *http.Request, pid int) {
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
	o.leave()
}

func (o *Owners) leave() {
	protocol.Step("detached.leave")
	o.mu.Lock()
	defer o.mu.Unlock()
	o.count--
	if o.count == 0 {
		o.stop()
	}
}
