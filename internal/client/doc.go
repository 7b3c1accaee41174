// Package client starts a coding agent's program (Claude Code, Codex, opencode or another) so that its requests
// to a model go through gobstopper's proxy. Each program takes its base URL from its own mix of settings files,
// variables and flags, and the user may already have pointed it at a gateway, which must still get the requests.
//
// [Prepare] reads those settings to learn where the requests would have gone, asks for a proxy for each such
// route, and overrides the base URLs by flags and environment alone. It writes no settings.
// It warns where a route can't be proxied, and where a proxy would switch off an organisation's policy.
//
// A [Setup] turns a client on for good, and off again. It is all that writes a client's settings. The client then
// starts gobstopper by itself, through a plugin or as an MCP server, and a [Process] says where its requests are to go.
//
// The package also lets the agent run the `gobstopper show` that a marker names: the program is put on the agent's PATH, and
// Claude Code is given a hook, [AnswerClaudeHook], that approves the commands that only read the archive.
package client
