package sample

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

var (
	nouns = strings.Fields("order invoice cart coupon refund ledger customer parcel stock price tax receipt payment basket route")
	verbs = strings.Fields("load save parse check apply merge round quote retry expire audit split")
	tasks = []string{
		"Refunds on orders with a coupon come out a cent short. Find out why and fix it.",
		"Good. Now make the tax rounding the same everywhere.",
		"The parcel tests are flaky on CI. Have a look.",
		"Move the price code into its own package.",
		"Add a receipt for split payments, with tests.",
	}
)

// Work makes up a day of coding with this many steps, which read, search and test, and a user's prompt now and then.
// The same seed gives the same conversation.
func Work(seed uint64, steps int) Conversation {
	g := generator{rand.New(rand.NewPCG(seed, 0))}
	c := Conversation{ID: fmt.Sprintf("5a3b1e00-0000-4000-8000-%012x", seed), Dir: "/work/shop", Start: time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)}
	const turn = 16
	for n := range steps {
		var step Step
		if n%turn == 0 {
			step.Prompt = tasks[n/turn%len(tasks)]
			step.Wait = time.Duration(1+g.IntN(9)) * time.Minute
		}
		if n%turn == turn-1 || n == steps-1 {
			step.Text = fmt.Sprintf("Done: %s now calls %s, and the tests pass.", g.function(), g.function())
		} else {
			step.Thinking = "The next thing to look at is " + g.function() + "."
			for k := range 1 + g.IntN(5)/4 {
				step.Calls = append(step.Calls, g.call(fmt.Sprintf("call_%x_%d_%d", seed, n, k)))
			}
		}
		c.Steps = append(c.Steps, step)
	}
	return c
}

type generator struct{ *rand.Rand }

func (g generator) pick(words []string) string { return words[g.IntN(len(words))] }

func (g generator) function() string {
	noun := g.pick(nouns)
	return g.pick(verbs) + strings.ToUpper(noun[:1]) + noun[1:]
}

func (g generator) path() string {
	return "internal/" + g.pick(nouns[:6]) + "/" + g.pick(verbs[:5]) + ".go"
}

func (g generator) call(id string) Call {
	call := Call{ID: id}
	var out strings.Builder
	kind := g.IntN(10)
	switch {
	case kind < 5:
		call.Tool = "Read"
		call.Input.Path = g.path()
		for line := range 8 + g.IntN(8)*g.IntN(9) {
			fmt.Fprintf(&out, "%d\tfunc %s(%s *Record) error {\n%d\t\treturn %s(%q, %d)\n%d\t}\n",
				3*line+1, g.function(), g.pick(nouns), 3*line+2, g.function(), g.pick(nouns), g.IntN(100_000), 3*line+3)
		}
	case kind < 7:
		call.Tool = "Grep"
		call.Input.Pattern = g.function()
		for range 3 + g.IntN(40) {
			fmt.Fprintf(&out, "%s:%d:\tif err := %s(%s); err != nil {\n", g.path(), 1+g.IntN(400), call.Input.Pattern, g.pick(nouns))
		}
	default:
		call.Tool = "Bash"
		call.Input.Command = "go test -v ./internal/" + g.pick(nouns[:6])
		call.Failed = kind == 9
		for range 10 + g.IntN(120) {
			fmt.Fprintf(&out, "--- PASS: Test_%s/%s (0.%02ds)\n", g.function(), g.pick(nouns), g.IntN(100))
		}
		if call.Failed {
			fmt.Fprintf(&out, "--- FAIL: Test_%s\n    %s:%d: got %d cents, want %d\n", g.function(), g.path(), 1+g.IntN(400), g.IntN(9999), g.IntN(9999))
		}
	}
	call.Output = out.String()
	return call
}

// Demo is the session that `gobstopper demo` works on: two stretches of work, with a compaction by the client between them.
func Demo() Conversation {
	c := Work(1, 304)
	c.Steps[144].Compact = true
	c.Steps[144].Wait = time.Hour
	return c
}
