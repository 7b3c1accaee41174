import Model.Tree

/-! One run on which the examples meet the hypotheses of the theorems about trees. -/

def says (id : Nat) : Transcript := [{ id, kind := .prompt, content := .text id 40, message := 0 }]

/-- An answer with thinking and a call, and the result, whose id is `id + 2`. -/
def reads (id : Nat) : Transcript := [
  { id, kind := .thinking, content := .text id 40, message := 0 },
  { id := id + 1, kind := .call id, content := .text (id + 1) 20, message := 0 },
  { id := id + 2, kind := .result id, content := .text (id + 2) 4000, message := 0 }]

def cutting (id : Nat) : Request := { choose := fun prompt => prompt.history.filter (·.id = id) }

/-- A parent reads a file. Its fork has that output cut, and then the parent goes on. -/
def forkIsCut : List Event := [
  .grow 0 (says 0), .request 0 {}, .grow 0 (reads 10), .request 0 {},
  .fork 0, .grow 1 (says 1), .request 1 (cutting 12),
  .grow 0 (reads 20), .request 0 {}]

/-- After that, every other kind of event. -/
def family : List Event := forkIsCut ++ [
  .restart, .grow 0 (reads 30), .request 0 { cutting 22 with verdict := .refusesNewCuts },
  .rewind 0 4, .grow 0 (says 2), .request 0 {},
  .grow 1 (reads 40), .request 1 (cutting 42), .grow 1 (reads 50), .erase 42, .lose]
