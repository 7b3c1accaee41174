package client

import (
	"context"
	"strings"
)

// codexWithRequiredServers is the oldest Codex that `on` is meant for: it has openai_base_url, and waits for a required MCP server.
const codexWithRequiredServers = "0.117.0"

func (s codexSetup) version(ctx context.Context) Fault {
	return s.versionFault(ctx, "codex", codexWithRequiredServers, "Update Codex.")
}

func (s codexSetup) Faults(ctx context.Context) []Fault {
	file, err := readCodexFile(s.Dir())
	var config *codexConfig
	if err == nil {
		config, err = s.codexConfig()
	}
	if err != nil {
		return []Fault{{Name: "settings", Detail: err.Error(), Fix: "Correct the file."}}
	}
	faults := []Fault{
		s.version(ctx),
		gatewayFault(ctx, "Codex's base URL", config.gateways[config.provider]),
	}
	if file.record == nil {
		return faults
	}
	record, entry := *file.record, file.settings.MCP.Ours
	again := onAgain("codex", record.Mode)
	if !entry.starts() {
		detail := strings.Join(codexEntryKey, ".") + " was removed or disabled, so nothing starts a proxy or archives a session"
		return append(faults, Fault{Name: "settings", Detail: detail, Fix: again + " Or run `gobstopper off codex`, to get your own base URL back."})
	}
	faults = append(faults, programFault("codex", Installation{Program: entry.Command, Mode: record.Mode}), s.proxyFault(file, config))
	for _, route := range record.Routes {
		if s.canListen(ctx, route) {
			faults = append(faults, sound("port", "%s", route.Address))
		} else {
			faults = append(faults, Fault{Name: "port", Detail: "another program has taken " + route.Address, Fix: again + " It chooses another."})
		}
	}
	if len(record.Routes) > 0 {
		faults = append(faults, config.shellFault(record, entry.Command))
	}
	return faults
}

// proxyFault compares the route of the provider in use with the one that it should have.
func (codexSetup) proxyFault(file *codexFile, config *codexConfig) Fault {
	const name = "proxy"
	again := onAgain("codex", file.record.Mode)
	route, found := file.record.route(config.provider)
	isRouted := found && file.settings.gateway(config.provider) == route.url()
	reason := config.directReason(config.provider, file.record.Mode)
	switch {
	case isRouted && reason != "":
		return Fault{Name: name, Detail: "there should be none, because " + reason, Fix: again}
	case reason != "":
		return sound(name, "none, because %s", reason)
	case !isRouted:
		return Fault{Name: name, Detail: "Codex's provider or base URL has changed, so its requests go past the proxy", Fix: again}
	}
	return sound(name, "one for all sessions")
}
