import Cases.Json
import Cases.Random
import Model.Judge
import Model.Splice

/-! Cases of one cut: the `elide` strategy, the judge, the gate and the splice. -/

def somePolicy (t : Transcript) : Gen Policy := do
  let tokens := estimatedTokens t
  let keep ← oneOf [0, 8, 8, 8, 9, 11]
  let all := candidates estimatedSaving keep t
  let saving := saved estimatedSaving (all.take (← between 1 (all.length + 1)))
  return {
    keep
    enabled := ← percent 97
    trigger := ← oneOf [0, 0, ← near tokens]
    floor := ← oneOf [0, ← near tokens, ← near (tokens - saving), ← near (tokens - saving), ← between 0 tokens]
    minSavings := ← oneOf [0, 0, ← near saving] }

/-- Some stale results, newest first, and now and then the next result, a dead one, or any id at all. -/
def someNames (keep : Nat) (t : Transcript) : Gen (List Nat) := do
  let old := stale keep t
  let names ← (ids old).filterM fun _ => percent 40
  let dead := ids (t.filter fun r => r.isResult && !r.live)
  let stray ← oneOf [(ids (results t)).getD old.length 0, ← oneOf dead, ← oneOf names, ← between 0 t.length]
  return if ← percent 35 then stray :: names.reverse else names.reverse

def someEdit (keep : Nat) (t : Transcript) : Gen Edit := do
  match ← between 1 12 with
  | 1 => return .providerControl
  | 2 => return .cacheEdit (← someNames keep t)
  | 3 | 4 | 5 => return .summary (← if ← percent 15 then oneOf [0, 32768, 32769] else between 1 200)
  | _ => return .elide (← someNames keep t)

/-- The planner's own plan, with a summary or without, or edits that no planner would make. -/
def someEdits (p : Policy) (t : Transcript) : Gen (List Edit) := do
  match ← between 1 100 with
  | 1 => return (List.range 65).map (.elide [·])
  | n =>
    if n ≤ 35 then return propose (rule p t)
    if n ≤ 45 then return propose (rule p t) ++ [.summary (← between 1 200)]
    several (← oneOf [1, 1, 1, 2, 2, 3]) (someEdit p.keep t)

def someAnswers (picks : List Record) : Gen Answers := do
  let answers ← picks.mapM fun r => do
    return (r.id, ← if ← percent 3 then pure none else some <$> oneOf [0, 49, 49, 50, 100])
  return fun id => (answers.lookup id).join

/-- Patches in the gate's order, which may overlap or leave the document. -/
def somePatches (size : Nat) : Gen (List (Patch Char)) := do
  let patches ← several (← between 0 3) do
    let data ← several (← between 0 3) (return Char.ofNat (← between 'A'.toNat 'Z'.toNat))
    return ⟨← between 0 size, ← between 0 3, data⟩
  return patches.mergeSort fun a b => a.offset < b.offset || a.offset = b.offset && a.length ≤ b.length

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

def cutCase : Gen String := do
  let t ← someTranscript
  let p ← somePolicy t
  let edits ← someEdits p t
  let outcome := match refusal p.keep t edits with
    | some rule => ("refusal", quoted rule.name)
    | none => ("after", records (cut p.keep t edits))
  let picks := rule p t
  let answers ← someAnswers picks
  return object [
    ("before", records t), ("policy", p.json), ("tokens", toString (estimatedTokens t)), ("picks", calls (ids picks)),
    ("answers", list (picks.map fun r => ((answers r.id).map toString).getD "-1")),
    ("judged", calls (ids (judge estimatedSaving p.minSavings answers picks))),
    ("edits", list (edits.map (·.json))), outcome, ("splice", ← spliceCase)]
