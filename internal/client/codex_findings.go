package client

import (
	"context"
	"strings"
)

// codexWithRequiredServers is the oldest Codex that `on` is meant for: it has openai_base_url, and waits for a required MCP server.
const codexWithRequiredServers = "0.117.0"

func (s codexSetup) version(ctx context.Context) Finding {
	return s.examineVersion(ctx, "codex", codexWithRequiredServers, "Update Codex.")
}

func (s codexSetup) Examine(ctx context.Context) []Finding {
	file, err := readCodexFile(s.Dir())
	var config *codexConfig
	if err == nil {
		config, err = s.codexConfig()
	}
	if err != nil {
		return []Finding{{Name: "settings", Detail: err.Error(), Fix: "Correct the file."}}
	}
	findings := []Finding{
		s.version(ctx),
		examineGateway(ctx, "Codex's base URL", config.gateways[config.provider]),
	}
	if file.record == nil {
		return findings
	}
	record, entry := *file.record, file.settings.MCP.Ours
	again := onAgain("codex", record.Mode)
	if !entry.starts() {
		detail := strings.Join(codexEntryKey, ".") + " was removed or disabled, so nothing starts a proxy or archives a session"
		return append(findings, Finding{Name: "settings", Detail: detail, Fix: again + " Or run `gobstopper off codex`, to get your own base URL back."})
	}
	findings = append(findings, examineProgram("codex", Installation{Program: entry.Command, Mode: record.Mode}), s.examineProxy(file, config))
	for _, route := range record.Routes {
		if s.canListen(ctx, route) {
			findings = append(findings, sound("port", "%s", route.Address))
		} else {
			findings = append(findings, Finding{Name: "port", Detail: "another program has taken " + route.Address, Fix: again + " It chooses another."})
		}
	}
	if len(record.Routes) > 0 {
		findings = append(findings, config.examineShell(record, entry.Command))
	}
	return findings
}

// examineProxy compares the route of the provider in use with the one that it should have.
func (codexSetup) examineProxy(file *codexFile, config *codexConfig) Finding {
	const name = "proxy"
	again := onAgain("codex", file.record.Mode)
	route, found := file.record.route(config.provider)
	isRouted := found && file.settings.gateway(config.provider) == route.url()
	reason := config.directReason(config.provider, file.record.Mode)
	switch {
	case isRouted && reason != "":
		return Finding{Name: name, Detail: "there should be none, because " + reason, Fix: again}
	case reason != "":
		return sound(name, "none, because %s", reason)
	case !isRouted:
		return Finding{Name: name, Detail: "Codex's provider or base URL has changed, so its requests go past the proxy", Fix: again}
	}
	return sound(name, "one for all sessions")
}
