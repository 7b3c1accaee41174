package client

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/proxy"
	"github.com/gobstopper/gobstopper/internal/tomledit"
)

// codexSetup turns Codex on in its config.toml. No plugin can set its base URL, so that names a fixed port,
// and an MCP server, which Codex starts with every session, keeps a proxy there.
type codexSetup struct{ invocation }

func (codexSetup) Title() string { return "Codex" }

func (s codexSetup) Dir() string { return fileio.Absolute(s.home("CODEX_HOME", ".codex")) }

func (s codexSetup) Installed() (*Installation, error) {
	file, err := readCodexFile(s.Dir())
	if err != nil || file.record == nil {
		return nil, err
	}
	return &Installation{Program: file.settings.MCP.Ours.Command, Mode: file.record.Mode}, nil
}

func (s codexSetup) On(ctx context.Context, with Installation) (*Change, error) {
	file, err := readCodexFile(s.Dir())
	if err != nil {
		return nil, err
	}
	config, err := s.codexConfig()
	if err != nil {
		return nil, err
	}
	before := codexRecord{NewFile: !file.exists}
	if file.record != nil {
		before = *file.record
	}
	plain := file.withoutOurs()
	record := codexRecord{Dir: s.Dir(), Mode: with.Mode, NewFile: before.NewFile}
	record.Routes, err = s.chooseRoutes(ctx, config, before, plain, with.Mode)
	if err != nil {
		return nil, err
	}
	change := &Change{program: with.Program, Notes: config.routeNotes(with.Mode)}
	change.Notes = append(change.Notes, asNotes([]Finding{s.version(ctx)})...)
	if len(record.Routes) > 0 {
		record.Function = config.shellFunction(ctx, with.Program)
	}
	record.NewTable = record.Function != "" && !tomledit.Has(plain, codexShellTable...) && tomledit.CanInsertTable(plain, codexShellTable...)
	change.Notes = append(change.Notes, asNotes([]Finding{config.examineShell(record, with.Program)})...)
	edited := file.doc
	if !record.isIntactIn(file.settings, with.Program) {
		edited = record.addTo(plain, with.Program)
		describeCodexEdit(change, file, before, record, with.Program)
	}
	backup := []byte(encode(record) + "\n")
	if present, _ := os.ReadFile(codexBackup(s.Dir())); !bytes.Equal(present, backup) { // there may be none
		change.stepf("Keep a copy of what was replaced in %s.", codexBackup(s.Dir()))
	}
	for _, route := range record.Routes {
		change.proxies = append(change.proxies, route.spec(record.Dir))
	}
	change.write = func() error {
		if err := file.replace(edited); err != nil {
			return err
		}
		before.dismissProxies()
		return fileio.Replace(codexBackup(s.Dir()), backup)
	}
	return change, file.check(edited)
}

// chooseRoutes gives a route to the provider in use, and to those that had one: their sessions may need their cuts.
func (s codexSetup) chooseRoutes(ctx context.Context, config *codexConfig, before codexRecord, plain []byte, mode Mode) ([]codexRoute, error) {
	var providers []string
	for _, route := range before.Routes {
		providers = append(providers, route.Provider)
	}
	if !slices.Contains(providers, config.provider) {
		providers = append(providers, config.provider)
	}
	var routes []codexRoute
	for _, id := range providers {
		if config.directReason(id, mode) != "" {
			continue
		}
		route := codexRoute{Provider: id, Gateway: config.gateways[id]}
		route.Written, _ = tomledit.Value(plain, route.key()...)
		earlier, _ := before.route(id)
		var err error
		route.Address, err = s.chooseAddress(ctx, route, earlier)
		if err != nil {
			return nil, err
		}
		routes = append(routes, route)
	}
	return routes, nil
}

// chooseAddress keeps a route's address if it can. A new one depends on whose it is, so that two users of one machine,
// or two gateways, seldom want the same. It lies below the ports that systems hand out at random.
func (s codexSetup) chooseAddress(ctx context.Context, route, earlier codexRoute) (string, error) {
	const firstPort, ports, tries = 20000, 10000, 100
	var candidates []string
	if earlier.Address != "" && earlier.Gateway == route.Gateway {
		candidates = append(candidates, earlier.Address)
	}
	sum := sha256.Sum256([]byte(route.Provider + route.spec(s.Dir()).Name()))
	for n := range tries {
		candidates = append(candidates, fmt.Sprintf("127.0.0.1:%d", firstPort+(int(binary.BigEndian.Uint16(sum[:]))+n)%ports))
	}
	for _, route.Address = range candidates {
		if s.canListen(ctx, route) {
			return route.Address, nil
		}
	}
	return "", errors.New("no port on 127.0.0.1 could be opened for a proxy, so nothing was changed")
}

// canListen reports whether a route's address is free, or has that route's proxy.
func (s codexSetup) canListen(ctx context.Context, route codexRoute) bool {
	if listener, err := proxy.Listen(route.Address); err == nil {
		return listener.Close() == nil
	}
	_, err := route.spec(s.Dir()).Ask(ctx)
	return err == nil
}

// directReason completes "No proxy is used, because ..." for a provider. It is "" if one is to be used.
func (c *codexConfig) directReason(id string, mode Mode) string {
	switch {
	case mode == NeverProxy:
		return "you chose --no-proxy"
	case c.bypass(id) != "":
		return c.bypass(id)
	case gatewayObstacle(c.gateways[id]) != "":
		return "Codex's base URL " + gatewayObstacle(c.gateways[id])
	}
	return c.lateReason(id, mode)
}

// lateReason is the part of directReason that may come to hold after `on`, with no change to config.toml.
func (c *codexConfig) lateReason(id string, mode Mode) string {
	switch {
	case mode == AlwaysProxy:
		return ""
	case id == builtInProvider && c.mayLoseRegion():
		return codexLosesRegion + "; `gobstopper on codex --proxy` accepts that"
	case c.env.sendsLoopbackToWebProxy():
		return "Codex would send the requests that are meant for 127.0.0.1 to your web proxy; adding 127.0.0.1 to NO_PROXY mends that"
	}
	return ""
}

func (c *codexConfig) routeNotes(mode Mode) []string {
	if reason := c.directReason(c.provider, mode); reason != "" {
		return []string{"No proxy is used, because " + reason + ". Without one, nothing in Codex's prompts is cut."}
	}
	notes := []string{"Its sessions share one proxy, which the first starts and which ends with the last."}
	if c.mayLoseRegion() {
		notes = append(notes, "warning: "+codexLosesRegion+". `gobstopper on codex` keeps it.")
	}
	if c.needsStandby(c.provider) {
		notes[0] = "Its sessions share one proxy. With a ChatGPT sign-in, a start that finds none can take 6 seconds more, so the proxy stays for 12 hours."
	}
	return notes
}

// describeCodexEdit adds a step for each setting that changes between two records.
func describeCodexEdit(change *Change, file *codexFile, before, after codexRecord, program string) {
	for _, route := range before.Routes {
		if _, kept := after.route(route.Provider); !kept && route.isIn(file.doc) {
			change.stepf("Put %s back as it was, in %s.", strings.Join(route.key(), "."), file.path)
		}
	}
	for _, route := range after.Routes {
		if !route.isIn(file.doc) {
			change.stepf("Set %s to %s in %s. That proxy passes requests on to %s.", strings.Join(route.key(), "."), route.url(), file.path, route.destination())
		}
	}
	entry := strings.Join(codexEntryKey, ".")
	switch {
	case program != "":
		change.stepf("Set %s in %s, so that each session starts %s.", entry, file.path, program)
	case tomledit.Has(file.doc, codexEntryKey...):
		change.stepf("Remove %s from %s.", entry, file.path)
	}
	switch function := tomledit.Text(file.doc, codexShellKey...); {
	case after.Function != "" && function != after.Function:
		change.stepf("Add a shell function to %s in %s, since a login shell would not find gobstopper.", strings.Join(codexShellTable, "."), file.path)
	case after.Function == "" && before.Function != "" && function == before.Function:
		change.stepf("Remove the shell function from %s in %s.", strings.Join(codexShellTable, "."), file.path)
	}
}

// destination names a gateway by its host alone, since the rest of its URL may hold a key.
func (r codexRoute) destination() string {
	if gateway, err := url.Parse(r.Gateway); err == nil && gateway.Host != "" {
		return "your gateway at " + gateway.Host
	}
	return "OpenAI"
}

// Off also mends a file that can't be read only because a later line of the user's clashes with one of ours.
func (s codexSetup) Off() (*Change, error) {
	file, err := readCodexFile(s.Dir())
	plain := file.withoutOurs()
	unreadable := file.check(plain)
	if err != nil && (file.doc == nil || unreadable != nil) {
		return nil, err
	}
	var record codexRecord
	if file.record != nil {
		record = *file.record
	}
	_, err = os.Stat(codexBackup(s.Dir()))
	hasBackup := err == nil
	change := &Change{write: func() error {
		if err := file.replace(plain); err != nil {
			return err
		}
		record.dismissProxies()
		if record.NewFile && len(bytes.TrimSpace(plain)) == 0 {
			if err := os.Remove(file.path); err != nil {
				return err
			}
		}
		if !hasBackup {
			return nil
		}
		return os.Remove(codexBackup(s.Dir()))
	}}
	describeCodexEdit(change, file, record, codexRecord{}, "")
	if hasBackup {
		change.stepf("Remove %s.", codexBackup(s.Dir()))
	}
	return change, unreadable
}
