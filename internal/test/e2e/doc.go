// Package e2e holds the tests in which the real Claude Code, Codex and opencode use gobstopper.
//
//	.ci/clients ~/.cache/gobstopper-clients
//	GOBSTOPPER_CLIENTS=~/.cache/gobstopper-clients go test ./internal/test/e2e
//
// They run on Linux, in a network namespace that has only loopback, each with a scratch home, a dummy key
// and a scripted provider. Without GOBSTOPPER_CLIENTS they skip; GOBSTOPPER_REQUIRE_CLIENTS=1 makes that a failure.
package e2e
