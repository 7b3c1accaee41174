import Model.Gate

/-! What the strategies of `internal/plan` share, and the `elide` strategy, which takes the oldest results first. -/

structure Policy where
  enabled : Bool := true
  trigger : Nat
  floor : Nat
  minSavings : Nat := 0
  keep : Nat := 8

/-- The tokens that a strategy expects to save by eliding a record. -/
abbrev Saves := Record → Nat

def saved (saves : Saves) (picks : List Record) : Nat := (picks.map saves).sum

def candidates (saves : Saves) (keep : Nat) (t : Transcript) : List Record :=
  (stale keep t).filter fun r => r.isOpen && saves r > 0

/-- Takes candidates in order until the tokens left are at or under the floor. -/
def towardFloor (saves : Saves) (floor left : Nat) : List Record → List Record
  | [] => []
  | r :: rest => if left ≤ floor then [] else r :: towardFloor saves floor (left - saves r) rest

/-- `Choice.AtLeast`. -/
def atLeast (saves : Saves) (minSavings : Nat) (picks : List Record) : List Record :=
  if saved saves picks < minSavings then [] else picks

/-- The plan for a prompt of this many tokens. -/
def plan (saves : Saves) (tokens : Nat) (p : Policy) (t : Transcript) : List Record :=
  atLeast saves p.minSavings (towardFloor saves p.floor tokens (candidates saves p.keep t))

/-- `Propose`: one edit for all the picks, or none. -/
def propose : List Record → List Edit
  | [] => []
  | picks => [.elide (ids picks)]

def estimate (bytes : Nat) : Nat := (bytes - 1) / 4 + 1

def estimatedSaving : Saves := fun r => estimate r.content.size - estimate r.content.elide.size

/-- The sum of the estimates of the live messages. -/
def estimatedTokens (t : Transcript) : Nat :=
  let sent := live t
  let bytes (message : Nat) := ((sent.filter (·.message = message)).map (·.content.size)).sum
  ((List.range (messageCount t)).map fun message => estimate (bytes message)).sum

/-- `Rule`, the `elide` strategy. -/
def rule (p : Policy) (t : Transcript) : List Record :=
  if p.enabled && p.trigger ≤ estimatedTokens t then plan estimatedSaving (estimatedTokens t) p t else []
