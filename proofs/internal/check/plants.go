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
		fails: "correspondence/cuts/codex", says: "failed verification",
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
		name:   "auto-ignores-its-ranks",
		source: "internal/plan/fit.go", old: `ranks\[b\.Item\]`, new: `ranks[a.Item]`,
		fails: "correspondence", says: "auto picks",
	},
	{
		name:   "editor-matches-by-id-and-hash",
		source: "internal/live/edit.go", old: `Position: h\.path\.request, `, new: ``,
		fails: "correspondence/trees", says: "is sent as",
	},
	{
		name:   "editor-sends-stale-thinking",
		source: "internal/live/thinking.go", old: `from = markers\[0\]\.Item`, new: `from = markers[len(markers)-1].Item`,
		fails: "correspondence/trees/anthropic", says: "thinking",
	},
	{
		name:   "model-matches-by-id-and-hash",
		source: modulePath("Laws.Tree"), old: `: Stable byRequest :=`, new: `: Stable byIdAndHash :=`,
		fails: "lean/Tree", says: "byIdAndHash",
	},
	{
		name:   "model-releases-the-hold-early",
		source: spinDir + "/archive.pml", old: `(?m)^\tkeepForCopy\(n\);`, new: `$0 release();`,
		fails: "protocols/archive/kept", says: "session.Publish",
	},
	{
		name:   "model-publishes-before-the-store",
		source: spinDir + "/archive.pml", old: `keepForCopy\(n\);\s+publishCopy\(n\);`, new: `publishCopy(n); keepForCopy(n);`,
		fails: "protocols/archive/stored_first", says: "session.Publish",
	},
	{
		name:   "model-hook-takes-no-lock",
		source: spinDir + "/archive.pml", old: `hold\(\);(\s+STEP\("erase\.ArchiveUnasked".*\n)`, new: `$1 hold();`,
		fails: "protocols/archive/stays_erased", says: "erase.ArchiveUnasked",
	},
	{
		name:   "model-forget-holds-the-archive",
		source: spinDir + "/archive.pml", old: `STEP\("archive\.Forget",.*;`, new: `$0 if :: skip :: holds++ fi;`,
		fails: "protocols/archive/deadlock", says: "waits for ever",
	},
	{
		name:   "model-setup-takes-no-lock",
		source: spinDir + "/route.pml", old: `!setupLock, setupLock = 1`, new: `true, setupLock = 1`,
		fails: "protocols/route/whole", says: "client.remove",
	},
	{
		name:   "model-stopping-proxy-grants-a-lease",
		source: spinDir + "/route.pml", old: `port != stopping`, new: `true`,
		fails: "protocols/route/route", says: "detached.leave",
	},
	{
		name:   "code-releases-the-hold-early",
		source: "internal/archive", old: `releaseAfter\(in\.Published, `, new: `releaseAfter(nil, `,
		fails: "stops/archive", says: "overtaken_before_session.Publish",
	},
	{
		name:   "code-publishes-before-the-store",
		source: "internal/engine/cut.go", old: `(?s)to\.Archive\(ctx, originals\)(.*)to\.Publish\(ctx\)`, new: `to.Publish(ctx)${1}to.Archive(ctx, originals)`,
		fails: "stops/archive", says: "a published marker has no original",
	},
	{
		name:   "code-hook-takes-no-lock",
		source: "internal/session/erase/unasked.go", old: `defer release\(\)`, new: `release()`,
		fails: "stops/archive", says: "what was erased is in the archive again",
	},
	{
		name:   "code-setup-takes-no-lock",
		source: commandDir, old: `lock\.TryLock\(\)`, new: `lock.TryRLock()`,
		fails: "stops/route", says: "on_claude/overtaken",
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
