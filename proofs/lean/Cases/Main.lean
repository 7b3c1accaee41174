import Cases.Generate

/-! Prints generated cases with what the model makes of them, one JSON object a line, for `internal/test/correspondence`. -/

/-- No string here holds a character that JSON would escape. -/
def quoted (s : String) : String := "\"" ++ s ++ "\""

def list (values : List String) : String := "[" ++ ",".intercalate values ++ "]"

def object (fields : List (String × String)) : String :=
  "{" ++ ",".intercalate (fields.map fun (key, value) => quoted key ++ ":" ++ value) ++ "}"

def calls (ids : List Nat) : String := list (ids.map fun id => quoted s!"call_{id}_")

/-- Kind, id, `:` and a size or `=` and the size that a marker gives, and flags: `r7:400`, `r7=400`, `r9:80,dead`. -/
def Record.token (r : Record) : String :=
  let name := match r.kind with
    | .prompt => s!"p{r.id}"
    | .answer => s!"a{r.id}"
    | .call id => s!"c{id}"
    | .result id => s!"r{id}"
  let content := match r.content with
    | .text _ size => s!":{size}"
    | .marker elided => s!"={elided}"
  let flag (set : Bool) (word : String) := if set then "," ++ word else ""
  name ++ content ++ flag (!r.live) "dead" ++ flag (!r.eligible) "ineligible" ++ flag r.isProtected "protected"

def records (t : Transcript) : String := quoted (" ".intercalate (t.map (·.token)))

def Edit.json : Edit → String
  | .elide ids => object [("op", quoted "elide"), ("calls", calls ids)]
  | .summary size => object [("op", quoted "summary"), ("size", toString size)]
  | .providerControl => object [("op", quoted "provider_compact")]
  | .cacheEdit ids => object [("op", quoted "cache_edit"), ("calls", calls ids)]

def Rule.name : Rule → String
  | .shape => "edit-shape"
  | .editLimit => "max-edits"
  | .itemLimit => "max-items"
  | .oneSummary => "one-summary"
  | .summarySize => "summary-size"
  | .controlAlone => "control-alone"
  | .known => "known-result"
  | .live => "live-result"
  | .eligible => "eligible-result"
  | .isProtected => "protected-result"
  | .recent => "recent-result"
  | .namedOnce => "named-once"
  | .smaller => "smaller-marker"

def Policy.json (p : Policy) : String := object [
  ("enabled", toString p.enabled), ("trigger", toString p.trigger), ("floor", toString p.floor),
  ("minSavings", toString p.minSavings), ("keepRecent", toString p.keep)]

def Patch.json (p : Patch Char) : String :=
  object [("off", toString p.offset), ("len", toString p.length), ("data", quoted (.ofList p.data))]

def spliceCase : Gen String := do
  let doc := "abcdefghijkl".toList.take (← between 0 12)
  let patches ← somePatches doc.length
  let outcome := [
    ("spliced", quoted (.ofList (splice doc 0 patches))),
    ("saved", list ((savedSpans doc 0 0 patches).map (·.json)))]
  return object <| [("doc", quoted (.ofList doc)), ("patches", list (patches.map (·.json)))] ++
    if spansFit doc.length 0 patches then outcome else []

def case : Gen String := do
  let t ← someTranscript
  let p ← somePolicy t
  let edits ← someEdits p t
  let outcome := match refusal p.keep t edits with
    | some rule => ("refusal", quoted rule.name)
    | none => ("after", records (cut p.keep t edits))
  let picks := rule p t
  let answers ← someAnswers picks
  let cuts ← someCuts t
  let earlierCuts := if ← percent 20 then [("prompt", records (prompt cuts t))] else []
  return object <| [
    ("before", records t), ("policy", p.json), ("tokens", toString (estimatedTokens t)), ("picks", calls (ids picks)),
    ("answers", list (picks.map fun r => ((answers r.id).map toString).getD "-1")),
    ("judged", calls (ids (judge estimatedSaving p.minSavings answers picks))),
    ("edits", list (edits.map (·.json))), outcome, ("splice", ← spliceCase)] ++ earlierCuts

/-- The seed is fixed, so a shorter run prints the first cases of a longer one. -/
def main (arguments : List String) : IO Unit := do
  let [some count] := arguments.map (·.toNat?) | throw (IO.userError "usage: cases COUNT")
  let mut generator := mkStdGen 1
  for _ in [:count] do
    let (line, next) := case.run generator
    generator := next
    IO.println line
