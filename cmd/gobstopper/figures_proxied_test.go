package main

import (
	"bytes"
	"database/sql"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gobstopper/gobstopper/internal/format/formattest"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/session/catalog"
	"github.com/gobstopper/gobstopper/internal/standin"
	"github.com/gobstopper/gobstopper/internal/ui/report"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// proxiedClient plays a client that sends a made-up session through a real proxy, and saves it with the usage that it is told.
type proxiedClient struct {
	*proxyFixture
	// name is the client's, saved its file's format and wire that of its requests.
	name, path  string
	saved, wire formattest.Format
}

func proxiedClients(t *testing.T, test func(*testing.T, *proxiedClient)) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	for _, client := range []proxiedClient{
		{name: "claude", path: "/v1/messages", saved: formattest.All[0], wire: formattest.All[4]},
		{name: "codex", path: "/v1/responses", saved: formattest.All[1], wire: formattest.All[5]},
	} {
		t.Run(client.name, func(t *testing.T) {
			t.Parallel()
			client.proxyFixture = &proxyFixture{user: newUser(t), provider: standin.Start(t.Cleanup)}
			test(t, &client)
		})
	}
}

// thoughtless is made-up work without thinking, whose made-up signatures the provider would refuse.
func thoughtless(seed uint64, steps int) sample.Conversation {
	work := sample.Work(seed, steps)
	for n := range work.Steps {
		work.Steps[n].Thinking = ""
	}
	return work
}

// request is the body to which the nth step is the answer.
func (c *proxiedClient) request(work sample.Conversation, n int) []byte {
	work.Steps = append(slices.Clone(work.Steps[:n]), sample.Step{Prompt: work.Steps[n].Prompt})
	return c.wire.Bytes(c.t, work)
}

// sendDirect records the steps from one on as sent without the proxy.
func (c *proxiedClient) sendDirect(work sample.Conversation, from int) {
	for n := from; n < len(work.Steps); n++ {
		work.Steps[n].InputTokens = len(c.request(work, n)) / 4
	}
}

// sendProxied sends the steps from one on through a proxy, and returns how many markers the last request had.
func (c *proxiedClient) sendProxied(work sample.Conversation, from int, flags ...string) (markers int) {
	c.serve(flags...)
	for n := from; n < len(work.Steps); n++ {
		c.provider.Script()
		request, err := http.NewRequest(http.MethodPost, "http://"+c.address+c.path, bytes.NewReader(c.request(work, n)))
		c.check(err)
		request.Header.Set("Session-Id", work.ID)
		response, err := http.DefaultClient.Do(request)
		c.check(err)
		answer, err := io.ReadAll(response.Body)
		c.check(err)
		c.check(response.Body.Close())
		if response.StatusCode != http.StatusOK {
			c.t.Fatalf("step %d: %s", n, answer)
		}
		sent := c.provider.Turns()[0].Body
		work.Steps[n].InputTokens = len(sent) / 4
		markers = bytes.Count(sent, []byte("[output elided by gobstopper"))
	}
	c.check(c.process.Process.Signal(syscall.SIGTERM))
	_, _ = io.Copy(io.Discard, c.log)
	c.check(c.process.Wait())
	return markers
}

func (c *proxiedClient) saveWork(work sample.Conversation) string {
	return c.save(c.name, work.ID, c.saved.Bytes(c.t, work))
}

// expect checks the figures of a session against what its last request really held.
func (c *proxiedClient) expect(what string, r *inspected, work sample.Conversation, markers int) {
	c.t.Helper()
	last := len(work.Steps) - 1
	sent, uncut := int64(work.Steps[last].InputTokens), int64(len(c.request(work, last))/4)
	if !isNear(r.LiveTokens, sent, 1) || !isNear(r.Tokens, uncut, 6) {
		c.t.Errorf("%s: %d tokens live and %d uncut, where the request had %d and %d", what, r.LiveTokens, r.Tokens, sent, uncut)
	}
	cutLive := slices.DeleteFunc(slices.Clone(r.Results), func(result report.Result) bool { return !result.CutLive })
	if len(cutLive) != markers {
		c.t.Errorf("%s: %d results are cut live, where the request had %d markers", what, len(cutLive), markers)
	}
	if len(r.Notices) > 0 {
		c.t.Errorf("%s: %q", what, r.Notices)
	}
}

// branch is the first steps of a session, followed by those of another, under this id.
func branch(work sample.Conversation, id string, keep int, more sample.Conversation) sample.Conversation {
	work.ID = id
	work.Steps = slices.Concat(work.Steps[:keep], more.Steps)
	return work
}

var (
	cutting    = []string{"--trigger", "25000", "--floor", "4000", "--min-savings", "2000"}
	notCutting = []string{"--trigger", "900000", "--floor", "800000"}
)

func TestTheCommandsAgreeOnProxiedSessions(t *testing.T) {
	for seed := range uint64(2) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			proxiedClients(t, func(t *testing.T, c *proxiedClient) {
				random := rand.New(rand.NewPCG(seed, 17))
				work := thoughtless(seed, 50+random.IntN(20))
				steps := len(work.Steps)
				markers := c.sendProxied(work, 0, cutting...)
				source, copied := c.checkFigures(c.saveWork(work), randomFlags(random)...)
				if markers == 0 || copied == nil || copied.Proxy != nil {
					t.Fatalf("%d markers were sent, and the copy is %+v", markers, copied)
				}
				c.expect("proxied", source, work, markers)

				fork := branch(work, sample.Work(seed+100, 0).ID, steps, sample.Conversation{})
				c.expect("an unused fork", c.agreedFigures(c.saveWork(fork), nil), fork, markers)

				rewound := branch(work, work.ID, 16, thoughtless(seed+200, 4))
				kept := c.sendProxied(rewound, 16, notCutting...)
				c.expect("rewound", c.agreedFigures(c.saveWork(rewound), nil), rewound, kept)
				if kept >= markers {
					t.Errorf("the rewind undid no cut: %d of %d markers are left", kept, markers)
				}

				direct := branch(work, work.ID, steps, thoughtless(seed+300, 4))
				c.sendDirect(direct, steps)
				r := c.agreedFigures(c.saveWork(direct), nil)
				c.expect("gone on without the proxy", r, direct, 0)
				if r.Proxy == nil || r.Proxy.InForce || r.Proxy.Results != markers {
					t.Errorf("gone on without the proxy: %+v", r.Proxy)
				}

				again := branch(direct, work.ID, steps+4, thoughtless(seed+400, 4))
				markers = c.sendProxied(again, steps+4, notCutting...)
				c.expect("through the proxy again", c.agreedFigures(c.saveWork(again), nil), again, markers)
			})
		})
	}
}

func TestWhatAPersonAndAnAgentAreToldOfAProxiedSession(t *testing.T) {
	proxiedClients(t, func(t *testing.T, c *proxiedClient) {
		work := thoughtless(1, 70)
		work.Dir = c.home
		c.sendProxied(work, 0, cutting...)
		path := c.saveWork(work)
		r := c.agreedFigures(path, nil)
		live := termtext.Count(r.LiveTokens)
		for command, texts := range map[string][]string{
			"list":               {" " + live + " ", "proxied: Refunds"},
			"inspect " + work.ID: {"so the prompt is " + live + " tokens", "Uncut", "Live, the proxy made", "apply would save nothing"},
			"plan " + work.ID:    {"LARGER", "a copy helps only to go on without the proxy"},
		} {
			output := strings.Join(strings.Fields(c.output(strings.Fields(command)...)), " ")
			for _, text := range texts {
				if !strings.Contains(output, text) {
					t.Errorf("%s lacks %q:\n%s", command, text, output)
				}
			}
		}
		for _, tool := range []string{"list", "plan"} {
			if answer := c.callTool(tool); !strings.Contains(answer, fmt.Sprintf(`"live_tokens":%d,`, r.LiveTokens)) {
				t.Errorf("the tool %s lacks the live size, %d:\n%s", tool, r.LiveTokens, answer)
			}
		}
		if c.name == "claude" {
			status := c.command("mod", "status", "--no-proxy")
			status.Stdin = strings.NewReader(`{"session_id":"` + work.ID + `"}`)
			if text, err := status.Output(); err != nil || !bytes.Contains(text, []byte("The prompt has "+live+" tokens")) {
				t.Errorf("mod status lacks the live size, %s: %s (%v)", live, text, err)
			}
		}
	})
}

// callTool calls one of the MCP server's tools with no arguments, and returns its text.
func (u user) callTool(name string) string {
	connection, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(u.t.Context(), &sdk.CommandTransport{Command: u.command("mcp")}, nil)
	u.check(err)
	defer func() { _ = connection.Close() }()
	result, err := connection.CallTool(u.t.Context(), &sdk.CallToolParams{Name: name, Arguments: struct{}{}})
	u.check(err)
	return result.Content[0].(*sdk.TextContent).Text
}

func TestALockedOrRemovedArchiveLeavesTheListUsable(t *testing.T) {
	proxiedClients(t, func(t *testing.T, c *proxiedClient) {
		work := thoughtless(1, 50)
		c.sendProxied(work, 0, cutting...)
		path := c.saveWork(work)
		known := c.listed(path)
		database := filepath.Join(c.home, ".local", "share", "gobstopper", "archive.db")

		db, err := sql.Open("sqlite", "file:"+database+"?_txlock=exclusive")
		c.check(err)
		lock, err := db.Begin()
		c.check(err)
		if cached := c.listed(path); cached.Contents != known.Contents {
			t.Errorf("under a lock the row is %+v, and was %+v", cached.Contents, known.Contents)
		}
		listing := decoded[catalog.Listing](c.user, "list", "--all", "--floor", "5000")
		if row := listing.Sessions[0]; !isNear(row.LiveTokens, known.LiveTokens, 1) || len(listing.Notices) != 1 {
			t.Errorf("read under a lock, the row is %+v, with the notices %q", row.Contents, listing.Notices)
		}
		c.check(lock.Rollback())
		c.check(db.Close())
		if row := c.listed(path, "--floor", "5000"); row.LiveCuts != known.LiveCuts {
			t.Errorf("after the lock the row is still %+v", row.Contents)
		}

		c.check(os.Remove(database))
		if row := c.listed(path, "--floor", "5000"); row.LiveCuts != 0 || row.LiveTokens != row.Tokens {
			t.Errorf("with its cuts gone, the row is %+v", row.Contents)
		}
	})
}
