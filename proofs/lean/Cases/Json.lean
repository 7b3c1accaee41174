import Model.Planner

/-! The model's values as JSON, for `internal/test/correspondence`. -/

/-- No string here holds a character that JSON would escape. -/
def quoted (s : String) : String := "\"" ++ s ++ "\""

def list (values : List String) : String := "[" ++ ",".intercalate values ++ "]"

def object (fields : List (String × String)) : String :=
  "{" ++ ",".intercalate (fields.map fun (key, value) => quoted key ++ ":" ++ value) ++ "}"

def calls (ids : List Nat) : String := list (ids.map fun id => quoted s!"call_{id}_")

def numbers (values : List Nat) : String := list (values.map toString)

/--
Kind, id, `:` and a size or `=` and the size that a marker gives, and flags: `r7:400`, `r7=400`, `r9:80,dead`.
A read has its file, and the id of the first result with its text if that is another: `r9:800,file9,as7`.
-/
def Record.token (r : Record) : String :=
  let name := match r.kind with
    | .prompt => s!"p{r.id}"
    | .answer => s!"a{r.id}"
    | .thinking => s!"t{r.id}"
    | .call id => s!"c{id}"
    | .result id => s!"r{id}"
  let flag (set : Bool) (word : String) := if set then "," ++ word else ""
  let file := flag r.file.isSome s!"file{r.file.getD 0}"
  let content := match r.content with
    | .text key size => s!":{size}" ++ file ++ flag (key ≠ r.id) s!"as{key}"
    | .marker elided => s!"={elided}" ++ file
  name ++ content ++ flag r.unchanged "stub" ++ flag (!r.live) "dead" ++ flag (!r.eligible) "ineligible" ++ flag r.isProtected "protected"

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
  | .onlyOutput => "only-tool-output"

def Policy.json (p : Policy) : String := object [
  ("enabled", toString p.enabled), ("trigger", toString p.trigger), ("floor", toString p.floor),
  ("minSavings", toString p.minSavings), ("keepRecent", toString p.keep)]

/-- The ids of the records that are not sent as they came. -/
def fatesJson (fates : List (Record × Fate)) : String :=
  let having (fate : Fate) := ids ((fates.filter (·.2 = fate)).map (·.1))
  let lists := [("markers", having .marker), ("restored", having .restored), ("withheld", having .withheld)]
  object ((lists.filter (!·.2.isEmpty)).map fun (name, ids) => (name, numbers ids))
