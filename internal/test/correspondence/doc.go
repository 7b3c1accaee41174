// Package correspondence checks that the product behaves like the Lean model in proofs/,
// without which the theorems about that model would say nothing about the product.
// The model generates cases and gives the outcome of each. The test writes them in every
// registered format, runs them through the real pipeline, and compares.
//
// testdata/cases.jsonl has the model's first cases, so that the test needs no
// Lean. `make prove` renews that file and runs many more.
package correspondence
