import Model.Transcript

/-! The gate, after `internal/admit`. It checks the rules in the same order, so it names the same one. -/

inductive Edit where
  | elide (ids : List Nat)
  | summary (size : Nat)
  | providerControl
  | cacheEdit (ids : List Nat)
  deriving DecidableEq

inductive Rule where
  | shape | editLimit | itemLimit | oneSummary | summarySize | controlAlone
  | known | live | eligible | isProtected | recent | namedOnce | smaller | onlyOutput
  deriving DecidableEq

def Edit.isControl : Edit → Bool
  | .providerControl | .cacheEdit _ => true
  | _ => false

def Edit.summary? : Edit → Option Nat
  | .summary size => some size
  | _ => none

/-- The results that an edit replaces. -/
def Edit.elided : Edit → List Nat
  | .elide ids => ids
  | _ => []

/-- The results that an edit names. Those of a cache edit are checked, but only the provider clears them. -/
def Edit.named : Edit → List Nat
  | .elide ids | .cacheEdit ids => ids
  | _ => []

/-- The first objection to an element of a list, each judged with those that came before it. -/
def firstObjection {α : Type} (objection : List α → α → Option Rule) (before : List α) : List α → Option Rule
  | [] => none
  | x :: rest => (objection before x).or (firstObjection objection (x :: before) rest)

/-- `checkShape` and `Tally.Add`. -/
def editObjection (before : List Edit) (e : Edit) : Option Rule :=
  if e = .elide [] ∨ e = .summary 0 then some .shape
  else if before.length ≥ 64 then some .editLimit
  else if before.any (·.isControl) || e.isControl && !before.isEmpty then some .controlAlone
  else if e.summary?.isSome && before.any (·.summary?.isSome) then some .oneSummary
  else if e.summary?.getD 0 > 32768 then some .summarySize
  else none

def findResult (t : Transcript) (id : Nat) : Option Record := (results t).find? (·.id = id)

/-- `resolve`. -/
def nameObjection (keep : Nat) (t : Transcript) (before : List Nat) (id : Nat) : Option Rule :=
  match findResult t id with
  | none => some (if t.any (fun r => r.isResult && r.id = id) then .live else .known)
  | some r =>
    if id ∈ before then some .namedOnce
    else if r.isProtected then some .isProtected
    else if !r.eligible then some .eligible
    else if r ∈ stale keep t then none
    else some .recent

/-- The bytes of the text that a cut would put in the place of each result. -/
abbrev Markers := Record → Nat

/-- The markers of the `elide` strategy. -/
def bareMarkers : Markers := fun r => r.content.elide.size

/-- An image costs more than any marker, however short the text beside it. -/
def Record.shrinks (markers : Markers) (r : Record) : Bool := 0 < r.images || markers r < r.content.size

def selection (edits : List Edit) : Selection := edits.flatMap (·.elided)

/-- The rule that refuses a plan, if one does. -/
def refusal (keep : Nat) (t : Transcript) (edits : List Edit) (markers : Markers := bareMarkers) : Option Rule :=
  (if (live t).length ≤ 100000 then none else some Rule.itemLimit).or <|
  (firstObjection editObjection [] edits).or <|
  (firstObjection (nameObjection keep t) [] (edits.flatMap (·.named))).or <|
  if (selection edits).all (fun id => (findResult t id).all (·.shrinks markers)) then none else some .smaller

abbrev Admitted (keep : Nat) (t : Transcript) (edits : List Edit) (markers : Markers := bareMarkers) : Prop :=
  refusal keep t edits markers = none

/-- The transcript after a plan has been put to the gate. -/
def cut (keep : Nat) (t : Transcript) (edits : List Edit) : Transcript :=
  if Admitted keep t edits then
    match edits.findSome? (·.summary?) with
    | some size => appendSummary (freshId t) size (mask (selection edits) t)
    | none => mask (selection edits) t
  else t
