package proxy

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/live"
)

// The clients that are told apart.
const (
	claude   = "claude"
	codex    = "codex"
	opencode = "opencode"
	other    = "other"
)

// identify reads what a request's headers say about who sent it. only is the client, if there can be no other.
func identify(h http.Header, only string) live.Caller {
	agent := knownAgent(h)
	client := agent
	if h.Get("X-Claude-Code-Session-Id") != "" {
		client = claude
	}
	client = cmp.Or(only, client, other)
	return live.Caller{
		Client: client, Session: sessionID(h), SideRequest: marksSideRequest(h),
		OffersTools: agent != "", SummarisesWithoutTools: client == opencode,
	}
}

// knownAgent returns the client that the User-Agent names, or "".
func knownAgent(h http.Header) string {
	agent := strings.ToLower(h.Get("User-Agent"))
	for _, client := range []string{claude, codex, opencode} {
		if strings.HasPrefix(agent, client) {
			return client
		}
	}
	return ""
}

func sessionID(h http.Header) string {
	const longestID = 128
	id := cmp.Or(h.Get("X-Claude-Code-Session-Id"), h.Get("Thread-Id"), h.Get("Session-Id"), h.Get("Session_id"), h.Get("X-Session-Id"))
	return strings.ToValidUTF8(id[:min(len(id), longestID)], "")
}

// marksSideRequest reports whether the client says that a request is no turn of the conversation.
func marksSideRequest(h http.Header) bool {
	var metadata struct {
		Kind   string `json:"request_kind"`
		Source string `json:"thread_source"`
	}
	_ = json.Unmarshal([]byte(h.Get("X-Codex-Turn-Metadata")), &metadata) // most requests have none
	return metadata.Kind == "compaction" || metadata.Kind == "prewarm" || metadata.Source == "thread_title" ||
		slices.Contains([]string{"compaction", "auxiliary", "side_reply"}, h.Get("X-Claude-Code-Request-Class"))
}
