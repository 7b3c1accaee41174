import Cases.Json
import Cases.Random
import Model.Auto
import Model.Tree

/-! Cases of the live editor: orderly runs of the state machine, with `auto` as its planner. -/

instance : Inhabited Verdict := ⟨.accepts⟩

/-- The machine's state, the next unused record id, and the events so far as JSON. -/
structure Story where
  state : State := {}
  next : Nat := 0
  events : Array String := #[]

abbrev Tell := StateT Story Gen

def happens (event : Event) (op : String) (fields : List (String × String) := []) : Tell Unit :=
  modify fun story => { story with
    state := story.state.step byRequest event, events := story.events.push (object (("op", quoted op) :: fields)) }

def newRecord (kind : Kind) (size message : Nat) : Tell Record :=
  modifyGet fun story => ({ id := story.next, kind, content := .text story.next size, message }, { story with next := story.next + 1 })

def somePrompt (message : Nat) : Tell Transcript := return [← newRecord .prompt 20 message]

/-- An answer, and its results or the next prompt. A large result has four digits and whole tokens, as has its marker. -/
def someAnswer (history : Transcript) : Tell Transcript := do
  let message := messageCount history
  let mut more ← if ← percent 60 then pure [← newRecord .thinking 20 message] else pure []
  let calls ← oneOf [0, 1, 1, 1, 2, 2, 3]
  if calls = 0 then
    return more ++ [← newRecord .answer 20 message] ++ (← somePrompt (message + 1))
  for _ in [:calls] do
    more := more ++ [← newRecord (.call ((← get).next + calls)) 20 message]
  for n in [:calls] do
    let size ← if ← percent 55 then (4 * ·) <$> between 250 300 else pure 24
    let r ← newRecord (.result (← get).next) size (message + 1 + n)
    let repeated := ((history.filter (·.sizable)).reverse.drop (← between 0 6)).head?
    let content := if ← percent 15 then (repeated.map (·.content)).getD r.content else r.content
    more := more ++ [{ r with content, file := some r.id }]
  return more

def grow (branch : Nat) (more : Transcript) : Tell Unit :=
  happens (.grow branch more) "grow" [("branch", toString branch), ("records", records more)]

/-- The request as the planner sees it. -/
def Prompt.asCut (prompt : Prompt) : Transcript :=
  prompt.map fun (r, fate) => if fate = .marker then { r with content := r.content.elide, eligible := false } else r

/-- `auto` as the engine runs it on these outputs: a result that a later one repeats goes first, and no outline has anything to tell. -/
def autoFor (t : Transcript) : Auto where
  rate := { tokens := 1, bytes := 4 }
  rank r := if t.any (fun later => later.content = r.content && r.message < later.message) then .redundant else .ordinary
  outline _ _ := 0

/-- The picks for a prompt that is this many tokens over the floor. -/
def cutToFloor (over : Nat) (prompt : Prompt) : List Record :=
  (autoFor prompt.asCut).plan (.due 0 0 0) over { trigger := 0, floor := 0 } prompt.asCut

def Verdict.name : Verdict → String
  | .accepts => "accepts"
  | .refusesNewCuts => "refuses new cuts"
  | .refusesAll => "refuses all"

def someRequest (branch : Nat) : Tell Unit := do
  let s := (← get).state
  let history := s.branch branch
  let seen := (s.prompt byRequest history).asCut
  let all := saved (autoFor seen).planned (candidates (autoFor seen).planned 8 seen)
  let verdict ← oneOf [Verdict.accepts, .accepts, .accepts, .accepts, .accepts, .accepts, .accepts, .accepts, .refusesNewCuts, .refusesAll]
  let tooLong ← percent 6
  let writable := verdict ≠ .accepts || (← percent 94)
  let over ← if tooLong then pure (2 * all) else oneOf [0, 0, ← between 0 all, ← between 0 (all / 2), all]
  let wishes : List (Nat × Request) := [
    (over, { choose := cutToFloor over, tooLong, writable, verdict }), (over, { choose := cutToFloor over }), (0, {})]
  let (over, r) := (wishes.find? fun (_, r) => s.isOrderly byRequest (.request branch r)).getD (0, {})
  happens (.request branch r) "request" [
    ("branch", toString branch), ("over", toString over), ("tooLong", toString r.tooLong), ("writable", toString r.writable),
    ("verdict", quoted r.verdict.name), ("wanted", toString (r.choose (s.prompt byRequest history)).length),
    ("picks", numbers (ids (s.picks byRequest history r))), ("tries", list ((s.tries byRequest history r).map fatesJson)),
    ("stored", numbers (s.edit byRequest history r).originals.stored.eraseDups)]

/-- The lengths at which a history could be sent, the longest first. -/
def requestEnds (history : Transcript) : List Nat :=
  (List.range history.length).reverse.filter fun n => n > 0 && history[n]?.any (fun r => r.isAnswer || r.kind = .prompt) &&
    history[n - 1]?.any (!·.isAnswer)

/-- Now and then something else happens. Then a branch goes on, or repeats its request. -/
def someTurn : Tell Unit := do
  let s := (← get).state
  let mut branch ← between 0 (s.branches.length - 1)
  let roll ← between 1 100
  if roll ≤ 15 then
    happens (.fork branch) "fork" [("branch", toString branch)]
    branch := s.branches.length
  else if roll ≤ 27 then
    let length ← oneOf ((requestEnds (s.branch branch)).take 4)
    if length > 0 then happens (.rewind branch length) "rewind" [("branch", toString branch), ("length", toString length)]
  else if roll ≤ 39 then
    happens .restart "restart"
  else if roll ≤ 43 then
    happens .lose "lose"
  else if roll ≤ 48 && !s.originals.stored.isEmpty then
    let output ← oneOf s.originals.stored
    happens (.erase output) "erase" [("output", toString output)]
  let history := (← get).state.branch branch
  if s.answered.any (·.history = history) && (← percent 80) then
    grow branch (← someAnswer history)
  else if ← percent 55 then
    grow branch (← somePrompt (messageCount history))
  someRequest branch

def someStory : Tell Unit := do
  let mut opening ← somePrompt 0
  for _ in [:← between 6 10] do
    opening := opening ++ (← someAnswer opening)
  grow 0 opening
  for _ in [:← between 4 12] do
    someTurn

def treeCase : Gen String := do
  let ((), story) ← someStory.run {}
  return object [("events", list story.events.toList)]
