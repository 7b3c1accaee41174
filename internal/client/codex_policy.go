package client

import (
	"encoding/base64"
	"slices"
	"strings"
)

const (
	codexLosesRegion   = "behind a proxy, Codex ignores a ChatGPT workspace's region"
	codexRegionWarning = codexLosesRegion + ". If yours is bound to one, requests will not be routed there. To keep that, start codex without gobstopper."
)

// personalChatGPTPlans have no workspace. Any other plan is taken for an organisation's, since new names are mostly those.
var personalChatGPTPlans = []string{"free", "go", "plus", "pro", "prolite", "promax"}

// mayLoseRegion reports whether Codex may be signed in to a ChatGPT workspace. It sends a workspace's requests to that
// workspace's own region only while its base URL is ChatGPT's own. The region is not on disk: Codex asks for it at each start.
func (c *codexConfig) mayLoseRegion() bool {
	if c.provider != builtInProvider || c.gateways[builtInProvider] != "" || c.bypass(builtInProvider) != "" {
		return false
	}
	if c.env.get("CODEX_API_KEY") != "" && c.args.has("exec", "e") { // only there does the key come before a sign-in
		return false
	}
	plan, signedIn := c.chatGPTSignIn()
	return signedIn && !slices.Contains(personalChatGPTPlans, plan)
}

// chatGPTSignIn reports whether Codex may be signed in with ChatGPT, and with which plan, if that is known.
func (c *codexConfig) chatGPTSignIn() (plan string, signedIn bool) {
	signIn := readObject(c.dir, "auth.json")
	if len(signIn) == 0 {
		return "", c.credentialStore == "keyring" || c.credentialStore == "auto" // the system's keyring is not opened
	}
	var mode, idToken string
	signIn.get(&mode, "auth_mode")
	signIn.get(&idToken, "tokens", "id_token")
	return chatGPTPlan(idToken), mode != "apikey" && idToken != ""
}

// chatGPTPlan is the plan that an ID token's claims name, or "".
func chatGPTPlan(idToken string) string {
	parts := strings.Split(idToken, ".")
	if len(parts) != 3 {
		return ""
	}
	payload, _ := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "=")) // what is not base64 names no plan
	claims, _ := parseObject(payload)
	var plan string
	claims.get(&plan, "https://api.openai.com/auth", "chatgpt_plan_type")
	return plan
}
