package standin

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
)

// event is one server-sent event. Chat Completions leaves the name out.
type event struct {
	name, data string
}

func newEvent(name string, value any) event {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // a script's Call.Input is not JSON
	}
	return event{name, string(data)}
}

func stream(w http.ResponseWriter, in *http.Request, events []event, hold <-chan struct{}) {
	w.Header().Set("Content-Type", "text/event-stream")
	for i, e := range events {
		if e.name != "" {
			fmt.Fprintf(w, "event: %s\n", e.name)
		}
		fmt.Fprintf(w, "data: %s\n\n", e.data)
		_ = http.NewResponseController(w).Flush() // a caller that has hung up is noticed below
		if i == 0 && hold != nil {
			select {
			case <-hold:
			case <-in.Context().Done():
				return
			}
		}
	}
}

func newID(prefix string) string { return prefix + rand.Text() }
