package client

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/platform"
)

const (
	anthropicURL = "ANTHROPIC_BASE_URL"
	openAIURL    = "OPENAI_BASE_URL"
)

// invocation is how a client is started. With the files that it leads to, it decides the client's settings.
type invocation struct {
	args arguments
	env  environment
}

// home is the folder that a variable names, or else a folder in the user's home.
func (in invocation) home(variable, standard string) string {
	user, _ := os.UserHomeDir() // a client with no home has no settings there
	return cmp.Or(in.env.get(variable), filepath.Join(user, standard))
}

// dataHome is the folder under which programs keep the user's data.
func (in invocation) dataHome() string {
	return in.home("XDG_DATA_HOME", filepath.Join(".local", "share"))
}

// environment is a list of NAME=VALUE, in which the last of a name counts.
type environment []string

func (e environment) lookUp(name string) (value string, found bool) {
	for _, entry := range slices.Backward(e) {
		if key, value, _ := strings.Cut(entry, "="); isSameVariable(key, name) {
			return value, true
		}
	}
	return "", false
}

func isSameVariable(a, b string) bool {
	return a == b || platform.Here == platform.Windows && strings.EqualFold(a, b)
}

func (e environment) get(name string) string {
	value, _ := e.lookUp(name)
	return value
}

func (e *environment) set(name, value string) { *e = append(*e, name+"="+value) }

func (e *environment) unset(name string) {
	*e = slices.DeleteFunc(*e, func(entry string) bool {
		key, _, _ := strings.Cut(entry, "=")
		return isSameVariable(key, name)
	})
}

// directHosts gives the variables that keep a client from sending its requests for loopback to a company's web proxy.
func (e environment) directHosts() map[string]string {
	return map[string]string{
		"no_proxy": withLoopback(cmp.Or(e.get("no_proxy"), e.get("NO_PROXY"))),
		"NO_PROXY": withLoopback(cmp.Or(e.get("NO_PROXY"), e.get("no_proxy"))),
	}
}

// sendsLoopbackToWebProxy reports whether a client that is left alone hands a plain HTTP request for 127.0.0.1 to a web proxy.
func (e environment) sendsLoopbackToWebProxy() bool {
	hosts := strings.ReplaceAll(cmp.Or(e.get("NO_PROXY"), e.get("no_proxy")), " ", "")
	hasWebProxy := cmp.Or(e.get("HTTP_PROXY"), e.get("http_proxy"), e.get("ALL_PROXY"), e.get("all_proxy")) != ""
	return hasWebProxy && hosts != "*" && !strings.Contains(","+hosts, ",127.")
}

func withLoopback(hosts string) string {
	if hosts == "*" || slices.Contains(strings.Split(hosts, ","), "127.0.0.1") {
		return hosts
	}
	return strings.TrimPrefix(hosts+",127.0.0.1", ",")
}

// arguments are those of a client's command line.
type arguments []string

// flag is one use of a flag that takes a value, in arguments[start:end].
type flag struct {
	value      string
	start, end int
}

// options is the part before "--", after which nothing is a flag.
func (a arguments) options() arguments {
	if end := slices.Index(a, "--"); end >= 0 {
		return a[:end]
	}
	return a
}

// startsWith reports whether the first argument is one of these words.
func (a arguments) startsWith(words ...string) bool {
	return len(a) > 0 && slices.Contains(words, a[0])
}

func (a arguments) has(names ...string) bool {
	return slices.ContainsFunc(a.options(), func(arg string) bool { return slices.Contains(names, arg) })
}

// flags finds "--name value", "--name=value" and, for a short name, "-nvalue".
func (a arguments) flags(names ...string) []flag {
	var found []flag
	args := a.options()
	for i := 0; i < len(args); i++ {
		for _, name := range names {
			rest, named := strings.CutPrefix(args[i], name)
			if named && rest == "" && i+1 < len(args) {
				found = append(found, flag{args[i+1], i, i + 2})
				i++
				break
			}
			value, assigned := strings.CutPrefix(rest, "=")
			attached := rest != "" && len(name) == len("-n")
			if named && (assigned || attached) {
				found = append(found, flag{value, i, i + 1})
			}
		}
	}
	return found
}

// last is the last use of a flag, or an empty one before the first argument.
func (a arguments) last(names ...string) flag {
	found := append([]flag{{}}, a.flags(names...)...)
	return found[len(found)-1]
}
