package client

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// opencodeManagedDir holds the settings that an administrator has put on this machine.
var opencodeManagedDir = managedDir("/etc/opencode", "/Library/Application Support/opencode", filepath.Join(os.Getenv("ProgramData"), "opencode"))

// opencodeProvidersInUse lists the providers of these models, which are PROVIDER/MODEL, one to a line. opencode offers
// its own service to everyone, so that counts only if it is the only one.
func opencodeProvidersInUse(models string) []string {
	var ids []string
	for line := range strings.Lines(models) {
		id, _, found := strings.Cut(line, "/")
		if found && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	if len(ids) == 1 {
		return ids
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == "opencode" })
}

// opencodeBypass says why a provider's requests go past the proxy, or returns "" if they don't.
func (in invocation) opencodeBypass(id string, routed bool) string {
	switch {
	case strings.Contains(id, "bedrock"):
		return fmt.Sprintf("opencode's provider %q signs its requests for Amazon Bedrock", id)
	case !routed:
		return fmt.Sprintf("opencode's provider %q has no options.baseURL in opencode's settings that the proxy can stand in for", id)
	case readObject(opencodeManagedDir, "opencode.json").get(new(string), "provider", id, "options", "baseURL"):
		return fmt.Sprintf("managed settings fix the base URL of opencode's provider %q", id)
	case id == "openai" && in.opencodeSignInType(id) == "oauth":
		return "with a ChatGPT sign-in, opencode ignores the base URL of its provider \"openai\""
	}
	return ""
}

// opencodeSignInType is "oauth", "api" or "". Nothing else of the sign-in is decoded.
func (in invocation) opencodeSignInType(id string) string {
	var signInType string
	readObject(in.dataHome(), "opencode", "auth.json").get(&signInType, id, "type")
	return signInType
}
