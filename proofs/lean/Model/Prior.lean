import Model.Gate

/-! The rest of the gate: the edits that a history got before, and the reads that stubs point at. After `internal/admit`. -/

/-- `admit.Prior`, by record id: markers of earlier cuts, stubs that get their text back, and thinking to leave out. -/
structure Prior where
  earlier : List Nat := []
  restored : List Nat := []
  withhold : List Nat := []

/-- `Gate.PointsAt`: the newest read of a stub's file. `before` has the records before the stub, the newest first. -/
def pointsAt (before : List Record) (stub : Record) : Option Record :=
  if stub.unchanged && stub.file.isSome then before.find? fun r => !r.unchanged && r.file = stub.file else none

def pointedAt (before : List Record) : List Record → List Record
  | [] => []
  | r :: rest => (pointsAt before r).toList ++ pointedAt (r :: before) rest

/-- `Gate.Grow`: a read stays for as long as a stub points at it. -/
def keepPointedAt (t : Transcript) : Transcript :=
  t.map fun r => { r with eligible := r.eligible && r.id ∉ ids (pointedAt [] (results t)) }

/-- `checkPrior`, for one record. -/
def Prior.suits (prior : Prior) (r : Record) : Bool :=
  (r.id ∉ prior.earlier || r.isResult) && (r.id ∉ prior.restored || r.isResult && r.unchanged) && (r.id ∉ prior.withhold || r.isThinking)

/-- `Gate.Select`, and then `Selection.With`. -/
def Prior.refusal (prior : Prior) (keep : Nat) (t : Transcript) (edits : List Edit) : Option Rule :=
  (_root_.refusal keep (keepPointedAt t) edits).or <|
  (if (live t).all prior.suits then none else some Rule.onlyOutput).or <|
  if (selection edits ++ prior.earlier ++ prior.restored).Nodup then none else some .namedOnce

def Prior.fate (prior : Prior) (edits : List Edit) (r : Record) : Fate :=
  if r.id ∈ prior.withhold then .withheld
  else if r.id ∈ prior.restored then .restored
  else if r.id ∈ prior.earlier ∨ r.id ∈ selection edits then .marker
  else .same
