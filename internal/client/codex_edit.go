package client

import (
	"fmt"
	"slices"

	"github.com/gobstopper/gobstopper/internal/engine/judge"
	"github.com/gobstopper/gobstopper/internal/tomledit"
)

var (
	codexEntryKey   = []string{"mcp_servers", codexEntryName}
	codexShellTable = []string{"shell_environment_policy", "set"}
	codexShellKey   = []string{"shell_environment_policy", "set", shellFunctionVariable}
)

// keeperVariables are those that the proxy needs of the user's: where its files are, and how it reaches a provider or a judge.
var keeperVariables = []string{
	"XDG_DATA_HOME", "XDG_CONFIG_HOME", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy", "NO_PROXY", "no_proxy",
	"CODEX_CA_CERTIFICATE", "SSL_CERT_FILE", "SSL_CERT_DIR", judge.KeyVariable,
}

const undoComment = "`gobstopper off` undoes this"

// addTo makes the edits that the record describes, in a config.toml that has none of ours.
func (r codexRecord) addTo(doc []byte, program string) []byte {
	for _, route := range r.Routes {
		doc = tomledit.SetWithComment(doc, tomledit.String(route.url()), undoComment, route.key()...)
	}
	if tomledit.CanInsertTable(doc, codexEntryKey...) {
		doc = tomledit.InsertTable(doc, codexEntryKey...)
	}
	member := func(names ...string) []string { return slices.Concat(codexEntryKey, names) }
	doc = tomledit.SetWithComment(doc, tomledit.String(program), undoComment, member("command")...)
	doc = tomledit.Set(doc, tomledit.Strings([]string{KeeperCommand}), member("args")...)
	// Codex waits for a required server, and says so if it can't start. At a closed port it would wait for ever.
	doc = tomledit.Set(doc, fmt.Sprint(len(r.Routes) > 0), member("required")...)
	doc = tomledit.Set(doc, tomledit.Strings(keeperVariables), member("env_vars")...)
	doc = tomledit.Set(doc, tomledit.String(encode(r)), member("env", codexRecordVariable)...)
	if r.NewTable {
		doc = tomledit.InsertTable(doc, codexShellTable...)
	}
	if r.Function != "" {
		doc = tomledit.Set(doc, tomledit.String(r.Function), codexShellKey...)
	}
	return doc
}

// removeFrom undoes the edits in a config.toml. A value that the user has changed since stays.
func (r codexRecord) removeFrom(doc []byte) []byte {
	if r.Function != "" && tomledit.Text(doc, codexShellKey...) == r.Function {
		doc = tomledit.Remove(doc, codexShellKey...)
	}
	if r.NewTable {
		doc = tomledit.RemoveIfEmpty(doc, codexShellTable...)
	}
	doc = tomledit.Remove(doc, codexEntryKey...)
	for _, route := range r.Routes {
		switch {
		case !route.isIn(doc):
		case route.Written == "":
			doc = tomledit.Remove(doc, route.key()...)
		default:
			doc = tomledit.Set(doc, route.Written, route.key()...)
		}
	}
	return doc
}

// isIntactIn reports whether settings still have all of the edits.
func (r codexRecord) isIntactIn(settings codexLayer, program string) bool {
	entry := settings.MCP.Ours
	changed := slices.ContainsFunc(r.Routes, func(route codexRoute) bool { return settings.gateway(route.Provider) != route.url() })
	hasFunction := r.Function == "" || settings.Shell.Set[shellFunctionVariable] == r.Function
	return !changed && hasFunction && entry.starts() && entry.Command == program && entry.Env.Record == encode(r)
}

// starts reports whether Codex starts the server.
func (e codexEntry) starts() bool { return e.Command != "" && (e.Enabled == nil || *e.Enabled) }

// isIn reports whether a config.toml has the route's base URL.
func (r codexRoute) isIn(doc []byte) bool { return tomledit.Text(doc, r.key()...) == r.url() }
