import Model.Editor

/-! A client with a tree of histories, the live editor, its archive and a provider, as one state machine. -/

/-- An output is known by the key of its text, as the archive knows it by its hash. -/
def Record.output (r : Record) : Nat :=
  match r.content with
  | .text key _ | .marker key => key

/-- The outputs in the archive. -/
structure Originals where
  stored : List Nat := []
  /-- Those that the user has erased. The archive has a bar for each. -/
  erased : List Nat := []
  /-- The cuts that have lost theirs, as `LostCuts` finds them. -/
  lost : List Cut := []

/-- What an editor knows only until it is restarted. -/
structure Memory where
  /-- `place.passed`: histories that have had an answer. -/
  passed : List Transcript := []
  /-- `knownCut.acceptedBy`. -/
  accepted : List Cut := []

def Memory.hasPassed (m : Memory) (history : Transcript) : Bool := m.passed.any history.isPrefixOf

structure State where
  /-- The client's histories: a session, its forks and its subagents. -/
  branches : List Transcript := [[]]
  edits : Edits := {}
  originals : Originals := {}
  memory : Memory := {}
  /-- Every prompt that the provider has answered. The thinking in an answer is bound to it. The editor never reads this. -/
  answered : List Prompt := []

/-- What the provider does with a request. -/
inductive Verdict where
  | accepts
  /-- It refuses the request with the cuts that it has not yet accepted, and accepts it without them. -/
  | refusesNewCuts
  | refusesAll
  deriving DecidableEq

structure Request where
  /-- The planner, with any strategy and any timing. It sees the request with its earlier cuts. -/
  choose : Prompt → List Record := fun _ => []
  /-- Whether this is the second sending of a request that was refused as too long. -/
  tooLong : Bool := false
  /-- Whether the archive can be written. -/
  writable : Bool := true
  verdict : Verdict := .accepts

inductive Event where
  /-- The client adds an answer, results or a person's prompt to a history. -/
  | grow (branch : Nat) (records : Transcript)
  | fork (branch : Nat)
  | rewind (branch length : Nat)
  | request (branch : Nat) (r : Request)
  | restart
  /-- The archive loses every original, as in a repair that saves none. -/
  | lose
  /-- `gobstopper archive forget REF`. -/
  | erase (output : Nat)

/-- `AddCut`, for the outputs of these cuts that have no bar. -/
def Originals.store (o : Originals) (cuts : List Cut) : Originals :=
  { o with
    stored := o.stored ++ ((cuts.flatMap (·.picks)).map (·.output)).filter (· ∉ o.erased)
    lost := o.lost.filter (· ∉ cuts) }

def upToLastAnswer (history : Transcript) : Transcript := (history.reverse.dropWhile (!·.isAnswer)).reverse

namespace State

variable (s : State) (applies : Matching) (history : Transcript) (r : Request)

def branch (n : Nat) : Transcript := s.branches.getD n []

def prompt : Prompt := s.edits.prompt applies history

/-- `decide`. Unless it is too long, a request gets no cut once it has had an answer, or its history a take-back. -/
def picks : List Record :=
  let mayCut := r.tooLong || !s.memory.hasPassed history && (s.edits.takeBacksFor history).isEmpty
  if r.writable && mayCut then (r.choose (s.prompt applies history)).filter (·.output ∉ s.originals.erased) else []

/-- `storeLostCuts`. -/
def storeAgain : State :=
  { s with originals := s.originals.store ((s.edits.cutsFor applies history).filter fun c => r.writable && c ∈ s.originals.lost) }

/-- `requestEdit.store`: a new cut and its originals go into the archive together. -/
def addCut (picks : List Record) : State :=
  let cut : Cut := { name := s.edits.cuts.length, request := history, picks }
  if picks.isEmpty then s
  else { s with edits := { s.edits with cuts := cut :: s.edits.cuts }, originals := s.originals.store [cut] }

/-- `Conversation.Edit`: the state in which a request is first sent. -/
def edit : State :=
  let edited := (s.storeAgain applies history r).addCut history (s.picks applies history r)
  { edited with memory := { s.memory with passed := upToLastAnswer history :: s.memory.passed } }

/-- `isUntried`: the cuts that the editor has not seen accepted, and that no answer in the history follows. -/
def untried : List Cut :=
  (s.edits.cutsFor applies history).filter fun c => c ∉ s.memory.accepted && !(history.drop c.request.length).any (·.isAnswer)

/-- `Conversation.takeBack`. -/
def takeBack : State :=
  { s with edits := { s.edits with takeBacks := ⟨history, s.untried applies history⟩ :: s.edits.takeBacks } }

/-- `Conversation.Accept`. -/
def accept : State :=
  { s with
    memory := { passed := history :: s.memory.passed, accepted := s.edits.cutsFor applies history ++ s.memory.accepted }
    answered := s.prompt applies history :: s.answered }

/-- `sendWithRetries`: whether the first try is refused, and there are cuts to leave out of a second. -/
def triesAgain : Bool := r.verdict ≠ .accepts && !((s.edit applies history r).untried applies history).isEmpty

/-- Every prompt that the provider is sent for one request. -/
def tries : List Prompt :=
  let first := s.edit applies history r
  first.prompt applies history :: if s.triesAgain applies history r then [(first.takeBack applies history).prompt applies history] else []

def request : State :=
  let first := s.edit applies history r
  if r.verdict = .refusesAll then first
  else if s.triesAgain applies history r then (first.takeBack applies history).accept applies history
  else first.accept applies history

def step : Event → State
  | .grow branch records => { s with branches := s.branches.set branch (s.branch branch ++ records) }
  | .fork branch => { s with branches := s.branches ++ [s.branch branch] }
  | .rewind branch length => { s with branches := s.branches.set branch ((s.branch branch).take length) }
  | .request branch r => s.request applies (s.branch branch) r
  | .restart => { s with memory := {} }
  | .lose => { s with originals := { s.originals with stored := [], lost := s.edits.cuts } }
  | .erase output =>
    { s with originals := { s.originals with stored := s.originals.stored.filter (· ≠ output), erased := output :: s.originals.erased } }

/-- Whether the provider has answered this request, or one that goes on from it. -/
def wasAnswered : Bool := s.answered.any (history.isPrefixOf ·.history)

/--
What the theorems about answers assume of a request that the provider has answered before. The provider does not refuse it
now. And no cut is due at it, unless the editor remembers the answer, which it does until a restart.
-/
def isOrderly : Event → Bool
  | .request branch r =>
    let history := s.branch branch
    !s.wasAnswered history ||
      r.verdict = .accepts && !r.tooLong && (s.memory.hasPassed history || (r.choose (s.prompt applies history)).isEmpty)
  | _ => true

end State

def run (applies : Matching) (events : List Event) (s : State := {}) : State := events.foldl (·.step applies) s

def orderly (applies : Matching) (s : State) : List Event → Bool
  | [] => true
  | e :: rest => s.isOrderly applies e && orderly applies (s.step applies e) rest
