import Cases.Json
import Cases.Random
import Model.Auto

/-! Cases of the `auto` strategy, with ranks and outlines that no real output need have. -/

instance : Inhabited Lasting := ⟨.passing⟩

instance : Inhabited Rank := ⟨.ordinary⟩

/-- Gives results sizes around `auto`'s edges, and some of them images, reminders, or a reason to last. -/
def withLargerResults (t : Transcript) : Gen Transcript :=
  t.mapM fun r => do
    if !r.isResult then return r
    let size ← oneOf [← near 500, ← between 1 900, ← between 500 5000, ← between 500 5000, ← near 12000]
    return { r with
      content := .text r.id size
      images := ← if ← percent 10 then between 1 1500 else pure 0
      reminders := ← if ← percent 10 then between 0 size else pure 0
      lasting := ← oneOf [.passing, .passing, .passing, .passing, .passing, .report, .instructions] }

/-- A result's rank, the bytes of its outline, and its bytes in the request. -/
structure Reading where
  rank : Rank := .ordinary
  outline : Nat := 0
  wire : Nat := 0

def someReading (wordy : Bool) (r : Record) : Gen Reading :=
  return {
    rank := ← oneOf [.redundant, .ordinary, .ordinary, .working]
    outline := ← if wordy then pure (min (r.allowance + 2) r.longestOutline) else oneOf [0, r.allowance, ← between 0 r.longestOutline]
    wire := r.content.size + 2 + 40 * r.images }

def Reading.json (reading : Reading) (r : Record) : String :=
  let rank := match reading.rank with | .redundant => 0 | .ordinary => 1 | .working => 2
  let lasting := match r.lasting with | .passing => 0 | .report => 1 | .instructions => 2
  numbers [rank, lasting, r.images, r.reminders, reading.outline, reading.wire]

/-- `History.saving`: the running total by which a live request is found to have too little to cut. -/
def leastSaving (keep : Nat) (t : Transcript) : Nat :=
  let spare := (stale keep t).filter fun r => r.isOpen && r.sizable && r.lasting = .passing
  let bytes : Int := (spare.map fun r => (r.content.size : Int) - plannedMarkers r).sum
  (bytes.tdiv 4 + (spare.map (·.images)).sum - spare.length).toNat

def autoCase : Gen String := do
  let mut t ← someTranscript
  for _ in [:← between 0 6] do
    t ← step t true
  t ← withLargerResults (live t)
  -- A tight case has outlines just over their allowances, and a minimum that only the allowances would meet.
  let tight ← percent 10
  let readings ← (results t).mapM fun r => return (r.id, ← someReading tight r)
  let reading (r : Record) := (readings.lookup r.id).getD {}
  let occasion ← oneOf ["saved", "saved", "saved", "due", "due", "too long", "too large"]
  let eighths ← if occasion = "saved" then between 2 4 else pure 2
  let a : Auto := { rate := { tokens := eighths, bytes := 8 }, rank := (reading · |>.rank), outline := fun _ r => (reading r).outline }
  let tokens := a.rate.text (t.map (·.content.size)).sum + (t.map (·.images)).sum
  let keep ← oneOf [0, 8, 8, 9]
  let all := passing (candidates a.planned keep t)
  let saving := saved a.planned (all.take (← between 1 (all.length + 2)))
  let p : Policy ← if tight then pure { keep, trigger := 250000, floor := 0, minSavings := saved a.planned all } else pure {
    keep, trigger := 250000
    enabled := ← percent 92
    floor := ← oneOf [0, ← near tokens, ← near (tokens - saving), ← near (tokens - saving), ← between 0 tokens]
    minSavings := ← oneOf [0, 0, ← near saving, ← between 0 saving] }
  let withheld ← oneOf [0, 0, ← between 0 saving]
  let ceiling ← oneOf [0, 0, ← near (tokens - saved a.planned all), ← between 0 tokens]
  let least := min (leastSaving keep t) (tokens - p.floor)
  let wireBytes (r : Record) := if r.images > 0 then (reading r).wire else r.content.size
  let timing : Timing := match occasion with
    | "saved" => .saved withheld ceiling
    | "due" => if least = 0 || least < p.minSavings then .wait else .due p.floor 0 0
    | "too long" => .tooLong (min p.floor (tokens / 2)) (tokens - tokens / 5)
    | _ => .tooLarge (t.map (wireBytes · / 2)).sum (reading · |>.wire)
  let picks := a.plan timing tokens p t
  let choice := a.choose (candidates a.planned keep t) tokens p timing
  return object [
    ("before", records t), ("readings", list ((results t).map fun r => (reading r).json r)), ("policy", p.json),
    ("occasion", quoted occasion), ("eighths", toString eighths), ("tokens", toString tokens),
    ("withheld", toString withheld), ("ceiling", toString ceiling), ("picks", calls (ids picks)),
    ("measured", toString choice.measured), ("fellShort", toString (p.enabled && picks.isEmpty && !choice.picks.isEmpty))]
