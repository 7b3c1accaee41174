import Model.Transcript

/-! What the live editor sends for a history, given the cuts and the take-backs that are stored. After `internal/live`. -/

/-- `archive.Cut`. The product stores a hash of `request`, which it calls the position. -/
structure Cut where
  name : Nat
  request : Transcript
  picks : List Record
  deriving DecidableEq

/-- The record that a request was refused with some cuts, and accepted without them. -/
structure TakeBack where
  request : Transcript
  cuts : List Cut

/-- A way to tell whether a cut applies to a history. -/
abbrev Matching := Cut → Transcript → Bool

/-- The product's way: the history goes on from the request at which the cut was made. -/
def byRequest : Matching := fun c history => c.request.isPrefixOf history

/-- The way of archive format 1: the history has a result with the id and the output of one that was cut. -/
def byIdAndHash : Matching := fun c history => c.picks.any (· ∈ history)

/-- The edits in the archive. They outlive a restart. -/
structure Edits where
  cuts : List Cut := []
  takeBacks : List TakeBack := []

def Edits.takeBacksFor (e : Edits) (history : Transcript) : List TakeBack :=
  e.takeBacks.filter (·.request.isPrefixOf history)

/-- `chooseCuts`. -/
def Edits.cutsFor (e : Edits) (applies : Matching) (history : Transcript) : List Cut :=
  e.cuts.filter fun c => applies c history && !(e.takeBacksFor history).any (c ∈ ·.cuts)

/-- `withholdThinking`: a cut withholds the thinking from its first marker to the end of its request. -/
def Cut.withholds (c : Cut) (before : Transcript) : Bool := before.length < c.request.length && before.any (· ∈ c.picks)

/-- The fate of the record `r`, which follows the records `before`. -/
def fate (cuts : List Cut) (before : Transcript) (r : Record) : Fate :=
  if r.isThinking then (if cuts.any (·.withholds before) then .withheld else .same)
  else if cuts.any (r ∈ ·.picks) then .marker else .same

/-- A request as the provider gets it: each of the client's records, with what is sent in its place. -/
abbrev Prompt := List (Record × Fate)

def render (cuts : List Cut) (before : Transcript) : Transcript → Prompt
  | [] => []
  | r :: rest => (r, fate cuts before r) :: render cuts (before ++ [r]) rest

def Edits.prompt (e : Edits) (applies : Matching) (history : Transcript) : Prompt :=
  render (e.cutsFor applies history) [] history

def Prompt.history (p : Prompt) : Transcript := p.map (·.1)

def Prompt.having (p : Prompt) (fate : Fate) : List Record := (p.filter (·.2 = fate)).map (·.1)
