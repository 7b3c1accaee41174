// Package e2e checks what no fixture can: that the real Claude Code, Codex and opencode resume gobstopper's copies,
// work through its proxy and can follow its markers.
//
//	.ci/clients ~/.cache/gobstopper-clients
//	GOBSTOPPER_CLIENTS=~/.cache/gobstopper-clients go test -count=1 ./internal/test/e2e
//
// They run on Linux, in a network namespace that has only loopback, each with a scratch home, a dummy key
// and a scripted provider. Without GOBSTOPPER_CLIENTS they skip; GOBSTOPPER_REQUIRE_CLIENTS=1 makes that a failure.
package e2e
