import Model.Auto

/-! Tokens are counted by rounding up, result by result. This is how much that can come to. -/

variable (rate : Rate) (rs : List Record)

theorem longer_text_never_has_fewer_tokens {short long : Nat} (h : short ≤ long) : rate.text short ≤ rate.text long :=
  Nat.div_le_div_right (Nat.add_le_add_right (Nat.mul_le_mul_right _ h) _)

example := longer_text_never_has_fewer_tokens { tokens := 1, bytes := 4 } (show 3 ≤ 5 by decide)

private theorem text_bounds (size : Nat) :
    size * rate.tokens ≤ rate.bytes * rate.text size ∧ rate.bytes * rate.text size ≤ size * rate.tokens + rate.bytes := by
  have whole := Nat.div_add_mod (size * rate.tokens + (rate.bytes - 1)) rate.bytes
  have rest := Nat.mod_lt (size * rate.tokens + (rate.bytes - 1)) rate.positive
  unfold Rate.text
  constructor <;> omega

private theorem sum_bounds (size : Record → Nat) :
    (rs.map size).sum * rate.tokens ≤ rate.bytes * (rs.map fun r => rate.text (size r)).sum ∧
    rate.bytes * (rs.map fun r => rate.text (size r)).sum ≤ (rs.map size).sum * rate.tokens + rate.bytes * rs.length := by
  induction rs with
  | nil => simp
  | cons r rest ih =>
    have ⟨low, high⟩ := text_bounds rate (size r)
    have ⟨lows, highs⟩ := ih
    simp only [List.map_cons, List.sum_cons, List.length_cons, Nat.add_mul, Nat.mul_add, Nat.mul_one]
    constructor <;> omega

theorem sharing_bytes_costs_a_token_for_each_result_at_most (shared own : Record → Nat) (h : (rs.map shared).sum ≤ (rs.map own).sum) :
    (rs.map fun r => rate.text (shared r)).sum ≤ (rs.map fun r => rate.text (own r)).sum + rs.length := by
  refine Nat.le_of_mul_le_mul_left ?_ rate.positive
  rw [Nat.mul_add]
  exact Nat.le_trans (sum_bounds rate rs shared).2 <|
    Nat.add_le_add_right (Nat.le_trans (Nat.mul_le_mul_right _ h) (sum_bounds rate rs own).1) _

example := sharing_bytes_costs_a_token_for_each_result_at_most { tokens := 1, bytes := 4 } [] (·.id) (·.id) (by decide)

/-! The axioms that each theorem rests on. -/

/-- info: 'longer_text_never_has_fewer_tokens' depends on axioms: [propext] -/
#guard_msgs in #print axioms longer_text_never_has_fewer_tokens
/-- info: 'sharing_bytes_costs_a_token_for_each_result_at_most' depends on axioms: [propext, Quot.sound] -/
#guard_msgs in #print axioms sharing_bytes_costs_a_token_for_each_result_at_most
