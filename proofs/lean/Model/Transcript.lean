/-! Transcripts, and the two things that a cut does to one: masking, and appending a summary. -/

/-- What a record says. A text is known by a key and by its size in bytes. -/
inductive Content where
  | text (key size : Nat)
  | marker (elided : Nat)
  deriving DecidableEq

/-- The bytes in a content. A marker is 73 bytes around a decimal number. -/
def Content.size : Content → Nat
  | .text _ size => size
  | .marker elided => 73 + (Nat.toDigits 10 elided).length

/-- The marker that stands in for a content. -/
def Content.elide : Content → Content
  | .text _ size => .marker size
  | .marker elided => .marker elided

inductive Kind where
  | prompt
  | answer
  | thinking
  | call (id : Nat)
  | result (call : Nat)
  deriving DecidableEq

/-- Why a result does not go stale. -/
inductive Lasting where
  | passing | report | instructions
  deriving DecidableEq

structure Record where
  id : Nat
  kind : Kind
  content : Content
  /-- The number of the live message that the record is part of, from 0. -/
  message : Nat
  live : Bool := true
  eligible : Bool := true
  isProtected : Bool := false
  /-- The tokens of a result's images, and the bytes of its reminders, which stay after its marker. -/
  images : Nat := 0
  reminders : Nat := 0
  lasting : Lasting := .passing
  /-- The file that a result has read. With `unchanged`, it is a stub that says to look at an earlier read. -/
  file : Option Nat := none
  unchanged : Bool := false
  deriving DecidableEq

abbrev Transcript := List Record

/-- The ids of the records to mask. -/
abbrev Selection := List Nat

def Record.isOpen (r : Record) : Bool := r.live && r.eligible && !r.isProtected

def Record.isResult (r : Record) : Bool := r.kind matches .result _

def Record.isThinking (r : Record) : Bool := r.kind matches .thinking

/-- Whether the model wrote the record. -/
def Record.isAnswer (r : Record) : Bool := r.kind matches .answer | .thinking | .call _

def Record.flags (r : Record) : Bool × Bool × Bool := (r.live, r.eligible, r.isProtected)

def ids (t : Transcript) : List Nat := t.map (·.id)

/-- What the client would send. -/
def live (t : Transcript) : Transcript := t.filter (·.live)

def messageCount (t : Transcript) : Nat := (live t).foldl (fun n r => max n (r.message + 1)) 0

/-- Every result answers a call that is waiting, and no call is left waiting. -/
def paired (waiting : List Nat) : List Kind → Bool
  | [] => waiting.isEmpty
  | .call id :: rest => paired (id :: waiting) rest
  | .result id :: rest => waiting.contains id && paired (waiting.erase id) rest
  | _ :: rest => paired waiting rest

abbrev LinksValid (t : Transcript) : Prop := paired [] ((live t).map (·.kind)) = true

abbrev IdsUnique (t : Transcript) : Prop := (ids t).Nodup

/-- What a request has in the place of a record. -/
inductive Fate where
  | same | marker | restored | withheld
  deriving DecidableEq

def Record.mask (s : Selection) (r : Record) : Record :=
  { r with content := if r.isOpen && s.contains r.id then r.content.elide else r.content }

/-- Puts a marker in each open record that the selection names. -/
def mask (s : Selection) (t : Transcript) : Transcript := t.map (·.mask s)

def freshId : Transcript → Nat
  | [] => 0
  | r :: rest => max (r.id + 1) (freshId rest)

def appendSummary (id size : Nat) (t : Transcript) : Transcript :=
  t ++ [{ id, kind := .prompt, content := .text id size, message := messageCount t }]

/-- The live results, oldest first. -/
def results (t : Transcript) : List Record := (live t).filter (·.isResult)

/-- `Segment.Stale`: the results that are neither among the newest `keep` nor in the last eight messages. -/
def stale (keep : Nat) (t : Transcript) : List Record :=
  let firstRecent := messageCount t - 8
  ((results t).take ((results t).length - max keep 8)).filter (·.message < firstRecent)
