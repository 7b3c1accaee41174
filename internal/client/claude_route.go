package client

import (
	"cmp"
	"net/url"
	"regexp"
)

const (
	foundryURL      = "ANTHROPIC_FOUNDRY_BASE_URL"
	foundryResource = "ANTHROPIC_FOUNDRY_RESOURCE"
	awsURL          = "ANTHROPIC_AWS_BASE_URL"
)

// hostLabel matches a name that can be put into a host's name without leading to another host.
var hostLabel = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9-]*$`)

// claudeRoute is where Claude Code sends its requests when it is left alone.
type claudeRoute struct {
	// variable holds the base URL of the platform in use.
	variable string
	// gateway is that base URL, or "" for Anthropic's own.
	gateway string
	// bypass says why a proxy can't stand in for it, or is "" if one can.
	bypass string
}

func (r claudeRoute) isAnthropicsOwn() bool {
	gateway, err := url.Parse(r.gateway)
	return r.variable == anthropicURL && err == nil && (r.gateway == "" || gateway.Host == "api.anthropic.com")
}

// throughProxy gives the variables that send Claude Code's requests to a proxy.
func (c *claudeConfig) throughProxy(url string) map[string]string {
	route := c.route()
	changes := map[string]string{route.variable: url}
	setDefault := func(name, value string) {
		if c.variable(name) == "" {
			changes[name] = value
		}
	}
	if route.variable == foundryURL && c.variable(foundryResource) != "" { // Claude Code refuses to have both
		changes[foundryResource] = ""
	}
	setDefault("CLAUDE_CODE_GATEWAY_HINT_HEADERS", "1") // they tell a compaction from a turn
	if route.isAnthropicsOwn() {
		// Claude Code turns these off for any other base URL, since a gateway may not support them.
		setDefault("ENABLE_TOOL_SEARCH", "true")
		setDefault("CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING", "1")
	}
	return changes
}

func (c *claudeConfig) route() claudeRoute {
	route := c.platformRoute()
	if route.bypass != "" {
		return route
	}
	fixedResource := route.variable == foundryURL && setsVariable(c.managed, foundryResource)
	if fixedResource || setsVariable(c.managed, route.variable) {
		route.bypass = "managed settings fix Claude Code's base URL"
	}
	return route
}

// platformRoute tries the platforms in Claude Code's own order.
func (c *claudeConfig) platformRoute() claudeRoute {
	switch {
	case settingIn[string](c.managed, "forceLoginMethod") == "gateway":
		return claudeRoute{bypass: "managed settings sign Claude Code in to your organisation's gateway"}
	case c.isOn("CLAUDE_CODE_USE_BEDROCK"):
		return claudeRoute{bypass: "Claude Code is set to use Amazon Bedrock"}
	case c.isOn("CLAUDE_CODE_USE_FOUNDRY"):
		return c.foundryRoute()
	case c.isOn("CLAUDE_CODE_USE_ANTHROPIC_AWS"):
		return c.awsRoute()
	case c.isOn("CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD"):
		return claudeRoute{bypass: "Claude Code is set to use Claude Platform on Google Cloud"}
	case c.isOn("CLAUDE_CODE_USE_MANTLE"):
		return claudeRoute{bypass: "Claude Code is set to use Amazon Bedrock's Mantle endpoint"}
	case c.isOn("CLAUDE_CODE_USE_VERTEX"):
		return claudeRoute{bypass: "Claude Code is set to use Google Vertex AI"}
	}
	return claudeRoute{variable: anthropicURL, gateway: c.variable(anthropicURL)}
}

func (c *claudeConfig) foundryRoute() claudeRoute {
	route := claudeRoute{variable: foundryURL, gateway: c.variable(foundryURL)}
	resource := c.variable(foundryResource)
	switch {
	case route.gateway != "":
	case hostLabel.MatchString(resource):
		route.gateway = "https://" + resource + ".services.ai.azure.com/anthropic"
	default:
		route.bypass = "Claude Code is set to use Microsoft Foundry, but has neither " + foundryURL + " nor a resource's name in " + foundryResource
	}
	return route
}

// awsRoute is that of Claude Platform on AWS. Without an API key, each request's host and body are signed, so neither may change.
func (c *claudeConfig) awsRoute() claudeRoute {
	route := claudeRoute{variable: awsURL, gateway: c.variable(awsURL)}
	region := cmp.Or(c.variable("AWS_REGION"), c.variable("AWS_DEFAULT_REGION"))
	switch {
	case c.variable("ANTHROPIC_AWS_API_KEY") == "" && !c.isOn("CLAUDE_CODE_SKIP_ANTHROPIC_AWS_AUTH"):
		route.bypass = "without ANTHROPIC_AWS_API_KEY, Claude Code signs its requests to Claude Platform on AWS (SigV4)"
	case route.gateway != "":
	case hostLabel.MatchString(region):
		route.gateway = "https://aws-external-anthropic." + region + ".api.aws"
	default: // it is in an AWS profile, and a guess could send the session to another region
		route.bypass = "Claude Code is set to use Claude Platform on AWS, but AWS_REGION does not name the region"
	}
	return route
}
