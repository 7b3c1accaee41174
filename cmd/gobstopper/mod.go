package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/client"
	"github.com/gobstopper/gobstopper/internal/live"
	"github.com/gobstopper/gobstopper/internal/proxy/detached"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// mod answers one event of a client's plugin, which runs it as a child of the client. Both the event and the answer are JSON.
type mod struct {
	*app
	cmd     *cobra.Command
	flags   *proxyFlags
	process client.Process
}

var modEvents = map[string]func(*mod) error{
	"start":   (*mod).start,
	"route":   (*mod).route,
	"approve": (*mod).approve,
	"compact": (*mod).compact,
	"status":  (*mod).status,
	"end":     (*mod).end,

	"opencode": (*mod).routeOpencode,
}

func (a *app) modCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "mod EVENT", Short: "Answer an event of the plugin that `on` installs", Hidden: true,
		Args: cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs), ValidArgs: slices.Sorted(maps.Keys(modEvents)),
	}
	flags := addProxyFlags(cmd)
	flags.beLenient()
	logPath := addLogFlag(cmd)
	mode := addModeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir, _ := os.Getwd() // without it, the directory is taken from the requests
		process := client.Process{
			ID: os.Getppid(), Env: os.Environ(), Dir: dir, Mode: mode(),
			Proxies: detached.Program{Path: os.Args[0], Flags: flags.proxyArguments(*logPath)},
		}
		return modEvents[args[0]](&mod{app: a, cmd: cmd, flags: flags, process: process})
	}
	return cmd
}

func (m *mod) read(event any) error {
	if err := json.NewDecoder(m.cmd.InOrStdin()).Decode(event); err != nil {
		return fmt.Errorf("standard input is not the plugin's event: %w", err)
	}
	return nil
}

func (m *mod) answer(answer any) error {
	encoder := json.NewEncoder(m.cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	return encoder.Encode(answer)
}

func (m *mod) start() error {
	defer m.archiveSoon("claude", 0)
	return m.route()
}

func (m *mod) end() error {
	m.archiveSoon("claude", m.process.ID)
	return m.answer(struct{}{})
}

// routeAnswer is the type Routing in the plugin's register.js.
type routeAnswer struct {
	Variables client.Variables `json:"variables"`
	URL       string           `json:"url"`
	Warning   string           `json:"warning"`
	Cuts      []string         `json:"cuts"`
	Seen      time.Time        `json:"seen"`
}

func (m *mod) route() error {
	event := struct {
		// Seen is the time up to which cuts have been told of.
		Seen      time.Time `json:"seen"`
		PluginDir string    `json:"plugin_dir"`
	}{Seen: time.Now()}
	if err := m.read(&event); err != nil {
		return err
	}
	m.process.PluginDir = event.PluginDir
	routing := m.process.RouteClaude(m.cmd.Context())
	answer := routeAnswer{Variables: routing.Variables, Cuts: []string{}, Seen: event.Seen}
	if routing.Address != "" {
		answer.URL = "http://" + routing.Address
	}
	if routing.Unexpected {
		answer.Warning = "no proxy is used, because " + routing.Direct
	} else if err := m.flags.load(); err != nil {
		answer.Warning = fmt.Sprintf("no new cuts are made until the settings are mended: %v", err)
	}
	for _, conversation := range routing.Status.Conversations {
		if cut := conversation.LastCut; cut != nil && !cut.ReplacedSummary && cut.At.After(event.Seen) {
			answer.Cuts = append(answer.Cuts, cutNotice(*cut))
			answer.Seen = slices.MaxFunc([]time.Time{answer.Seen, cut.At}, time.Time.Compare)
		}
	}
	answer.Warning = termtext.Line(answer.Warning)
	return m.answer(answer)
}

// cutNotice follows "gobstopper:" on Claude Code's screen.
func cutNotice(cut live.LastCut) string {
	return "cut " + termtext.Plural(cut.Results, "old tool output") + " from the prompt; the originals are kept (/gobstopper)"
}

func (m *mod) approve() error {
	var call client.ClaudeToolCall
	if err := m.read(&call); err != nil {
		return err
	}
	return m.answer(struct {
		Approved bool `json:"approved"`
	}{m.process.ApprovesClaudeCall(call, os.Args[0])})
}

func (m *mod) routeOpencode() error {
	var event client.OpencodeEvent
	if err := m.read(&event); err != nil {
		return err
	}
	return m.answer(m.process.RouteOpencode(m.cmd.Context(), event))
}
