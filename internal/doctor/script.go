package doctor

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/standin"
)

// The stand-in plays an agent that reads a few large files, then enough small ones for those to grow stale,
// and then follows the first marker that it is sent.
const (
	largeFiles = 4
	smallFiles = 9
	largeRows  = 400
	// fullContext is a size past which Claude Code compacts in a trial, and which is inside any model's window.
	fullContext = 150_000
)

// trialPolicy lets so short a session be cut.
const trialPolicy = "[policy]\ntrigger_tokens = 5000\nfloor_tokens = 1024\nmin_savings_tokens = 4000\n"

// telltale is in the middle of each large file, where no marker's outline repeats it.
const telltale = "row 200 of this file has nothing of note"

// writeScript writes the files to read into dir, and returns the agent's steps.
// Without a proxy, the last read fills the context, so that the client compacts.
func writeScript(clientName, dir string, proxied bool) ([]standin.Step, error) {
	var steps []standin.Step
	for n := range largeFiles + smallFiles {
		text := fmt.Sprintf("This is file %d.\n", n)
		for row := 0; n < largeFiles && row < largeRows; row++ {
			text += fmt.Sprintf("row %d of this file has nothing of note\n", row)
		}
		name := fmt.Sprintf("%d.txt", n)
		if err := fileio.Replace(filepath.Join(dir, name), []byte(text)); err != nil {
			return nil, err
		}
		steps = append(steps, standin.Step{From: func(r standin.Request) standin.Step {
			step := standin.Step{Calls: []standin.Call{readCall(clientName, r, dir, name)}}
			if !proxied && n == largeFiles+smallFiles-1 {
				step.Tokens = fullContext
			}
			return step
		}})
	}
	follow := standin.Step{From: func(r standin.Request) standin.Step {
		command := markersCommand(r)
		if command == "" {
			return standin.Step{Text: "There is no marker."}
		}
		return standin.Step{Calls: []standin.Call{shellCall(clientName, r, command)}}
	}}
	return append(steps, follow), nil
}

// markersCommand is the command in a request's first marker, or "".
func markersCommand(r standin.Request) string {
	for _, result := range r.History.Only(standin.ToolResult) {
		if marker.Starts([]byte(result.Text)) {
			return regexp.MustCompile(`gobstopper show \w+`).FindString(result.Text)
		}
	}
	return ""
}

// followedMarker reports whether a request ends with the output that a marker stood for.
func followedMarker(r standin.Request) bool { return strings.Contains(lastResult(r), telltale) }

func lastResult(r standin.Request) string {
	results := r.History.Only(standin.ToolResult)
	if len(results) == 0 {
		return ""
	}
	return results[len(results)-1].Text
}

func readCall(clientName string, r standin.Request, dir, name string) standin.Call {
	if clientName == "claude" { // it asks for no approval of this tool
		return standin.Call{Name: "Read", Input: `{"file_path":` + quote(filepath.Join(dir, name)) + `}`}
	}
	return shellCall(clientName, r, "cat "+name)
}

// shellCall runs a command with the tool that the client offers. Codex offers one of several, by its version and the model.
func shellCall(clientName string, r standin.Request, command string) standin.Call {
	offers := func(tool string) bool { return bytes.Contains(r.Body, []byte(`"name":"`+tool+`"`)) }
	switch {
	case clientName == "claude":
		return standin.Call{Name: "Bash", Input: `{"command":` + quote(command) + `}`}
	case clientName == "opencode":
		return standin.Call{Name: "bash", Input: `{"description":"Test","command":` + quote(command) + `}`}
	case offers("exec"):
		return standin.Call{Name: "exec", Custom: true, Input: "text((await tools.exec_command({cmd:" + quote(command) + "})).output)"}
	case offers("exec_command"):
		return standin.Call{Name: "exec_command", Input: `{"cmd":` + quote(command) + `}`}
	}
	return standin.Call{Name: "shell_command", Input: `{"command":` + quote(command) + `}`}
}

func quote(text string) string {
	data, _ := json.Marshal(text) // a string can always be encoded
	return string(data)
}
