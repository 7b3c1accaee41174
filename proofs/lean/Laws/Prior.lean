import Laws.Gate
import Model.Prior

/-! The gate, with earlier cuts, restored stubs, withheld thinking and reads that are pointed at. -/

variable {keep : Nat} {t : Transcript} {edits : List Edit} {prior : Prior} {r : Record}

private theorem same_id {other : Record} (unique : IdsUnique t) (h : r ∈ t) (isIn : other ∈ t) (same : other.id = r.id) : other = r := by
  induction t with
  | nil => cases h
  | cons first rest ih =>
    have ⟨absent, unique⟩ := List.nodup_cons.mp unique
    rcases List.mem_cons.mp h with rfl | later <;> rcases List.mem_cons.mp isIn with rfl | otherLater
    · rfl
    · exact absurd (List.mem_map.mpr ⟨other, otherLater, same⟩) absent
    · exact absurd (List.mem_map.mpr ⟨r, later, same.symm⟩) absent
    · exact ih unique later otherLater

private theorem parts (h : prior.refusal keep t edits = none) :
    Admitted keep (keepPointedAt t) edits ∧ (live t).all prior.suits ∧ (selection edits ++ prior.earlier ++ prior.restored).Nodup := by
  simp only [Prior.refusal, Option.or_eq_none_iff] at h
  exact ⟨h.1, Decidable.byContradiction fun no => (nomatch if_neg no ▸ h.2.1), Decidable.byContradiction fun no => (nomatch if_neg no ▸ h.2.2)⟩

private theorem selected {id : Nat} (h : prior.refusal keep t edits = none) (named : id ∈ selection edits) :
    ∃ r ∈ t, r.id = id ∧ r.isResult ∧ id ∉ ids (pointedAt [] (results t)) := by
  obtain ⟨shown, isStale, rfl, isOpen⟩ := admitted_selection_names_only_stale_open_results (parts h).1 named
  have ⟨isLive, isResult⟩ := List.mem_filter.mp (stale_record_is_a_live_result isStale)
  obtain ⟨r, isIn, rfl⟩ := List.mem_map.mp (List.mem_filter.mp isLive).1
  simp only [Record.isOpen, Bool.and_eq_true, decide_eq_true_eq] at isOpen
  exact ⟨r, isIn, rfl, isResult, isOpen.1.2.2⟩

/-- Thinking, and then a stub that points at the sample's oldest candidate. -/
private def withStub : Transcript :=
  sample.map (fun r => if r.id = 4 then { r with file := some 0 } else r) ++ [
    { id := 50, kind := .thinking, content := .text 50 40, message := 25 },
    { id := 51, kind := .result 51, content := .text 51 50, message := 26, file := some 0, unchanged := true }]

private def everyKind : Prior := { earlier := [8], restored := [51], withhold := [50] }

example : everyKind.refusal 8 withStub [.elide [4]] = some .eligible := by decide

/-- So what the person and the agent wrote is sent as it came, but for thinking. -/
theorem each_edit_changes_only_its_own_kind_of_record (hunique : IdsUnique t) (h : prior.refusal keep t edits = none) (hlive : r ∈ live t) :
    match prior.fate edits r with
    | .same => True
    | .marker => r.isResult
    | .restored => r.isResult ∧ r.unchanged
    | .withheld => r.isThinking := by
  have suits := List.all_eq_true.mp (parts h).2.1 r hlive
  simp only [Prior.suits, Bool.and_eq_true, Bool.or_eq_true, decide_eq_true_eq] at suits
  have ⟨⟨earlier, restored⟩, withheld⟩ := suits
  unfold Prior.fate
  if thinking : r.id ∈ prior.withhold then
    rw [if_pos thinking]
    exact withheld.resolve_left (· thinking)
  else if stub : r.id ∈ prior.restored then
    rw [if_neg thinking, if_pos stub]
    exact restored.resolve_left (· stub)
  else if marked : r.id ∈ prior.earlier ∨ r.id ∈ selection edits then
    rw [if_neg thinking, if_neg stub, if_pos marked]
    refine marked.elim (fun old => earlier.resolve_left (· old)) fun new => ?_
    have ⟨other, isIn, same, isResult, _⟩ := selected h new
    exact same_id hunique (List.mem_filter.mp hlive).1 isIn same ▸ isResult
  else
    rw [if_neg thinking, if_neg stub, if_neg marked]
    trivial

example := each_edit_changes_only_its_own_kind_of_record (keep := 8) (t := withStub) (edits := [.elide [6]]) (prior := everyKind)
  (r := sample[7]) (by decide) (by decide) (by decide)

theorem no_result_is_replaced_twice (h : prior.refusal keep t edits = none) : (selection edits ++ prior.earlier ++ prior.restored).Nodup :=
  (parts h).2.2

example := no_result_is_replaced_twice (keep := 8) (t := withStub) (edits := [.elide [6]]) (prior := everyKind) (by decide)

theorem read_that_a_stub_points_at_gets_no_new_marker (h : prior.refusal keep t edits = none) (hread : r ∈ pointedAt [] (results t)) :
    r.id ∉ selection edits := fun named =>
  have ⟨_, _, _, _, free⟩ := selected h named
  free (List.mem_map_of_mem hread)

example := read_that_a_stub_points_at_gets_no_new_marker (keep := 8) (t := withStub) (edits := [.elide [6]]) (prior := everyKind)
  (r := { sampleResult with file := some 0 }) (by decide) (by decide)

/-! The axioms that each theorem rests on. -/

/-- info: 'each_edit_changes_only_its_own_kind_of_record' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms each_edit_changes_only_its_own_kind_of_record
/-- info: 'no_result_is_replaced_twice' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms no_result_is_replaced_twice
/-- info: 'read_that_a_stub_points_at_gets_no_new_marker' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms read_that_a_stub_points_at_gets_no_new_marker
