import Laws.Gate

/-! The planner of `elide`, which takes results by age alone, and what any strategy may take. -/

variable (saves : Saves) (tokens : Nat) (p : Policy) (t : Transcript)

private theorem towardFloor_prefix (floor left : Nat) (rs : List Record) : towardFloor saves floor left rs <+: rs := by
  induction rs generalizing left with
  | nil => exact List.prefix_rfl
  | cons r rest ih =>
    unfold towardFloor
    split
    · exact List.nil_prefix
    · exact (List.prefix_cons_inj r).mpr (ih _)

private theorem plan_cases :
    plan saves tokens p t = [] ∨ plan saves tokens p t = towardFloor saves p.floor tokens (candidates saves p.keep t) := by
  unfold plan atLeast
  split
  · exact .inl rfl
  · exact .inr rfl

theorem plan_is_the_oldest_candidates : plan saves tokens p t <+: candidates saves p.keep t := by
  rcases plan_cases saves tokens p t with h | h <;> rw [h]
  · exact List.nil_prefix
  · exact towardFloor_prefix ..

theorem candidates_are_in_transcript_order : (candidates saves p.keep t).Sublist t :=
  List.filter_sublist.trans <| List.filter_sublist.trans <| (List.take_sublist ..).trans <|
    List.filter_sublist.trans List.filter_sublist

private theorem saved_cons (r : Record) (rs : List Record) : saved saves (r :: rs) = saves r + saved saves rs := rfl

private theorem towardFloor_minimal (floor left n : Nat) (rs : List Record)
    (h : n < (towardFloor saves floor left rs).length) :
    floor < left - saved saves ((towardFloor saves floor left rs).take n) := by
  induction rs generalizing left n with
  | nil => cases h
  | cons r rest ih =>
    unfold towardFloor at h ⊢
    split at h
    · cases h
    next above =>
      rw [if_neg above]
      cases n with
      | zero => exact Nat.lt_of_not_le above
      | succ n =>
        rw [List.take_succ_cons, saved_cons, ← Nat.sub_sub]
        exact ih _ n (Nat.lt_of_succ_lt_succ h)

/-- Before each pick, the prompt was still above the floor. -/
theorem plan_stops_at_the_floor (n : Nat) (h : n < (plan saves tokens p t).length) :
    p.floor < tokens - saved saves ((plan saves tokens p t).take n) := by
  rcases plan_cases saves tokens p t with same | same <;> rw [same] at h ⊢
  · cases h
  · exact towardFloor_minimal saves _ _ n _ h

example := plan_stops_at_the_floor estimatedSaving (estimatedTokens sample) samplePolicy sample 1 (by decide)

private theorem towardFloor_reaches (floor left : Nat) (rs : List Record) :
    left - saved saves (towardFloor saves floor left rs) ≤ floor ∨ towardFloor saves floor left rs = rs := by
  induction rs generalizing left with
  | nil => exact .inr rfl
  | cons r rest ih =>
    unfold towardFloor
    split
    next within => exact .inl within
    · rw [saved_cons, ← Nat.sub_sub]
      exact (ih _).imp id (congrArg _)

theorem plan_reaches_the_floor_or_takes_every_candidate (h : plan saves tokens p t ≠ []) :
    tokens - saved saves (plan saves tokens p t) ≤ p.floor ∨ plan saves tokens p t = candidates saves p.keep t := by
  rw [(plan_cases saves tokens p t).resolve_left h]
  exact towardFloor_reaches ..

example := plan_reaches_the_floor_or_takes_every_candidate estimatedSaving (estimatedTokens sample) samplePolicy sample
  (by decide)

theorem plan_saves_the_minimum (h : plan saves tokens p t ≠ []) : p.minSavings ≤ saved saves (plan saves tokens p t) := by
  unfold plan atLeast at h ⊢
  split
  next short => exact absurd (if_pos short) h
  next enough => exact Nat.le_of_not_lt enough

example := plan_saves_the_minimum estimatedSaving 12000 { samplePolicy with minSavings := 1500 } sample (by decide)

/-- A record that is not in the last eight messages, and than which at least `keep`, and at least eight, results are newer. -/
def BeforeTheTail (keep : Nat) (t : Transcript) (r : Record) : Prop :=
  r.message + 8 < messageCount t ∧ ∃ older newer, results t = older ++ r :: newer ∧ max keep 8 ≤ newer.length

theorem stale_record_is_before_the_tail (r : Record) (h : r ∈ stale p.keep t) : BeforeTheTail p.keep t r := by
  have ⟨old, early⟩ := List.mem_filter.mp h
  refine ⟨Nat.add_lt_of_lt_sub (of_decide_eq_true early), ?_⟩
  have ⟨older, between, front⟩ := List.append_of_mem old
  refine ⟨older, between ++ (results t).drop ((results t).length - max p.keep 8), ?_, ?_⟩
  · rw [← List.cons_append, ← List.append_assoc, ← front, List.take_append_drop]
  · have some := Nat.lt_of_lt_of_le (List.length_pos_of_mem old) (List.length_take_le ..)
    rw [List.length_append, List.length_drop, Nat.sub_sub_self (Nat.le_of_lt (Nat.lt_of_sub_pos some))]
    exact Nat.le_add_left ..

example := stale_record_is_before_the_tail samplePolicy sample sampleResult (by decide)

theorem plan_never_takes_the_tail (r : Record) (h : r ∈ plan saves tokens p t) : BeforeTheTail p.keep t r :=
  stale_record_is_before_the_tail p t r (List.mem_filter.mp ((plan_is_the_oldest_candidates saves tokens p t).subset h)).1

example := plan_never_takes_the_tail estimatedSaving 12000 samplePolicy sample sampleResult (by decide)

/-- A strategy expects a saving only where the marker is smaller. -/
def Honest (saves : Saves) : Prop := ∀ r, 0 < saves r → r.shrinks bareMarkers

theorem estimate_saves_only_where_the_marker_is_smaller : Honest estimatedSaving := fun _ h =>
  Bool.or_eq_true_iff.mpr <| .inr <| decide_eq_true <| Nat.lt_of_not_le fun larger =>
    Nat.not_le_of_lt (Nat.lt_of_sub_pos h) (Nat.succ_le_succ (Nat.div_le_div_right (Nat.sub_le_sub_right larger 1)))

private theorem find_by_id {rs : List Record} {r : Record} (unique : IdsUnique rs) (h : r ∈ rs) :
    rs.find? (·.id = r.id) = some r := by
  induction rs with
  | nil => cases h
  | cons first rest ih =>
    have ⟨absent, unique⟩ := List.nodup_cons.mp unique
    rcases List.mem_cons.mp h with rfl | later
    · exact List.find?_cons_of_pos (decide_eq_true rfl)
    · rw [List.find?_cons_of_neg, ih unique later]
      exact fun same => absent (List.mem_map.mpr ⟨r, later, (of_decide_eq_true same).symm⟩)

private theorem names_pass {objection : List Nat → Nat → Option Rule} {names before : List Nat} (unique : names.Nodup)
    (new : ∀ id ∈ names, id ∉ before) (allowed : ∀ id ∈ names, ∀ before, id ∉ before → objection before id = none) :
    firstObjection objection before names = none := by
  induction names generalizing before with
  | nil => rfl
  | cons id rest ih =>
    have ⟨absent, unique⟩ := List.nodup_cons.mp unique
    rw [firstObjection, allowed id (.head _) before (new id (.head _))]
    refine ih unique (fun other h seen => ?_) fun other h => allowed other (.tail _ h)
    rcases List.mem_cons.mp seen with rfl | seen
    · exact absent h
    · exact new other (.tail _ h) seen

theorem candidates_whose_markers_are_smaller_are_admitted (markers : Markers) (picks : List Record)
    (hsmaller : ∀ r ∈ picks, r.shrinks markers) (hunique : IdsUnique t) (hsize : (live t).length ≤ 100000)
    (hpicks : picks.Sublist (candidates saves p.keep t)) : Admitted p.keep t (propose picks) markers := by
  have uniqueResults : IdsUnique (results t) := hunique.sublist ((List.filter_sublist.trans List.filter_sublist).map _)
  have uniquePicks : IdsUnique picks :=
    hunique.sublist ((hpicks.trans (candidates_are_in_transcript_order saves p t)).map _)
  have each : ∀ id ∈ ids picks, ∃ r, findResult t id = some r ∧ r ∈ stale p.keep t ∧ r.isOpen ∧ r.shrinks markers := by
    intro id h
    obtain ⟨r, picked, rfl⟩ := List.mem_map.mp h
    have ⟨isStale, worth⟩ := List.mem_filter.mp (hpicks.subset picked)
    exact ⟨r, find_by_id uniqueResults (stale_record_is_a_live_result isStale), isStale, (Bool.and_eq_true_iff.mp worth).1,
      hsmaller r picked⟩
  have names : firstObjection (nameObjection p.keep t) [] (ids picks) = none := by
    refine names_pass uniquePicks (fun _ _ => List.not_mem_nil) fun id h before new => ?_
    have ⟨r, found, isStale, isOpen, _⟩ := each id h
    simp only [Record.isOpen, Bool.and_eq_true, Bool.not_eq_true'] at isOpen
    simp [nameObjection, found, new, isStale, isOpen]
  have smaller : (ids picks).all (fun id => (findResult t id).all (·.shrinks markers)) := List.all_eq_true.mpr fun id h => by
    have ⟨r, found, _, _, shrinks⟩ := each id h
    rwa [found]
  cases picks with
  | nil => rw [Admitted, refusal, if_pos hsize]; rfl
  | cons r rest =>
    have shape : firstObjection editObjection [] [.elide (ids (r :: rest))] = none := rfl
    simp only [Admitted, refusal, propose, selection, List.flatMap_singleton, Edit.named, Edit.elided,
      if_pos hsize, shape, names, if_pos smaller, Option.or_none]

example := candidates_whose_markers_are_smaller_are_admitted estimatedSaving samplePolicy sample bareMarkers [sampleResult]
  (by decide) (by decide) (by decide) (by decide)

theorem candidate_saves_something (r : Record) (h : r ∈ candidates saves p.keep t) : 0 < saves r :=
  of_decide_eq_true (Bool.and_eq_true_iff.mp (List.mem_filter.mp h).2).2

example := candidate_saves_something estimatedSaving samplePolicy sample sampleResult (by decide)

theorem any_choice_among_the_candidates_is_admitted (picks : List Record) (hhonest : Honest saves)
    (hunique : IdsUnique t) (hsize : (live t).length ≤ 100000) (hpicks : picks.Sublist (candidates saves p.keep t)) :
    Admitted p.keep t (propose picks) :=
  candidates_whose_markers_are_smaller_are_admitted saves p t _ picks
    (fun r h => hhonest r (candidate_saves_something saves p t r (hpicks.subset h))) hunique hsize hpicks

example := any_choice_among_the_candidates_is_admitted estimatedSaving samplePolicy sample [sampleResult]
  estimate_saves_only_where_the_marker_is_smaller (by decide) (by decide) (by decide)

theorem plan_is_always_admitted (hhonest : Honest saves) (hunique : IdsUnique t) (hsize : (live t).length ≤ 100000) :
    Admitted p.keep t (propose (plan saves tokens p t)) :=
  any_choice_among_the_candidates_is_admitted saves p t _ hhonest hunique hsize (plan_is_the_oldest_candidates ..).sublist

example := plan_is_always_admitted estimatedSaving 12000 samplePolicy sample
  estimate_saves_only_where_the_marker_is_smaller (by decide) (by decide)

theorem rule_is_always_admitted (hunique : IdsUnique t) (hsize : (live t).length ≤ 100000) :
    Admitted p.keep t (propose (rule p t)) := by
  refine any_choice_among_the_candidates_is_admitted _ p t _ estimate_saves_only_where_the_marker_is_smaller hunique hsize ?_
  unfold rule
  split
  · exact (plan_is_the_oldest_candidates ..).sublist
  · exact List.nil_sublist _

example := rule_is_always_admitted samplePolicy sample (by decide) (by decide)

/-! The axioms that each theorem rests on. -/

/-- info: 'plan_is_the_oldest_candidates' depends on axioms: [propext] -/
#guard_msgs in #print axioms plan_is_the_oldest_candidates
/-- info: 'candidates_are_in_transcript_order' depends on axioms: [propext] -/
#guard_msgs in #print axioms candidates_are_in_transcript_order
/-- info: 'plan_stops_at_the_floor' depends on axioms: [propext] -/
#guard_msgs in #print axioms plan_stops_at_the_floor
/-- info: 'plan_reaches_the_floor_or_takes_every_candidate' depends on axioms: [propext] -/
#guard_msgs in #print axioms plan_reaches_the_floor_or_takes_every_candidate
/-- info: 'plan_saves_the_minimum' depends on axioms: [propext] -/
#guard_msgs in #print axioms plan_saves_the_minimum
/-- info: 'stale_record_is_before_the_tail' depends on axioms: [propext] -/
#guard_msgs in #print axioms stale_record_is_before_the_tail
/-- info: 'plan_never_takes_the_tail' depends on axioms: [propext] -/
#guard_msgs in #print axioms plan_never_takes_the_tail
/-- info: 'estimate_saves_only_where_the_marker_is_smaller' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms estimate_saves_only_where_the_marker_is_smaller
/-- info: 'candidates_whose_markers_are_smaller_are_admitted' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms candidates_whose_markers_are_smaller_are_admitted
/-- info: 'candidate_saves_something' depends on axioms: [propext] -/
#guard_msgs in #print axioms candidate_saves_something
/-- info: 'any_choice_among_the_candidates_is_admitted' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms any_choice_among_the_candidates_is_admitted
/-- info: 'plan_is_always_admitted' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms plan_is_always_admitted
/-- info: 'rule_is_always_admitted' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms rule_is_always_admitted
