// Package doctor finds out whether gobstopper works with a client on this machine, and says how to mend what does not.
// It first looks at the client's set-up for the usual faults. It then has the real client take one turn in a scratch
// folder, against a stand-in for its provider, and sees what arrives there.
package doctor

import (
	"context"
	"os/exec"
	"slices"

	"github.com/gobstopper/gobstopper/internal/client"
)

// Check is one thing that was looked at.
type Check struct {
	Client string `json:"client"`
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	// Fix says how to mend a fault. It is "" where there is none.
	Fix string `json:"fix"`
	// Fatal is set for a fault with which a client that is on would not work.
	Fatal bool `json:"fatal"`
}

// Examine checks one of [client.Names]. One that is off is tried as `on` would set it up, with the program self.
func Examine(ctx context.Context, name string, setup client.Setup, self string) (checks []Check, isOn bool) {
	installed, err := setup.Installed()
	if err != nil { // it may well be on
		return Checks(name, true, client.Finding{Name: "settings", Detail: err.Error(), Fix: "Correct the file."}), true
	}
	isOn = installed != nil
	findings := []client.Finding{{Name: "on", Detail: "yes"}}
	if !isOn {
		findings[0] = client.Finding{Name: "on", Detail: "no", Fix: "Run `gobstopper on " + name + "`."}
		installed = &client.Installation{Program: self}
	}
	found := setup.Examine(ctx)
	findings = append(findings, found...)
	_, notOnPath := exec.LookPath(name)
	switch {
	case slices.ContainsFunc(found, func(f client.Finding) bool { return f.Fix != "" && !f.Harmless }):
	case notOnPath != nil:
		findings = append(findings, client.Finding{Name: "session", Detail: "none was tried, since " + name + " is not on the PATH"})
	default:
		findings = append(findings, trySession(ctx, name, setup, *installed)...)
	}
	return Checks(name, isOn, findings...), isOn
}

// Checks reports what was found of a client, or of gobstopper itself.
func Checks(name string, isOn bool, findings ...client.Finding) []Check {
	var checks []Check
	for _, f := range findings {
		ok := f.Fix == ""
		checks = append(checks, Check{Client: name, Name: f.Name, OK: ok, Detail: f.Detail, Fix: f.Fix, Fatal: isOn && !ok && !f.Harmless})
	}
	return checks
}
