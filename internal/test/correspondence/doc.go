// Package correspondence checks that the product behaves like the Lean model in proofs/,
// without which the theorems about that model would say nothing about the product.
// The model generates cases and gives the outcome of each. The test runs them through
// the real planner, gate, splice and live editor, and compares.
//
// testdata has the model's first cases of each kind, so that the test needs no
// Lean. `make prove` renews those files and runs many more.
package correspondence
