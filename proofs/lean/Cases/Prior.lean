import Cases.Json
import Cases.Random
import Model.Prior

/-! Cases of the gate for a request with earlier cuts, stubs and thinking. -/

/-- Turns most results into reads of a few files, some of those into stubs, and the words before calls into thinking. -/
def withReadsAndThinking (t : Transcript) : Gen Transcript :=
  t.mapM fun r => do
    if r.kind = .answer && t.any (fun call => call.message = r.message && call.kind matches .call _) then
      return { r with kind := .thinking }
    if !r.isResult || !r.isOpen || (← percent 20) then return r
    let file := some (← between 0 3)
    if ← percent 12 then return { r with file, unchanged := true, content := .text r.id 50 }
    return { r with file }

def priorCase : Gen String := do
  let t ← withReadsAndThinking (live (← someTranscript))
  let named ← someOf 40 (ids ((stale 8 t).filter fun r => r.isOpen && r.shrinks bareMarkers))
  let edits := if named.isEmpty then [] else [Edit.elide named]
  let stray : Gen (List Nat) := do if ← percent 6 then return [← oneOf (ids t)] else return []
  let others := (results t).filter fun r => r.id ∉ named && !r.unchanged
  let prior : Prior := {
    earlier := (← someOf 25 (ids others)) ++ (← stray) ++ (← someOf 5 named)
    restored := (← someOf 60 (ids (t.filter (·.unchanged)))) ++ (← stray)
    withhold := (← someOf 50 (ids (t.filter (·.isThinking)))) ++ (← stray) }
  let outcome := match prior.refusal 8 t edits with
    | some rule => ("refusal", quoted rule.name)
    | none => ("sent", fatesJson (t.map fun r => (r, prior.fate edits r)))
  return object [
    ("before", records t), ("named", numbers named), ("pointedAt", numbers (ids (pointedAt [] (results t)))),
    ("earlier", numbers prior.earlier), ("restored", numbers prior.restored), ("withhold", numbers prior.withhold), outcome]
