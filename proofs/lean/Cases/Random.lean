import Model.Transcript

/-! Random numbers and transcripts, leaning toward the edges of the model's rules. -/

abbrev Gen := StateM StdGen

def between (low high : Nat) : Gen Nat := modifyGet (randNat · low high)

def percent (chance : Nat) : Gen Bool := return (← between 1 100) ≤ chance

def oneOf {α : Type} [Inhabited α] (choices : List α) : Gen α := return choices.getD (← between 0 (choices.length - 1)) default

def near (n : Nat) : Gen Nat := between (n - 1) (n + 1)

def several {α : Type} (n : Nat) (one : Gen α) : Gen (List α) := (List.range n).mapM fun _ => one

/-- Appends a prompt if one is due, an answer with its parallel calls, and their results. A call's id is its result's. -/
def step (t : Transcript) (live : Bool) : Gen Transcript := do
  let mut t := t
  let add (t : Transcript) (kind : Kind) (size message : Nat) : Record :=
    { id := t.length, kind, content := .text t.length size, message, live }
  let mut message := messageCount t
  if !live || !((t.filter (·.live)).getLast?.any (·.isResult)) || (← percent 20) then
    t := t ++ [add t .prompt (← between 1 60) message]
    message := message + 1
  let calls ← oneOf [0, 1, 1, 1, 2, 3, 4]
  if calls = 0 || (← percent 30) then
    t := t ++ [add t .answer (← between 1 60) message]
  for _ in [:calls] do
    t := t ++ [add t (.call (t.length + calls)) (← between 15 30) message]
  for _ in [:calls] do
    message := message + 1
    let size ← if ← percent 15 then between 72 82 else oneOf [← between 1 1100, ← between 83 300]
    let keep ← between 1 20
    t := t ++ [{ add t (.result t.length) size message with eligible := keep ≠ 1, isProtected := keep = 2 }]
  return t

def someTranscript : Gen Transcript := do
  let branches ← percent 50
  let mut t : Transcript := []
  for _ in [:← between 4 13] do
    if branches && (← percent 20) then
      t ← step t false
    t ← step t true
  return t

/-- Each of these, with this chance. -/
def someOf {α : Type} (chance : Nat) (choices : List α) : Gen (List α) := choices.filterM fun _ => percent chance
