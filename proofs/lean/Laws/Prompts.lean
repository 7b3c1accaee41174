import Model.Tree

/-! Facts about one prompt, on which the laws of a tree rest. -/

variable {cuts fewer : List Cut} {c : Cut} {e : Edits} {before history : Transcript} {r : Record}

theorem prompt_has_every_record (cuts : List Cut) (before history : Transcript) : (render cuts before history).history = history := by
  induction history generalizing before with
  | nil => rfl
  | cons r rest ih => exact congrArg (r :: ·) (ih _)

theorem render_append (cuts : List Cut) (before start rest : Transcript) :
    render cuts before (start ++ rest) = render cuts before start ++ render cuts (before ++ start) rest := by
  induction start generalizing before with
  | nil => rw [List.append_nil]; rfl
  | cons r more ih => simp only [List.cons_append, render, ih, List.append_assoc, List.nil_append]

private theorem any_eq {f : Cut → Bool} (sub : ∀ c ∈ fewer, c ∈ cuts) (extra : ∀ c ∈ cuts, f c → c ∈ fewer) :
    cuts.any f = fewer.any f :=
  Bool.eq_iff_iff.mpr <| by
    rw [List.any_eq_true, List.any_eq_true]
    exact ⟨fun ⟨c, h, holds⟩ => ⟨c, extra c h holds, holds⟩, fun ⟨c, h, holds⟩ => ⟨c, sub c h, holds⟩⟩

theorem only_cuts_of_its_records_change_a_prompt (hsub : ∀ c ∈ fewer, c ∈ cuts)
    (hextra : ∀ c ∈ cuts, ∀ r ∈ before ++ history, r ∈ c.picks → c ∈ fewer) :
    render cuts before history = render fewer before history := by
  induction history generalizing before with
  | nil => rfl
  | cons r rest ih =>
    have markers : cuts.any (r ∈ ·.picks) = fewer.any (r ∈ ·.picks) :=
      any_eq hsub fun c h picked => hextra c h r (List.mem_append_right _ (.head _)) (of_decide_eq_true picked)
    have thinking : cuts.any (·.withholds before) = fewer.any (·.withholds before) := any_eq hsub fun c h withholds =>
      have ⟨earlier, isBefore, picked⟩ := List.any_eq_true.mp (Bool.and_eq_true_iff.mp withholds).2
      hextra c h earlier (List.mem_append_left _ isBefore) (of_decide_eq_true picked)
    rw [render, render, fate, fate, markers, thinking, ih (by rwa [List.append_assoc])]

example := only_cuts_of_its_records_change_a_prompt (cuts := [⟨0, [], []⟩]) (fewer := []) (before := []) (history := [])
  (by decide) (by decide)

theorem every_marker_is_from_a_cut (h : r ∈ (render cuts before history).having .marker) : ∃ c ∈ cuts, r ∈ c.picks := by
  induction history generalizing before with
  | nil => cases h
  | cons first rest ih =>
    have ⟨sent, isMarker, same⟩ := List.mem_map.mp h
    have ⟨isSent, isMarker⟩ := List.mem_filter.mp isMarker
    rcases List.mem_cons.mp isSent with rfl | later
    · subst same
      have isMarker : fate cuts before first = .marker := of_decide_eq_true isMarker
      unfold fate at isMarker
      repeat' split at isMarker
      all_goals cases isMarker
      simpa only [List.any_eq_true, decide_eq_true_eq] using ‹cuts.any (first ∈ ·.picks) = true›
    · exact ih (List.mem_map.mpr ⟨sent, List.mem_filter.mpr ⟨later, isMarker⟩, same⟩)

private def output : Record := { id := 0, kind := .result 0, content := .text 0 900, message := 0 }

example := every_marker_is_from_a_cut (cuts := [⟨0, [], [output]⟩]) (before := []) (history := [output]) (r := output) (by decide)

theorem which_cuts_apply (applies : Matching) :
    c ∈ e.cutsFor applies history ↔
      c ∈ e.cuts ∧ applies c history ∧ ∀ t ∈ e.takeBacks, ¬(t.request <+: history ∧ c ∈ t.cuts) := by
  simp [Edits.cutsFor, Edits.takeBacksFor]

/-! The axioms that each theorem rests on. -/

/-- info: 'prompt_has_every_record' depends on axioms: [propext] -/
#guard_msgs in #print axioms prompt_has_every_record
/-- info: 'render_append' depends on axioms: [propext] -/
#guard_msgs in #print axioms render_append
/-- info: 'only_cuts_of_its_records_change_a_prompt' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms only_cuts_of_its_records_change_a_prompt
/-- info: 'every_marker_is_from_a_cut' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms every_marker_is_from_a_cut
/-- info: 'which_cuts_apply' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms which_cuts_apply
