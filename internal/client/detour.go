package client

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// The variables in which Claude Code's process remembers a detour.
const (
	detourVariable = "GOBSTOPPER_DETOUR"
	// shellUndoVariable has the commands that undo it in a shell.
	shellUndoVariable = "GOBSTOPPER_SHELL_UNDO"
)

// Variables holds values by name. Nil unsets a variable.
type Variables map[string]*string

// detour records how Claude Code's environment was changed to send its requests through a proxy. It is itself in that
// environment, so a process that inherits the proxy's URL can tell it from a gateway, and find the user's own.
type detour struct {
	URL string `json:"url"`
	// Owner is the id of the process that the proxy was started for. It is 0 for the proxy of `gobstopper run`.
	Owner int               `json:"owner"`
	Was   Variables         `json:"was"`
	Now   map[string]string `json:"now"`
}

// newDetour records changes to an environment, whose present values lookUp gives.
func newDetour(url string, owner int, changes map[string]string, lookUp func(name string) (string, bool)) detour {
	d := detour{URL: url, Owner: owner, Was: Variables{detourVariable: nil, shellUndoVariable: nil}, Now: changes}
	for name := range changes {
		d.Was[name] = nil
		if value, found := lookUp(name); found {
			d.Was[name] = &value
		}
	}
	return d
}

func (d detour) address() string { return strings.TrimPrefix(d.URL, "http://") }

// shellUndo is a line of shell that undoes the detour.
func (d detour) shellUndo() string {
	var commands []string
	for _, name := range slices.Sorted(maps.Keys(d.Was)) {
		if was := d.Was[name]; was != nil {
			commands = append(commands, "export "+name+"="+shellWord(*was))
		} else {
			commands = append(commands, "unset "+name)
		}
	}
	return strings.Join(commands, "; ")
}

// detour is the one that the environment records, or a zero one.
func (e environment) detour() detour {
	var d detour
	if json.Unmarshal([]byte(e.get(detourVariable)), &d) != nil {
		return detour{}
	}
	return d
}

// takes reports whether a base URL in the environment is still the detour's.
func (e environment) takes(d detour) bool {
	return d.URL != "" && slices.Contains([]string{e.get(anthropicURL), e.get(foundryURL), e.get(awsURL)}, d.URL)
}

// withoutDetour is the environment as the user has it. A variable that was changed again since keeps its value.
func (e environment) withoutDetour() environment {
	d := e.detour()
	own := slices.Clone(e)
	for name, was := range d.Was {
		if now, changed := d.Now[name]; changed && e.get(name) != now {
			continue
		}
		own.unset(name)
		if was != nil {
			own.set(name, *was)
		}
	}
	return own
}

// changesTo lists what differs in another environment, among the variables that either's detour touches.
func (e environment) changesTo(next environment) Variables {
	changes := Variables{}
	for _, touched := range []Variables{e.detour().Was, next.detour().Was} {
		for name := range touched {
			before, had := e.lookUp(name)
			after, has := next.lookUp(name)
			switch {
			case had && !has:
				changes[name] = nil
			case has && (!had || before != after):
				changes[name] = &after
			}
		}
	}
	return changes
}
