import Model.Planner

/-! The `auto` strategy, after `auto.go`, `fit.go`, `lasting.go` and `bytes.go` of `internal/plan`. -/

/-- A text costs `tokens` for every `bytes`, rounded up. -/
structure Rate where
  tokens : Nat
  bytes : Nat
  positive : 0 < bytes := by decide

def Rate.text (rate : Rate) (size : Nat) : Nat := (size * rate.tokens + (rate.bytes - 1)) / rate.bytes

def Rate.item (rate : Rate) (r : Record) : Nat := rate.text r.content.size + r.images

/-- `Rate.Saving`, for each result and its marker. -/
def Rate.saves (rate : Rate) (markers : Markers) : Saves := fun r => rate.item r - rate.text (markers r)

def Record.sizable (r : Record) : Bool := 500 < r.content.size || 0 < r.images

/-- `markerSize`: the bare marker, its command, the flags that ask for a page of a large output, and the reminders. -/
def Record.markerSize (r : Record) : Nat :=
  r.content.elide.size + 63 + (if 12000 < r.content.size then 35 else 0) + r.reminders

/-- `LongestOutline`. -/
def Record.longestOutline (r : Record) : Nat :=
  let third := (r.content.size - r.markerSize) / 3
  max (min third 1000) (min (2 * third) 240)

/-- `OutlineAllowance`. -/
def Record.allowance (r : Record) : Nat := min (max (r.content.size / 12) 240) r.longestOutline

/-- A marker whose outline takes its whole allowance. -/
def plannedMarkers : Markers := fun r => r.markerSize + r.allowance

inductive Rank where
  | redundant | ordinary | working
  deriving DecidableEq

/-- What `auto` is told by usage and by the outputs' text. The theorems hold whatever that is. -/
structure Auto where
  rate : Rate
  rank : Record → Rank
  /-- The bytes of a result's outline, if it is cut together with these. -/
  outline : List Record → Record → Nat

/-- The outlines of one cut may lend each other room, up to the longest for each. -/
def Auto.WithinAllowance (a : Auto) : Prop := ∀ picks,
  (∀ r ∈ picks, a.outline picks r ≤ r.longestOutline) ∧ (picks.map (a.outline picks)).sum ≤ (picks.map (·.allowance)).sum

/-- The markers that are written for a cut of these picks. -/
def Auto.markers (a : Auto) (picks : List Record) : Markers := fun r => r.markerSize + a.outline picks r

/-- `plannedSaving`. -/
def Auto.planned (a : Auto) : Saves := fun r => if r.sizable then a.rate.saves plannedMarkers r else 0

/-- What a cut of these picks saves with the markers that are written. -/
def Auto.reallySaves (a : Auto) (picks : List Record) : Nat := saved (a.rate.saves (a.markers picks)) picks

/-- The picks, and whether their savings were counted from their real markers or from their allowances. -/
structure Choice where
  picks : List Record := []
  measured : Bool := false

/-- `Choice.Saves`. -/
def Auto.counts (a : Auto) (c : Choice) : Nat := if c.measured then a.reallySaves c.picks else saved a.planned c.picks

/-- `enough`: how many results, from the first, it takes to save this much. -/
def enough (saves : Saves) (want : Nat) : List Record → Nat
  | [] => 0
  | r :: rest => if want = 0 then 0 else enough saves (want - saves r) rest + 1

/-- `byPosition`. Here and below, `all` is every stale result that is worth a marker, oldest first. -/
def byPosition (all chosen : List Record) : List Record := all.filter (· ∈ chosen)

/-- `autoCandidates`. -/
def passing (all : List Record) : List Record := all.filter (·.lasting = .passing)

/-- `lastingCandidates`. -/
def lasting (all : List Record) : List Record := all.filter (·.lasting = .report) ++ all.filter (·.lasting = .instructions)

/-- By rank, and then by age. -/
def Auto.ranked (a : Auto) (all : List Record) : List Record :=
  [Rank.redundant, .ordinary, .working].flatMap fun rank => (passing all).filter (a.rank · = rank)

/-- The loop in `fit`: how many of the ranked results it takes. Each turn takes one more at least, so `turns` never run out. -/
def Auto.taken (a : Auto) (all : List Record) (want : Nat) : (turns taken : Nat) → Nat
  | 0, _ => (a.ranked all).length
  | turns + 1, taken =>
    let saves := a.reallySaves (byPosition all ((a.ranked all).take taken))
    if want ≤ saves ∨ (a.ranked all).length ≤ taken then taken
    else a.taken all want turns (taken + enough a.planned (want - saves) ((a.ranked all).drop taken))

/-- Whether the floor would be in reach without some candidate, if no marker had an outline. -/
def Auto.canSpare (a : Auto) (all : List Record) (want : Nat) : Bool :=
  let saves := a.rate.saves (·.markerSize)
  (passing all).any fun r => want + saves r ≤ saved saves (passing all)

/-- `fit`, for picks that were taken by age. -/
def Auto.fit (a : Auto) (all : List Record) (want : Nat) (byAge : List Record) : Choice :=
  if byAge.isEmpty || !a.canSpare all want then { picks := byAge }
  else
    let fewest := enough (a.rate.saves (·.markerSize)) want (a.ranked all)
    { picks := byPosition all ((a.ranked all).take (a.taken all want (all.length + 1) fewest)), measured := true }

/-- `underCeiling`. -/
def Auto.underCeiling (a : Auto) (all : List Record) (tokens ceiling minSavings : Nat) (c : Choice) : Choice :=
  let needed := enough a.planned (tokens - saved a.planned (passing all) - ceiling) (lasting all)
  if ceiling = 0 ∨ tokens - a.counts c ≤ ceiling ∨ needed = 0 then c
  else { picks := atLeast a.planned minSavings (byPosition all (passing all ++ (lasting all).take needed)) }

/-- `surelyAtLeast`. -/
def Auto.surelyAtLeast (a : Auto) (minSavings : Nat) (c : Choice) : List Record :=
  if minSavings + c.picks.length ≤ a.counts c ∨ minSavings ≤ a.reallySaves c.picks then c.picks else []

/-- `shedBytes`. `excess` is half of the request's bytes, and `wire` gives those of each result. -/
def shedBytes (all : List Record) (excess : Nat) (wire : Record → Nat) : List Record :=
  let available := if (passing all).isEmpty then lasting all else passing all
  let images := available.filter (0 < ·.images)
  let texts := available.filter (·.images = 0)
  byPosition all (images ++ texts.take (enough wire (excess - saved wire images) texts))

/-- The occasion of a plan, with the sizes that it brings. `timing.decide` chooses one, and the theorems hold for each. -/
inductive Timing where
  /-- A live request for which it is not the time. -/
  | wait
  /-- A saved session, of whose tokens any cut takes `withheld` with it. A ceiling of 0 is none. -/
  | saved (withheld ceiling : Nat)
  /-- A live request that gets a cut for its cost or for the window. The loop guard may keep more than the policy does. -/
  | due (floor ceiling keep : Nat)
  /-- A live request that the provider has refused for its tokens, or for its bytes. -/
  | tooLong (floor ceiling : Nat)
  | tooLarge (excess : Nat) (wire : Record → Nat)

/-- Any saving is worth a cut where the request fails without one. -/
def Timing.minimum (p : Policy) : Timing → Nat
  | .tooLong .. | .tooLarge .. => 0
  | _ => p.minSavings

def Timing.keep (p : Policy) : Timing → Nat
  | .due _ _ keep => max p.keep keep
  | _ => p.keep

/-- Whether the prompt has to shrink, at the cost of instructions and reports if need be. -/
def Timing.isForced : Timing → Bool
  | .wait => false
  | .saved _ ceiling | .due _ ceiling _ | .tooLong _ ceiling => ceiling ≠ 0
  | .tooLarge .. => true

/-- `Saved` and `Fit` where `trim` is set, and otherwise `timing.choose`. -/
def Auto.toward (a : Auto) (all : List Record) (tokens withheld floor ceiling minSavings : Nat) (trim : Bool) : Choice :=
  let want := max (tokens - withheld - floor) (max minSavings 1)
  let oldest := atLeast a.planned minSavings (towardFloor a.planned floor tokens (passing all))
  let byAge := if trim then oldest.take (enough a.planned want oldest) else oldest
  a.underCeiling all tokens ceiling minSavings (a.fit all want byAge)

def Auto.choose (a : Auto) (all : List Record) (tokens : Nat) (p : Policy) : Timing → Choice
  | .wait => {}
  | .saved withheld ceiling => a.toward all tokens withheld p.floor ceiling p.minSavings true
  | .due floor ceiling _ => a.toward all tokens 0 floor ceiling p.minSavings false
  | .tooLong floor ceiling => a.toward all tokens 0 floor ceiling 0 false
  | .tooLarge excess wire => { picks := shedBytes all excess wire }

/-- The picks for a prompt of this many tokens. -/
def Auto.plan (a : Auto) (timing : Timing) (tokens : Nat) (p : Policy) (t : Transcript) : List Record :=
  if p.enabled then a.surelyAtLeast (timing.minimum p) (a.choose (candidates a.planned (timing.keep p) t) tokens p timing) else []

/-- The tokens of a prompt, once these picks are markers. -/
def Auto.promptTokens (a : Auto) (picks : List Record) (t : Transcript) : Nat :=
  ((live t).map fun r => if r ∈ picks then a.rate.text (a.markers picks r) else a.rate.item r).sum
