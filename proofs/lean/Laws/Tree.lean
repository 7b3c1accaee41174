import Laws.Family
import Laws.Prompts

/-! The live editor over a tree of histories, after any number of events. Each promise is stated for any way of matching cuts. -/

/-- Whatever is done at one request, the prompt stays the same for each history that does not go on from it. -/
def Isolated (applies : Matching) : Prop :=
  ∀ (s : State) (history other : Transcript) (r : Request),
    ¬history <+: other → (s.request applies history r).prompt applies other = s.prompt applies other

/-- No cut and no take-back was made on the way from the request `earlier` to the request `later`. -/
def Edits.noneBetween (e : Edits) (earlier later : Transcript) : Bool :=
  (e.cuts.map (·.request) ++ e.takeBacks.map (·.request)).all fun request => !request.isPrefixOf later || request.isPrefixOf earlier

/-- Of two answered requests on one branch, the later prompt extends the earlier, except across a cut or a take-back. -/
def Stable (applies : Matching) : Prop :=
  ∀ events, orderly applies {} events → ∀ earlier ∈ (run applies events).answered, ∀ later ∈ (run applies events).answered,
    earlier.history <+: later.history → (run applies events).edits.noneBetween earlier.history later.history → earlier <+: later

/-- Whether a prompt has the thinking with which the provider answered another. -/
def Prompt.hasThinkingFrom (sent answered : Prompt) : Bool :=
  answered.history.isPrefixOf sent.history && sent[answered.length]?.any fun (r, fate) => r.isThinking && fate = .same

/-- In every try of a request, thinking comes after the very prompt that it was made for. -/
def KeepsThinkingValid (applies : Matching) : Prop :=
  ∀ events branch r, orderly applies {} events → (run applies events).isOrderly applies (.request branch r) →
    ∀ sent ∈ (run applies events).tries applies ((run applies events).branch branch) r,
      ∀ answered ∈ (run applies events).answered, sent.hasThinkingFrom answered → answered <+: sent

variable {s : State} {history other : Transcript} {r : Request}

/-! ### A cut stays in its own history -/

private theorem not_prefix (h : ¬history <+: other) : ¬history.isPrefixOf other = true := mt List.isPrefixOf_iff_prefix.mp h

private theorem edit_elsewhere (h : s.picks byRequest history r = [] ∨ ¬history <+: other) :
    (s.edit byRequest history r).prompt byRequest other = s.prompt byRequest other := by
  unfold State.edit State.addCut
  dsimp only
  split
  · rfl
  next some =>
    have apart := not_prefix (h.resolve_left fun none => some (none ▸ rfl))
    exact congrArg (render · [] other) (List.filter_cons_of_neg fun both => apart (Bool.and_eq_true_iff.mp both).1)

private theorem takeBack_elsewhere (h : ¬history <+: other) :
    (s.takeBack byRequest history).prompt byRequest other = s.prompt byRequest other := by
  have same : (s.takeBack byRequest history).edits.takeBacksFor other = s.edits.takeBacksFor other :=
    List.filter_cons_of_neg (not_prefix h)
  unfold State.prompt Edits.prompt Edits.cutsFor
  rw [same]
  rfl

theorem cut_changes_no_history_that_does_not_go_on_from_it : Isolated byRequest := by
  intro s history other r apart
  have first := edit_elsewhere (s := s) (r := r) (.inr apart)
  unfold State.request
  dsimp only
  repeat' split
  · exact first
  · exact (takeBack_elsewhere apart).trans first
  · exact first

/-! ### What holds after any orderly run -/

private structure Sound (s : State) : Prop where
  unchanged : ∀ p ∈ s.answered, s.prompt byRequest p.history = p
  unanswered : ∀ t ∈ s.edits.takeBacks, ∀ c ∈ t.cuts, (t.request.drop c.request.length).any (·.isAnswer) = false

private theorem edit_answered : (s.edit byRequest history r).answered = s.answered := by
  unfold State.edit State.addCut
  dsimp only
  split <;> rfl

private theorem edit_takeBacks : (s.edit byRequest history r).edits.takeBacks = s.edits.takeBacks := by
  unfold State.edit State.addCut
  dsimp only
  split <;> rfl

private theorem apart_from_answered (new : s.wasAnswered history = false) {p : Prompt} (h : p ∈ s.answered) : ¬history <+: p.history :=
  fun goesOn => List.any_eq_false.mp new p h (List.isPrefixOf_iff_prefix.mpr goesOn)

/-- A request is new, or else it gets no cut and one try. -/
private theorem orderly_cases {branch : Nat} (h : s.isOrderly byRequest (.request branch r)) :
    s.wasAnswered (s.branch branch) = false ∨
      s.picks byRequest (s.branch branch) r = [] ∧ s.triesAgain byRequest (s.branch branch) r = false := by
  simp only [State.isOrderly, Bool.or_eq_true, Bool.not_eq_true', Bool.and_eq_true, decide_eq_true_eq, List.isEmpty_iff] at h
  refine h.imp_right fun ⟨⟨accepts, fits⟩, noCut⟩ => ⟨?_, by simp [State.triesAgain, accepts]⟩
  rcases noCut with passed | none
  · simp [State.picks, fits, passed]
  · simp only [State.picks, none, List.filter_nil, ite_self]

private theorem Sound.edit {branch : Nat} (sound : Sound s) (h : s.isOrderly byRequest (.request branch r)) :
    Sound (s.edit byRequest (s.branch branch) r) where
  unchanged p answered := by
    rw [edit_answered] at answered
    rw [edit_elsewhere ((orderly_cases h).symm.imp (·.1) (apart_from_answered · answered)), sound.unchanged p answered]
  unanswered := by
    rw [edit_takeBacks]
    exact sound.unanswered

private theorem Sound.takeBack {branch : Nat} (sound : Sound s) (h : s.isOrderly byRequest (.request branch r))
    (again : s.triesAgain byRequest (s.branch branch) r) :
    Sound ((s.edit byRequest (s.branch branch) r).takeBack byRequest (s.branch branch)) where
  unchanged p answered := by
    have new := (orderly_cases h).resolve_right fun ⟨_, once⟩ => Bool.false_ne_true (once ▸ again)
    rw [takeBack_elsewhere (apart_from_answered new (edit_answered ▸ answered)), (sound.edit h).unchanged p answered]
  unanswered t isStored c undone := by
    rcases List.mem_cons.mp isStored with rfl | earlier
    · exact Bool.not_eq_true' _ ▸ (Bool.and_eq_true_iff.mp (List.mem_filter.mp undone).2).2
    · exact (sound.edit h).unanswered t earlier c undone

private theorem Sound.accept (sound : Sound s) : Sound (s.accept byRequest history) where
  unchanged p answered := by
    rcases List.mem_cons.mp answered with rfl | earlier
    · exact congrArg (s.prompt byRequest) (prompt_has_every_record ..)
    · exact sound.unchanged p earlier
  unanswered := sound.unanswered

private theorem Sound.step {event : Event} (sound : Sound s) (h : s.isOrderly byRequest event) : Sound (s.step byRequest event) := by
  cases event with
  | request branch r =>
    simp only [State.step, State.request]
    repeat' split
    · exact sound.edit h
    · exact (sound.takeBack h ‹_›).accept
    · exact (sound.edit h).accept
  | _ => exact ⟨sound.unchanged, sound.unanswered⟩

private theorem Sound.run {events : List Event} (sound : Sound s) (h : orderly byRequest s events) : Sound (run byRequest events s) := by
  induction events generalizing s with
  | nil => exact sound
  | cons event rest ih =>
    have ⟨first, later⟩ := Bool.and_eq_true_iff.mp h
    exact ih (sound.step first) later

private theorem sound_start : Sound {} := ⟨nofun, nofun⟩

/-- Nothing that happens later, on any branch, changes what is sent for it: a cut stays cut, and a parent stays whole. -/
theorem answered_request_keeps_its_prompt (events : List Event) (p : Prompt) (horderly : orderly byRequest {} events)
    (h : p ∈ (run byRequest events).answered) : (run byRequest events).prompt byRequest p.history = p :=
  (sound_start.run horderly).unchanged p h

example := answered_request_keeps_its_prompt family ((says 0).map (·, .same)) (by decide) (by decide)

/-! ### Each prompt extends the one before -/

private theorem applies_iff {c : Cut} {e : Edits} :
    c ∈ e.cutsFor byRequest history ↔ c ∈ e.cuts ∧ c.request <+: history ∧ ∀ t ∈ e.takeBacks, ¬(t.request <+: history ∧ c ∈ t.cuts) := by
  rw [which_cuts_apply, byRequest, List.isPrefixOf_iff_prefix]

/-- The prompt for a longer history extends that for a shorter one, if the same cuts reach the shorter one's records. -/
private theorem extends_of {e : Edits} {more : Transcript}
    (stay : ∀ t ∈ e.takeBacks, t.request <+: history ++ more → ∀ c ∈ t.cuts, c.request <+: history → t.request <+: history)
    (noNew : ∀ c ∈ e.cutsFor byRequest (history ++ more), ∀ r ∈ history, r ∈ c.picks → c.request <+: history) :
    e.prompt byRequest history <+: e.prompt byRequest (history ++ more) := by
  have longer := List.prefix_append history more
  rw [Edits.prompt, Edits.prompt, render_append,
    only_cuts_of_its_records_change_a_prompt (cuts := e.cutsFor byRequest (history ++ more)) (fewer := e.cutsFor byRequest history)]
  · exact List.prefix_append ..
  · intro c applies
    have ⟨stored, goesOn, kept⟩ := applies_iff.mp applies
    exact applies_iff.mpr ⟨stored, goesOn.trans longer, fun t h ⟨onWay, undone⟩ => kept t h ⟨stay t h onWay c undone goesOn, undone⟩⟩
  · intro c applies r isOld picked
    have ⟨stored, _, kept⟩ := applies_iff.mp applies
    exact applies_iff.mpr ⟨stored, noNew c applies r isOld picked, fun t h ⟨onWay, undone⟩ => kept t h ⟨onWay.trans longer, undone⟩⟩

theorem along_a_branch_each_prompt_extends_the_one_before : Stable byRequest := by
  intro events isOrderly earlier first later second ⟨more, longer⟩ quiet
  have sound := sound_start.run isOrderly
  let edits := (run byRequest events).edits
  have onWay (request : Transcript) (h : request ∈ edits.cuts.map (·.request) ++ edits.takeBacks.map (·.request))
      (goesOn : request <+: earlier.history ++ more) : request <+: earlier.history := by
    have either := List.all_eq_true.mp quiet request h
    rwa [List.isPrefixOf_iff_prefix.mpr (longer ▸ goesOn), Bool.not_true, Bool.false_or, List.isPrefixOf_iff_prefix] at either
  rw [← sound.unchanged earlier first, ← sound.unchanged later second, ← longer]
  exact extends_of (fun t h goesOn _ _ _ => onWay _ (List.mem_append_right _ (List.mem_map_of_mem h)) goesOn)
    fun c h _ _ _ => onWay _ (List.mem_append_left _ (List.mem_map_of_mem (applies_iff.mp h).1)) (applies_iff.mp h).2.1

/-! ### No bound thinking follows a changed prefix -/

/-- A request on the way to `history ++ next :: rest` comes before `next`, or has it. -/
private theorem before_or_past {request rest : Transcript} {next : Record} (h : request <+: history ++ next :: rest) :
    request <+: history ∨ ∃ more, request = history ++ next :: more := by
  rcases List.prefix_or_prefix_of_prefix h (List.prefix_append ..) with before | ⟨more, rfl⟩
  · exact .inl before
  · cases more with
    | nil => exact .inl (by rw [List.append_nil]; exact List.prefix_rfl)
    | cons first more => exact .inr ⟨more, (List.cons_prefix_cons.mp ((List.prefix_append_right_inj _).mp h)).1 ▸ rfl⟩

private theorem thinking_is_an_answer {r : Record} (h : r.isThinking) : r.isAnswer := by
  unfold Record.isThinking at h
  unfold Record.isAnswer
  cases kind : r.kind <;> rw [kind] at h <;> first | rfl | cases h

private theorem Sound.thinking {answered : Prompt} (sound : Sound s) (h : answered ∈ s.answered)
    (has : (s.prompt byRequest history).hasThinkingFrom answered) : answered <+: s.prompt byRequest history := by
  have ⟨goesOn, next⟩ := Bool.and_eq_true_iff.mp has
  rw [State.prompt, Edits.prompt, prompt_has_every_record, List.isPrefixOf_iff_prefix] at goesOn
  obtain ⟨more, rfl⟩ := goesOn
  have length (cuts) : (render cuts [] answered.history).length = answered.length := by
    rw [← List.length_map (·.1), ← List.length_map (as := answered) (·.1)]
    exact congrArg List.length (prompt_has_every_record ..)
  rw [State.prompt, Edits.prompt, render_append, List.getElem?_append_right (Nat.le_of_eq (length _)), length, Nat.sub_self] at next
  cases more with
  | nil => cases next
  | cons thought rest =>
    have ⟨isThinking, kept⟩ := Bool.and_eq_true_iff.mp next
    have kept := of_decide_eq_true kept
    rw [fate, if_pos isThinking, List.nil_append] at kept
    conv => lhs; rw [← sound.unchanged answered h]
    refine extends_of (fun t stored onWay c undone ⟨between, old⟩ => ?_) fun c applies r isOld picked => ?_
    · -- A take-back after this thinking undoes no cut from before it.
      refine (before_or_past onWay).resolve_right fun ⟨more, past⟩ => ?_
      have none := sound.unanswered t stored c undone
      rw [past, ← old, List.append_assoc, List.drop_left] at none
      exact List.any_eq_false.mp none thought (List.mem_append_right _ (.head _)) (thinking_is_an_answer isThinking)
    · -- A later cut of a record before this thinking would have withheld it.
      refine (before_or_past (applies_iff.mp applies).2.1).resolve_right fun ⟨more, past⟩ => ?_
      have longer : answered.history.length < c.request.length := by
        rw [past, List.length_append]
        exact Nat.lt_add_of_pos_right (Nat.succ_pos _)
      have withholds : c.withholds answered.history :=
        Bool.and_eq_true_iff.mpr ⟨decide_eq_true longer, List.any_eq_true.mpr ⟨r, isOld, decide_eq_true picked⟩⟩
      rw [if_pos (List.any_eq_true.mpr ⟨c, applies, withholds⟩)] at kept
      cases kept

theorem no_bound_thinking_is_sent_after_a_changed_prefix : KeepsThinkingValid byRequest := by
  intro events branch r earlier now sent isTry answered h has
  have sound := sound_start.run earlier
  rw [← edit_answered (history := (run byRequest events).branch branch) (r := r)] at h
  rcases List.mem_cons.mp isTry with rfl | second
  · exact (sound.edit now).thinking h has
  · split at second
    next again =>
      cases List.mem_singleton.mp second
      exact (sound.takeBack now again).thinking h has
    · cases second

/-! ### The promises have something to say, and can be broken -/

/-- The fork's last request has the thinking from two of its answers, and goes without that from a third. -/
example :
    let s := run byRequest (forkIsCut ++ [.grow 1 (reads 40), .request 1 (cutting 42), .grow 1 (reads 50)])
    let sent := s.prompt byRequest (s.branch 1)
    (s.answered.filter sent.hasThinkingFrom).length = 3 ∧ ids (sent.having .marker) = [12, 42] := by decide

theorem matching_by_id_and_hash_changes_a_parent : ¬Isolated byIdAndHash := fun isolated =>
  absurd (isolated {} (reads 10 ++ says 1) (reads 10) (cutting 12) (by decide)) (by decide)

theorem matching_by_id_and_hash_is_not_stable : ¬Stable byIdAndHash := fun stable =>
  absurd (stable forkIsCut (by decide)) (by decide)

/-- Without `isOrderly` the last promise fails: after a restart, a fork repeats its parent's request and gets a cut. -/
example :
    let s := run byRequest [
      .grow 0 (reads 10), .request 0 {}, .fork 0, .grow 0 (reads 20), .restart, .request 1 (cutting 12)]
    ∃ answered ∈ s.answered,
      (s.prompt byRequest (s.branch 0)).hasThinkingFrom answered ∧ ¬answered <+: s.prompt byRequest (s.branch 0) := by decide

/-! The axioms that each theorem rests on. -/

/-- info: 'cut_changes_no_history_that_does_not_go_on_from_it' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms cut_changes_no_history_that_does_not_go_on_from_it
/-- info: 'answered_request_keeps_its_prompt' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms answered_request_keeps_its_prompt
/-- info: 'along_a_branch_each_prompt_extends_the_one_before' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms along_a_branch_each_prompt_extends_the_one_before
/-- info: 'no_bound_thinking_is_sent_after_a_changed_prefix' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms no_bound_thinking_is_sent_after_a_changed_prefix
/-- info: 'matching_by_id_and_hash_changes_a_parent' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms matching_by_id_and_hash_changes_a_parent
/-- info: 'matching_by_id_and_hash_is_not_stable' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms matching_by_id_and_hash_is_not_stable
