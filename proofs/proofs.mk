# The proofs, for the Makefile at the repository's root. docs/proofs.md says what each shows.

PROVE_PARTS := prove-go prove-translator prove-mutants prove-correspondence prove-lean prove-protocols prove-stops
PROVE_PARTS += prove-planted prove-claims prove-all prove-ci prove-ci-all
.PHONY: prove $(PROVE_PARTS)

prove: ## Run the proofs that are due and renew proofs/claims.json (needs z3, Lean and Spin)
	@go -C proofs run ./cmd/prove renew

prove-all: ## Run every proof and renew proofs/claims.json
prove-ci: ## Run the proofs that are due and check the committed claims, changing no tracked file
prove-ci-all: ## Run every proof and check the committed claims, changing no tracked file
prove-go: ## Prove the laws of internal/limits with z3
prove-translator: ## Compare the translator with the compiler, and test the proofs' own code
prove-mutants: ## Show that an off-by-one in internal/limits breaks a law
prove-correspondence: ## Take 10,000 of the model's cases of each kind through the product
prove-lean: ## Check the model's theorems, and replay them in a fresh kernel
prove-protocols: ## Explore every state of the models of the archive's and the clients' protocols with Spin
prove-stops: ## Stop the real program at each step of those models
prove-planted: ## Show that each planted bug fails its named check and no other
prove-claims: ## Fail if a claim's sources have changed since it last passed

$(PROVE_PARTS):
	@go -C proofs run ./cmd/prove $(@:prove-%=%)
