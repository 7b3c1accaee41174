//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
)

// appServer is Codex's JSON-RPC server, which does for its terminal UI what `codex exec` can't.
type appServer struct {
	*user
	process *process
	in      io.WriteCloser
	out     *json.Decoder
	calls   int
}

func (u *user) appServer() *appServer {
	u.t.Helper()
	s := &appServer{user: u, process: u.command("codex app-server")}
	s.process.Stdout = nil
	out, err := s.process.StdoutPipe()
	u.check(err)
	s.in, err = s.process.StdinPipe()
	u.check(err)
	u.check(s.process.Start())
	s.out = json.NewDecoder(out)
	s.call("initialize", `{"clientInfo":{"name":"test","version":"1"},"capabilities":{"experimentalApi":true}}`, new(struct{}))
	return s
}

type rpcMessage struct {
	ID            int
	Method        string
	Result, Error json.RawMessage
}

// await reads up to the first message that is wanted.
func (s *appServer) await(wanted func(rpcMessage) bool) rpcMessage {
	s.t.Helper()
	for {
		var message rpcMessage
		s.check(s.out.Decode(&message))
		if wanted(message) {
			return message
		}
	}
}

func (s *appServer) call(method, params string, result any) {
	s.t.Helper()
	s.calls++
	fmt.Fprintf(s.in, `{"id":%d,"method":%q,"params":%s}`+"\n", s.calls, method, params)
	answer := s.await(func(m rpcMessage) bool { return m.ID == s.calls && m.Method == "" })
	if answer.Error != nil {
		s.t.Fatalf("%s: %s", method, answer.Error)
	}
	s.check(json.Unmarshal(answer.Result, result))
}

// revert takes back a session's last turn, as a rewind in the terminal UI does.
func (u *user) revert(id string) {
	u.t.Helper()
	s := u.appServer()
	var resumed struct {
		Thread struct{ Turns []struct{ ID string } }
	}
	s.call("thread/resume", fmt.Sprintf(`{"threadId":%q}`, id), &resumed)
	last := resumed.Thread.Turns[len(resumed.Thread.Turns)-1]
	s.call("thread/revert", fmt.Sprintf(`{"threadId":%q,"beforeTurnId":%q}`, id, last.ID), new(struct{}))
	u.check(s.in.Close())
	s.process.wait()
}
