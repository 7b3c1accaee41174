import Laws.Planner
import Laws.Rounding

/-! The `auto` strategy, for any rate, any ranking, any outlines within their allowance and any timing. -/

variable (a : Auto) (timing : Timing) (tokens : Nat) (p : Policy) (t : Transcript) {all : List Record} {r : Record}

/-- The sample's newest candidate is repeated later, and every outline takes its allowance. -/
private def repeats : Auto :=
  { rate := { tokens := 1, bytes := 4 }, rank := fun r => if r.id = 8 then .redundant else .ordinary, outline := fun _ r => r.allowance }

private theorem repeats_within : repeats.WithinAllowance := fun _ => ⟨fun _ _ => Nat.min_le_right .., Nat.le_refl _⟩

/-- Where `elide` takes the two oldest, `auto` takes the repeat first. -/
example : ids (repeats.plan (.saved 0 0) 12000 samplePolicy sample) = [4, 8] := by decide

/-! ### What it picks from -/

private theorem atLeast_sublist {saves : Saves} {least : Nat} : (atLeast saves least all).Sublist all := by
  unfold atLeast
  split
  · exact List.nil_sublist _
  · exact .refl _

private theorem towardFloor_sublist {saves : Saves} {floor left : Nat} : (towardFloor saves floor left all).Sublist all := by
  induction all generalizing left with
  | nil => exact .refl _
  | cons r rest ih =>
    unfold towardFloor
    split
    · exact List.nil_sublist _
    · exact ih.cons_cons r

private theorem fit_takes_passing {want : Nat} {byAge : List Record} (h : byAge.Sublist (passing all)) :
    (a.fit all want byAge).picks.Sublist all ∧ ∀ r ∈ (a.fit all want byAge).picks, r ∈ passing all := by
  unfold Auto.fit
  split
  · exact ⟨h.trans List.filter_sublist, fun _ picked => h.subset picked⟩
  · refine ⟨List.filter_sublist, fun r picked => ?_⟩
    have ⟨_, _, ranked⟩ := List.mem_flatMap.mp (List.mem_of_mem_take (of_decide_eq_true (List.mem_filter.mp picked).2))
    exact (List.mem_filter.mp ranked).1

private theorem toward_takes {tokens withheld floor ceiling least : Nat} {trim : Bool} :
    (a.toward all tokens withheld floor ceiling least trim).picks.Sublist all ∧
      (ceiling = 0 → ∀ r ∈ (a.toward all tokens withheld floor ceiling least trim).picks, r ∈ passing all) := by
  have oldest : (atLeast a.planned least (towardFloor a.planned floor tokens (passing all))).Sublist (passing all) :=
    atLeast_sublist.trans towardFloor_sublist
  have capped (c : Choice) (h : c.picks.Sublist all ∧ ∀ r ∈ c.picks, r ∈ passing all) :
      (a.underCeiling all tokens ceiling least c).picks.Sublist all ∧
        (ceiling = 0 → ∀ r ∈ (a.underCeiling all tokens ceiling least c).picks, r ∈ passing all) := by
    unfold Auto.underCeiling
    dsimp only
    split
    · exact ⟨h.1, fun _ => h.2⟩
    next forced => exact ⟨atLeast_sublist.trans List.filter_sublist, fun none => absurd (.inl none) forced⟩
  refine capped _ (fit_takes_passing a ?_)
  split
  · exact (List.take_sublist ..).trans oldest
  · exact oldest

private theorem choose_takes :
    (a.choose all tokens p timing).picks.Sublist all ∧
      (timing.isForced = false → ∀ r ∈ (a.choose all tokens p timing).picks, r ∈ passing all) := by
  cases timing with
  | wait => exact ⟨List.nil_sublist _, fun _ => nofun⟩
  | tooLarge => exact ⟨List.filter_sublist, nofun⟩
  | _ => exact ⟨(toward_takes a).1, fun free => (toward_takes a).2 (Decidable.not_not.mp (of_decide_eq_false free))⟩

private theorem plan_cases :
    let c := a.choose (candidates a.planned (timing.keep p) t) tokens p timing
    a.plan timing tokens p t = [] ∨ a.plan timing tokens p t = c.picks ∧
      (timing.minimum p + c.picks.length ≤ a.counts c ∨ timing.minimum p ≤ a.reallySaves c.picks) := by
  unfold Auto.plan Auto.surelyAtLeast
  repeat' split
  · exact .inr ⟨rfl, ‹_›⟩
  · exact .inl rfl
  · exact .inl rfl

theorem auto_picks_only_candidates : (a.plan timing tokens p t).Sublist (candidates a.planned p.keep t) := by
  have more : p.keep ≤ timing.keep p := by cases timing <;> first | exact Nat.le_refl _ | exact Nat.le_max_left ..
  have later := Nat.sub_le_sub_left (Nat.max_le.mpr ⟨Nat.le_trans more (Nat.le_max_left _ 8), Nat.le_max_right ..⟩) (results t).length
  have fewer : (candidates a.planned (timing.keep p) t).Sublist (candidates a.planned p.keep t) := by
    refine (List.Sublist.filter _ ?_).filter _
    rw [← Nat.min_eq_left later, ← List.take_take]
    exact List.take_sublist ..
  rcases plan_cases a timing tokens p t with none | ⟨same, _⟩
  · exact none ▸ List.nil_sublist _
  · exact same ▸ (choose_takes a timing tokens p).1.trans fewer

private theorem pick_is_worth_it (h : r ∈ a.plan timing tokens p t) :
    r.sizable ∧ a.rate.text (plannedMarkers r) < a.rate.item r := by
  have saves := candidate_saves_something a.planned p t r ((auto_picks_only_candidates a timing tokens p t).subset h)
  unfold Auto.planned at saves
  split at saves
  · exact ⟨‹_›, Nat.lt_of_sub_pos saves⟩
  · cases saves

/-- The tail, what is protected or ineligible, and small results always stay. So do instructions and reports, unless nothing else will do. -/
theorem auto_keeps_what_must_stay (r : Record) (h : r ∈ a.plan timing tokens p t) :
    BeforeTheTail p.keep t r ∧ r.isOpen ∧ r.sizable ∧ (timing.isForced ∨ r.lasting = .passing) := by
  have ⟨isStale, worth⟩ := List.mem_filter.mp ((auto_picks_only_candidates a timing tokens p t).subset h)
  refine ⟨stale_record_is_before_the_tail p t r isStale, (Bool.and_eq_true_iff.mp worth).1, (pick_is_worth_it a timing tokens p t h).1, ?_⟩
  cases forced : timing.isForced with
  | true => exact .inl rfl
  | false =>
    rcases plan_cases a timing tokens p t with none | ⟨same, _⟩
    · exact absurd (none ▸ h) List.not_mem_nil
    · exact .inr (of_decide_eq_true (List.mem_filter.mp ((choose_takes a timing tokens p).2 forced r (same ▸ h))).2)

example := auto_keeps_what_must_stay repeats (.saved 0 0) 12000 samplePolicy sample sampleResult (by decide)

/-! ### Its real markers -/

/-- An outline takes only some of the room that the rest of its marker leaves. -/
private theorem outline_fits {outline : Nat} (h : outline ≤ r.longestOutline) :
    r.markerSize + outline < r.content.size ∨ outline = 0 := by
  have twoThirds : outline ≤ 2 * ((r.content.size - r.markerSize) / 3) :=
    Nat.le_trans h (Nat.max_le.mpr ⟨Nat.le_trans (Nat.min_le_left ..) (Nat.le_mul_of_pos_left _ (by decide)), Nat.min_le_left ..⟩)
  exact if none : outline = 0 then .inr none else .inl (by omega)

private theorem marker_is_smaller (within : a.WithinAllowance) (h : r ∈ a.plan timing tokens p t) :
    let marker := a.markers (a.plan timing tokens p t) r
    marker < r.content.size ∨ a.rate.text marker < a.rate.item r := by
  refine (outline_fits ((within _).1 r h)).imp_right fun none => ?_
  rw [Auto.markers, none]
  exact Nat.lt_of_le_of_lt (longer_text_never_has_fewer_tokens _ (Nat.le_add_right ..)) (pick_is_worth_it a timing tokens p t h).2

theorem auto_is_always_admitted (hwithin : a.WithinAllowance) (hunique : IdsUnique t) (hsize : (live t).length ≤ 100000) :
    Admitted p.keep t (propose (a.plan timing tokens p t)) (a.markers (a.plan timing tokens p t)) := by
  refine candidates_whose_markers_are_smaller_are_admitted a.planned p t _ _ (fun r h => ?_) hunique hsize (auto_picks_only_candidates ..)
  simp only [Record.shrinks, Bool.or_eq_true, decide_eq_true_eq]
  refine (Nat.eq_zero_or_pos r.images).symm.imp_right fun none => (marker_is_smaller a timing tokens p t hwithin h).elim id fun fewer => ?_
  rw [Rate.item, none] at fewer
  exact Nat.lt_of_not_le fun larger => Nat.not_le_of_lt fewer (longer_text_never_has_fewer_tokens _ larger)

example := auto_is_always_admitted repeats (.saved 0 0) 12000 samplePolicy sample repeats_within (by decide) (by decide)

private theorem sum_le {f g : Record → Nat} (h : ∀ r ∈ all, f r ≤ g r) : (all.map f).sum ≤ (all.map g).sum := by
  induction all with
  | nil => exact Nat.le_refl _
  | cons r rest ih => exact Nat.add_le_add (h r (.head _)) (ih fun r later => h r (.tail _ later))

private theorem sum_add {f g : Record → Nat} : (all.map fun r => f r + g r).sum = (all.map f).sum + (all.map g).sum := by
  induction all with
  | nil => rfl
  | cons r rest ih => simp only [List.map_cons, List.sum_cons, ih, Nat.add_add_add_comm]

theorem auto_never_grows_the_prompt (hwithin : a.WithinAllowance) : a.promptTokens (a.plan timing tokens p t) t ≤ a.promptTokens [] t := by
  refine sum_le fun r _ => ?_
  rw [if_neg List.not_mem_nil]
  split
  next h =>
    exact (marker_is_smaller a timing tokens p t hwithin h).elim
      (fun smaller => Nat.le_add_right_of_le (longer_text_never_has_fewer_tokens _ (Nat.le_of_lt smaller))) Nat.le_of_lt
  · exact Nat.le_refl _

example := auto_never_grows_the_prompt repeats (.saved 0 0) 12000 samplePolicy sample repeats_within

private theorem planned_is_nearly_saved (within : a.WithinAllowance) :
    let picks := a.plan timing tokens p t
    saved a.planned picks ≤ a.reallySaves picks + picks.length := by
  intro picks
  have rounding := sharing_bytes_costs_a_token_for_each_result_at_most a.rate picks (a.markers picks) plannedMarkers <| by
    unfold Auto.markers plannedMarkers
    rw [sum_add, sum_add]
    exact Nat.add_le_add_left (within picks).2 _
  have whole := sum_le (all := picks) (f := fun r => a.planned r + a.rate.text (plannedMarkers r))
    (g := fun r => a.rate.saves (a.markers picks) r + a.rate.text (a.markers picks r)) fun r h => by
      have ⟨sizable, worth⟩ := pick_is_worth_it a timing tokens p t h
      rw [Auto.planned, if_pos sizable, Rate.saves, Nat.sub_add_cancel (Nat.le_of_lt worth)]
      exact Nat.le_add_of_sub_le (Nat.le_refl _)
  rw [sum_add, sum_add] at whole
  unfold Auto.reallySaves saved
  omega

/-- The saving is that of the markers that are written, not the one that was planned. -/
theorem auto_saves_its_minimum_or_does_nothing (hwithin : a.WithinAllowance) :
    a.plan timing tokens p t = [] ∨ timing.minimum p ≤ a.reallySaves (a.plan timing tokens p t) := by
  refine (plan_cases a timing tokens p t).imp_right fun ⟨same, enough⟩ => ?_
  have nearly := planned_is_nearly_saved a timing tokens p t hwithin
  rw [same] at nearly ⊢
  refine enough.elim (fun margin => ?_) id
  unfold Auto.counts at margin
  split at margin
  · exact Nat.le_of_add_right_le margin
  · exact Nat.le_of_add_le_add_right (Nat.le_trans margin nearly)

example := auto_saves_its_minimum_or_does_nothing repeats (.saved 0 0) 12000 { samplePolicy with minSavings := 1500 } sample repeats_within

/-! ### Its fit to the floor -/

private theorem taken_is_enough (want turns taken : Nat) :
    want ≤ a.reallySaves (byPosition all ((a.ranked all).take (a.taken all want turns taken))) ∨
      (a.ranked all).length ≤ a.taken all want turns taken := by
  induction turns generalizing taken with
  | zero => exact .inr (Nat.le_refl _)
  | succ turns ih =>
    unfold Auto.taken
    dsimp only
    split
    · assumption
    · exact ih _

/-- Where a candidate can be spared, the picks are the first by rank and then by age. They save what is wanted, or are all. -/
theorem auto_takes_by_rank_until_the_floor (all byAge : List Record) (want : Nat) (h : (a.fit all want byAge).measured) :
    ∃ n, (a.fit all want byAge).picks = byPosition all ((a.ranked all).take n) ∧
      (want ≤ a.reallySaves (a.fit all want byAge).picks ∨ (a.ranked all).length ≤ n) := by
  unfold Auto.fit at h ⊢
  split at h
  · cases h
  next spare =>
    rw [if_neg spare]
    exact ⟨_, rfl, taken_is_enough ..⟩

example := auto_takes_by_rank_until_the_floor repeats (candidates repeats.planned 8 sample) [sampleResult] 1500 (by decide)

/-! The axioms that each theorem rests on. -/

/-- info: 'auto_picks_only_candidates' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms auto_picks_only_candidates
/-- info: 'auto_keeps_what_must_stay' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms auto_keeps_what_must_stay
/-- info: 'auto_is_always_admitted' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms auto_is_always_admitted
/-- info: 'auto_never_grows_the_prompt' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms auto_never_grows_the_prompt
/-- info: 'auto_saves_its_minimum_or_does_nothing' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms auto_saves_its_minimum_or_does_nothing
/-- info: 'auto_takes_by_rank_until_the_floor' depends on axioms: [propext] -/
#guard_msgs in #print axioms auto_takes_by_rank_until_the_floor
