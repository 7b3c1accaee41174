// Package correspondence holds the test that ties the Lean model in proofs/ to
// the product. The model generates cases and says what becomes of each; the
// test writes them in every registered format and takes them down the real road.
//
// testdata/cases.jsonl has the model's first cases, so that the test needs no
// Lean. `make prove` renews that file and runs many more.
package correspondence
