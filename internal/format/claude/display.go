package claude

import "github.com/gobstopper/gobstopper/internal/jsonspan"

// readDisplay reads a toolUseResult, and returns it if it only repeats a result for the screen.
//
// From some others a resuming client learns which background tasks, agents and schedules were started and stopped.
// Without the record of a stop, it would tell the agent that the task was lost. Those give no value, so a copy keeps them.
func readDisplay(c *jsonspan.Cursor) jsonspan.Value {
	start, holdsState := c.Pos(), false
	for key := range c.Members() {
		switch string(key) {
		case "backgroundTaskId", "taskId", "task_id", "resumedAgentId", "revivedAgentId", "endedLoopWakeup", "humanSchedule":
			holdsState = true
		case "status":
			status := c.Value()
			holdsState = holdsState || status.Is("async_launched") || status.Is("forked")
		}
	}
	if holdsState {
		return jsonspan.Value{}
	}
	return c.Since(start)
}
