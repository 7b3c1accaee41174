package client

import (
	"context"
	"path/filepath"
	"slices"
)

// claudeWithMods is the first version of Claude Code that loads a mod.
const claudeWithMods = "2.1.287"

func (s claudeSetup) Examine(ctx context.Context) []Finding {
	config, err := s.userConfig()
	if err == nil { // with the settings of the project that the user is in
		config, err = invocation{env: config.env}.claudeConfig()
	}
	if err != nil {
		return []Finding{{Name: "settings", Detail: err.Error(), Fix: "Correct the file."}}
	}
	route := config.route()
	findings := s.examineLoading(ctx, config)
	if route.bypass == "" {
		findings = append(findings, examineGateway(ctx, route.variable+", in Claude Code's settings or your environment,", route.gateway))
	}
	with, _ := s.Installed() // the caller has reported it if that fails
	if with == nil {
		return findings
	}
	findings = append(findings, examineProgram("claude", *with), s.examinePlugin(*with), examinePath(s.env.get("PATH"), with.Program))
	if reason := config.directReason(with.Mode); reason != "" {
		return append(findings, sound("proxy", "none, because %s", reason))
	}
	return append(findings, sound("proxy", "one for each session"))
}

// examineLoading looks for what keeps Claude Code from loading the mod.
func (s claudeSetup) examineLoading(ctx context.Context, config *claudeConfig) []Finding {
	const name = "settings"
	const id = programName + "@skills-dir"
	findings := []Finding{s.examineVersion(ctx, "claude", claudeWithMods, "Run `claude update`, or use `gobstopper run -- claude`.")}
	enabled := settingIn[*bool](slices.Concat(config.own, config.managed), "enabledPlugins", id)
	switch {
	case config.skipsOurHooks():
		return append(findings, Finding{Name: name, Detail: "disableAllHooks or allowManagedHooksOnly keeps Claude Code from running the plugin",
			Fix: "Take that setting out, or use `gobstopper run -- claude`."})
	case enabled != nil && !*enabled:
		return append(findings, Finding{Name: name, Detail: "the plugin is disabled in Claude Code", Fix: "Run `claude plugin enable " + id + "`."})
	}
	return append(findings, sound(name, "they let the plugin run"))
}

func (s claudeSetup) examinePlugin(with Installation) Finding {
	const name = "plugin"
	ours := s.plugin(with)
	if len(ours.outdated()) > 0 {
		return Finding{Name: name, Detail: ours.dir + " is from another version of gobstopper, or was changed", Fix: onAgain("claude", with.Mode), Harmless: true}
	}
	return sound(name, "%s", ours.dir)
}

// examinePath looks for another program that the agent would get for a marker's command.
func examinePath(path, program string) Finding {
	const name = "PATH"
	first := firstOnPath(path)
	if first == "" || startsProgram(first, program) {
		return sound(name, "the agent's `gobstopper` is that program")
	}
	return Finding{Name: name, Detail: "the agent's `gobstopper` would be " + first, Fix: "Put " + filepath.Dir(program) + " before it on your PATH, or remove it."}
}
