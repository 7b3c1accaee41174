import Model.Planner

/-! The judge, after `internal/engine/judge`. -/

/-- For each record id, the percent chance that its text is needed, or nothing for a missing or garbled answer. -/
abbrev Answers := Nat → Option Nat

/-- The judge is asked about the oldest 64 picks. Unless it answers for all of them, the plan is used whole. -/
def judge (saves : Saves) (minSavings : Nat) (answers : Answers) (picks : List Record) : List Record :=
  let asked := picks.take 64
  if asked.all (fun r => (answers r.id).isSome) then
    atLeast saves minSavings (asked.filter fun r => (answers r.id).any (· < 50))
  else picks
