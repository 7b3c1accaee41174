package judge

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"os"
	"strings"
)

// Backend names the protocol that a judge speaks.
type Backend string

// The back ends.
const (
	Off       Backend = "off"
	SystemOne Backend = "systemone"
	OpenAI    Backend = "openai"
)

// KeyVariable holds the key of either back end.
const KeyVariable = "GOBSTOPPER_JUDGE_API_KEY"

const (
	systemOneURL = "https://api.typesafe.ai/v1/systemone"
	openAIURL    = "https://api.openai.com/v1/chat/completions"
)

// Options say which judge to ask. An empty URL or Model is the back end's default.
type Options struct {
	Backend    Backend
	URL, Model string
}

// Complete fills in the back end's defaults, and the path that a Chat Completions server's base URL lacks.
func (o Options) Complete() Options {
	switch o.Backend {
	case SystemOne:
		o.URL = cmp.Or(o.URL, systemOneURL)
		o.Model = cmp.Or(o.Model, "jev-latest")
	case OpenAI:
		o.URL = cmp.Or(o.URL, openAIURL)
		o.Model = cmp.Or(o.Model, "gpt-5-mini")
		if u, err := url.Parse(o.URL); err == nil {
			if base := cmp.Or(strings.TrimSuffix(u.Path, "/"), "/v1"); strings.HasSuffix(base, "/v1") {
				u.Path = base + "/chat/completions"
				o.URL = u.String()
			}
		}
	case Off:
	}
	return o
}

// New returns the judge, or nil if it is off. An empty key is looked for in the environment.
func (o Options) New(key string) Judge {
	o = o.Complete()
	switch o.Backend {
	case SystemOne:
		key = cmp.Or(key, os.Getenv(KeyVariable), os.Getenv("TYPESAFE_API_KEY"))
		return systemOne{service{o, key}}
	case OpenAI:
		key = cmp.Or(key, os.Getenv(KeyVariable))
		if o.URL == openAIURL { // OpenAI's own key goes to no other server
			key = cmp.Or(key, os.Getenv("OPENAI_API_KEY"))
		}
		return openAI{service{o, key}}
	default:
		return nil
	}
}

// URLAllowed reports whether a judge may be asked at this address: by HTTPS, or by HTTP on loopback.
func URLAllowed(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return false
	}
	if _, err := net.LookupPort("tcp", u.Port()); err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname()) // a name gives the zero address, which is not loopback
	return u.Scheme == "https" || u.Scheme == "http" && (ip.IsLoopback() || u.Hostname() == "localhost")
}
