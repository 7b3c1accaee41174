# `make help` lists the targets. `make test` and `make build` need only Go.

FUZZINPUTS ?= 2000

# The packages with concurrent code. Replay has none.
CONCURRENT = $(filter-out %/replay,$(shell go list . ./internal/archive/... ./internal/live/... ./internal/proxy/...))

# SQLite is translated C with its memory outside Go's heap, where the race detector sees nothing.
UNINSTRUMENTED := '-gcflags=modernc.org/...=-race=false -d=checkptr=0 -dwarf=false'
# The tests' provider would spend most of the run scanning JSON. With inlining off, encoding/json still reaches
# the values that it encodes and decodes through reflect, which is instrumented.
UNINSTRUMENTED += '-gcflags=encoding/json=-race=false -l -dwarf=false'

.PHONY: help build test test-arm64 test-windows race lint fuzz bench

help: ## List the targets
	@grep -hE '^[a-z0-9-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 24

build: ## Build ./gobstopper
	CGO_ENABLED=0 go build -o gobstopper ./cmd/gobstopper

test: ## Run the tests
	go test ./...

test-arm64: ## Run the demo and the short tests for Linux on arm64 (needs qemu-user)
	@.ci/arm64

test-windows: ## Run the demo and the short tests for Windows (needs Wine and mingw)
	@.ci/windows

race: ## Run the concurrent code under the race detector (needs a C compiler)
	go test -race -short $(UNINSTRUMENTED) $(CONCURRENT)

# golangci-lint's govet would repeat go vet.
lint: ## Run go vet and golangci-lint over all code
	go vet ./...
	golangci-lint run --disable govet ./...
	cd proofs && go vet ./... && golangci-lint run --disable govet --config ../.golangci.yml ./...

fuzz: ## Run each fuzzer on FUZZINPUTS inputs
	@.ci/fuzz $(FUZZINPUTS)

bench: ## Run the benchmarks behind the figures in docs/ (needs jq, zstd, grep and GNU time)
	go test -p 1 -run '^$$' -bench . -timeout 30m ./...

include proofs/proofs.mk
