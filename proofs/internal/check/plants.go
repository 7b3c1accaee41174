package check

// plant is a bug to put in a scratch copy.
type plant struct {
	name string
	// In source, the one match of the regular expression old becomes the template new.
	source, old, new string
	// fails is the check that must fail, with a message that includes says.
	fails, says string
}

var plants = []plant{
	{
		name:   "edit-bound",
		source: limitsDir, old: `edits <= MaxEdits`, new: `edits < MaxEdits`,
		fails: "go/PlanBound", says: "edits = 64",
	},
	{
		name:   "wrapping-sum",
		source: limitsDir, old: `a \+ min\(b, maxCount-a\)`, new: `min(a+b, maxCount)`,
		fails: "go/SumsSaturate", says: "the assertion is false",
	},
	{
		name:   "wrapping-summary-bytes",
		source: limitsDir, old: `more <= MaxSummaryBytes-used`, new: `used+more <= MaxSummaryBytes`,
		fails: "go/SummaryBound", says: "the assertion is false",
	},
	{
		name:   "function-without-a-law",
		source: limitsDir, old: `(?m)^// PlanFits `, new: "func Half(n int) int { return n / 2 }\n\n$0",
		fails: "go/coverage", says: "limits.Half",
	},
	{
		name:   "wrong-masked-value",
		source: modulePath("Model.Transcript"), old: `=> \.marker size`, new: `=> .marker (size + 1)`,
		fails: "correspondence", says: "original retained",
	},
	{
		name:   "codex-replaces-nothing",
		source: "internal/format/codex", old: `\) Encode\((\w+) transcript\.Change\).*\{\n`, new: "$0$1.Replace = nil\n",
		fails: "correspondence/codex", says: "failed verification",
	},
	{
		name:   "planner-passes-the-floor",
		source: "internal/plan/choice.go", old: `&& left > ([\w.]+);`, new: `&& left >= $1;`,
		fails: "correspondence", says: "the planner picks",
	},
	{
		name:   "gate-admits-recent-results",
		source: "internal/admit", old: `i > lastStale`, new: `i > lastStale+len(g.index.Items)`,
		fails: "correspondence", says: `the model's is "recent-result"`,
	},
	{
		name:   "model-forgets-earlier-cuts",
		source: modulePath("Model.Conversation"), old: `earlier\.elided \+\+ new\.elided`, new: `new.elided`,
		fails: "lean/Stability", says: "Stability.lean",
	},
	{
		name:   "sorry",
		source: modulePath("Laws.Recovery"), old: `\(recovery doc patches 0 \[\] h\)\.2\.2`, new: `(fun _ => sorry) h`,
		fails: "lean/Recovery", says: "sorry",
	},
	{
		name:   "axiom-of-choice",
		source: modulePath("Laws.Recovery"), old: `\(recovery doc patches 0 \[\] h\)\.2\.2`, new: `Classical.choice ⟨$0⟩`,
		fails: "lean/Recovery", says: "Classical.choice",
	},
	{
		name:   "theorem-that-skips-the-kernel",
		source: modulePath("Laws.Recovery"), old: `\z`,
		new:   "set_option debug.skipKernelTC true in\nprivate theorem unchecked : 1 = 2 := by decide +kernel\n",
		fails: "lean/replay", says: "unchecked",
	},
}
