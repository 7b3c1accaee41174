import Laws.Family
import Laws.Prompts

/-! Every marker that is sent can be followed, after any run, orderly or not. -/

variable {applies : Matching} {s : State} {o : Originals} {history : Transcript} {r : Request} {c : Cut} {cuts : List Cut}

def Originals.Accounts (o : Originals) (output : Nat) : Prop := output ∈ o.stored ∨ output ∈ o.erased

private def Originals.Has (o : Originals) (c : Cut) : Prop := ∀ r ∈ c.picks, o.Accounts r.output

private structure Sound (cuts : List Cut) (o : Originals) : Prop where
  has : ∀ c ∈ cuts, c ∈ o.lost ∨ o.Has c
  apart : ∀ output ∈ o.erased, output ∉ o.stored

private theorem store_keeps (h : o.Has c) : (o.store cuts).Has c := fun r picked => (h r picked).imp_left (List.mem_append_left _)

private theorem store_adds (h : c ∈ cuts) : (o.store cuts).Has c := fun r picked =>
  if erased : r.output ∈ o.erased then .inr erased
  else .inl <| List.mem_append_right _ <| List.mem_filter.mpr
    ⟨List.mem_map_of_mem (List.mem_flatMap.mpr ⟨c, h, picked⟩), decide_eq_true erased⟩

private theorem Sound.store {all : List Cut} (sound : Sound all o) (cuts : List Cut) : Sound all (o.store cuts) where
  has c h :=
    if now : c ∈ cuts then .inr (store_adds now)
    else (sound.has c h).imp (fun lost => List.mem_filter.mpr ⟨lost, decide_eq_true now⟩) store_keeps
  apart output erased stored :=
    (List.mem_append.mp stored).elim (sound.apart output erased) fun new => of_decide_eq_true (List.mem_filter.mp new).2 erased

private theorem Sound.edit (sound : Sound s.edits.cuts s.originals) :
    Sound (s.edit applies history r).edits.cuts (s.edit applies history r).originals := by
  unfold State.edit State.addCut
  dsimp only
  split
  · exact sound.store _
  · refine ⟨fun c h => ?_, ((sound.store _).store _).apart⟩
    rcases List.mem_cons.mp h with rfl | old
    · exact .inr (store_adds (.head _))
    · exact ((sound.store _).store _).has c old

private theorem Sound.step (sound : Sound s.edits.cuts s.originals) (event : Event) :
    Sound (s.step applies event).edits.cuts (s.step applies event).originals := by
  cases event with
  | request branch r =>
    simp only [State.step, State.request]
    repeat' split
    all_goals exact sound.edit
  | lose => exact ⟨fun _ => .inl, fun _ _ => List.not_mem_nil⟩
  | erase output =>
    refine ⟨fun c h => (sound.has c h).imp_right fun has r picked => ?_, fun other erased stored => ?_⟩
    · if same : r.output = output then exact .inr (same ▸ .head _)
      else exact (has r picked).imp (fun stored => List.mem_filter.mpr ⟨stored, decide_eq_true (p := r.output ≠ output) same⟩) (.tail _)
    · have ⟨stored, differs⟩ := List.mem_filter.mp stored
      exact (List.mem_cons.mp erased).elim (of_decide_eq_true (p := other ≠ output) differs) (sound.apart other · stored)
  | _ => exact sound

private theorem Sound.run (sound : Sound s.edits.cuts s.originals) (events : List Event) :
    Sound (run applies events s).edits.cuts (run applies events s).originals := by
  induction events generalizing s with
  | nil => exact sound
  | cons event rest ih => exact ih (sound.step event)

private theorem sound_start : Sound ({} : State).edits.cuts ({} : State).originals := ⟨nofun, nofun⟩

/-- Once a request has been edited, the archive has the originals of every cut that applies to it. -/
private theorem Sound.edited (sound : Sound s.edits.cuts s.originals) (can : r.writable ∨ s.originals.lost = [])
    (h : c ∈ (s.edit applies history r).edits.cutsFor applies history) : (s.edit applies history r).originals.Has c := by
  have again (applies' : c ∈ s.edits.cutsFor applies history) : (s.storeAgain applies history r).originals.Has c := by
    refine (sound.has c (List.mem_filter.mp applies').1).elim (fun lost => store_adds ?_) store_keeps
    have writable := can.resolve_right fun none => List.not_mem_nil (none ▸ lost)
    exact List.mem_filter.mpr ⟨applies', Bool.and_eq_true_iff.mpr ⟨writable, decide_eq_true lost⟩⟩
  unfold State.edit State.addCut at h ⊢
  dsimp only at h ⊢
  split at h
  next none => rw [if_pos none]; exact again h
  next some =>
    rw [if_neg some]
    have ⟨stored, matches'⟩ := List.mem_filter.mp h
    rcases List.mem_cons.mp stored with rfl | old
    · exact store_adds (.head _)
    · exact store_keeps (again (List.mem_filter.mpr ⟨old, matches'⟩))

/-- This fails only while the archive has lost an original and can't be written. -/
theorem every_marker_that_is_sent_has_its_original_unless_erased (applies : Matching) (events : List Event) (history : Transcript)
    (r : Request) (hcan : r.writable ∨ (run applies events).originals.lost = []) :
    ∀ sent ∈ (run applies events).tries applies history r, ∀ result ∈ sent.having .marker,
      ((run applies events).edit applies history r).originals.Accounts result.output := by
  intro sent isTry result isMarker
  have sound := sound_start.run (applies := applies) events
  rcases List.mem_cons.mp isTry with rfl | second
  · have ⟨c, applies', picked⟩ := every_marker_is_from_a_cut isMarker
    exact sound.edited hcan applies' result picked
  · split at second
    · cases List.mem_singleton.mp second
      have ⟨c, applies', picked⟩ := every_marker_is_from_a_cut isMarker
      have ⟨stored, matches', kept⟩ := (which_cuts_apply applies).mp applies'
      exact sound.edited hcan ((which_cuts_apply applies).mpr ⟨stored, matches', fun t h => kept t (.tail _ h)⟩) result picked
    · cases second

example := every_marker_that_is_sent_has_its_original_unless_erased byRequest family ((run byRequest family).branch 1) {} (.inl rfl)

/-- The run ends with a loss. The next request brings one original back, and leaves out the one that was erased. -/
example :
    let s := run byRequest family
    s.originals.stored = [] ∧ (s.edit byRequest (s.branch 1) {}).originals.stored = [12] := by decide

private theorem erased_step {output : Nat} (h : output ∈ s.originals.erased) (event : Event) :
    output ∈ (s.step applies event).originals.erased := by
  cases event with
  | request branch r =>
    simp only [State.step, State.request, State.edit, State.addCut]
    repeat' split
    all_goals exact h
  | erase other => exact .tail _ h
  | _ => exact h

theorem what_was_erased_is_never_stored_again (applies : Matching) (before after : List Event) (output : Nat) :
    output ∉ (run applies (before ++ .erase output :: after)).originals.stored := by
  have stays (s : State) (h : output ∈ s.originals.erased) : output ∈ (run applies after s).originals.erased := by
    induction after generalizing s with
    | nil => exact h
    | cons event rest ih => exact ih _ (erased_step h event)
  refine (sound_start.run _).apart output ?_
  rw [run, List.foldl_append]
  exact stays _ (.head _)

/-! The axioms that each theorem rests on. -/

/-- info: 'every_marker_that_is_sent_has_its_original_unless_erased' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms every_marker_that_is_sent_has_its_original_unless_erased
/-- info: 'what_was_erased_is_never_stored_again' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms what_was_erased_is_never_stored_again
