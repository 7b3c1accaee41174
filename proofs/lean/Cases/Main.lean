import Cases.Auto
import Cases.Cut
import Cases.Prior
import Cases.Tree

/-! Prints generated cases with what the model makes of them, one JSON object a line, for `internal/test/correspondence`. -/

def kinds : List (String × Gen String) := [("cuts", cutCase), ("priors", priorCase), ("auto", autoCase), ("trees", treeCase)]

/-- The seed is fixed, so a shorter run prints the first cases of a longer one. -/
def main (arguments : List String) : IO Unit := do
  let usage := IO.userError "usage: cases cuts|priors|auto|trees COUNT"
  let [kind, count] := arguments | throw usage
  let (some case, some count) := (kinds.lookup kind, count.toNat?) | throw usage
  let mut generator := mkStdGen 1
  for _ in [:count] do
    let (line, next) := case.run generator
    generator := next
    IO.println line
