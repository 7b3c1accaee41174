package client

import (
	"os"
	"slices"
	"strconv"
)

// A client compacts by the window that its own settings give it, which no request shows. A proxy is told of it at its start.

// window is the most that Claude Code's settings let it use of a model's window, or 0 if they set no limit.
func (c *claudeConfig) window() int64 {
	const smallest, withoutMillion = 100_000, 200_000
	window, _ := strconv.ParseInt(c.variable("CLAUDE_CODE_AUTO_COMPACT_WINDOW"), 10, 64) // what is no number sets nothing
	if window <= 0 {
		window = settingIn[int64](slices.Concat(c.own, c.managed), "autoCompactWindow")
	}
	if c.isOn("CLAUDE_CODE_DISABLE_1M_CONTEXT") && (window <= 0 || window > withoutMillion) {
		return withoutMillion
	}
	if window <= 0 {
		return 0
	}
	return max(window, smallest)
}

// window is the one that Codex's settings give it, or 0 if they leave it to the model. It compacts at nine tenths of its window.
func (c *codexConfig) window() int64 {
	implied := c.compactAt / 9 * 10
	if implied > 0 && (c.contextWindow <= 0 || implied < c.contextWindow) {
		return implied
	}
	return max(c.contextWindow, 0)
}

// WindowOf is the window that a client's settings give it in this process's environment and directory, or 0.
// codexDir is Codex's folder. Settings that can't be read give none.
func WindowOf(name, codexDir string) int64 {
	in := invocation{env: environment(os.Environ())}
	switch name {
	case "claude":
		if config, err := in.claudeConfig(); err == nil {
			return config.window()
		}
	case "codex":
		in.env.set("CODEX_HOME", codexDir)
		if config, err := in.codexConfig(); err == nil {
			return config.window()
		}
	}
	return 0
}
