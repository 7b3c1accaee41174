package claude

import (
	"cmp"
	"slices"

	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/format/jsonl"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// file is what a scan of the session's lines finds.
type file struct {
	nodes []*node
	// uuidSpans say where each node's uuid is written.
	uuidSpans []span
	// compactions are found by the position of their node.
	compactions map[int]*boundary
	toolUses    []toolUse
	uuids       *symbolTable
	// labels holds the names of tools and models.
	labels stringTable

	// These are used only during the scan, and are freed after it.
	answerIDs  *symbolTable
	answers    []*answer
	callIDs    *symbolTable
	nodeSlab   slab[node]
	itemSlab   slab[packedItem]
	answerSlab slab[answer]
	usageSlab  slab[usage]
	// uncompacted counts the items since the last compaction.
	uncompacted int

	meta     transcript.Meta
	findings transcript.Findings
	window   windowSeen
	// recaps are the times of the summaries that the client writes while the user is away.
	recaps []int64
	// pinned is the leaf that the last last-prompt record names.
	pinned symbol
	// pinnedExactly is set if the client resumes from that very record, and not from a leaf below it.
	pinnedExactly bool

	// ids say where the session's id is written.
	ids []span
	// links are the records that tie the session to a remote one.
	links []transcript.Span
	// logged holds, by call id, the results that the client's log of its requests repeats.
	logged     map[string][]transcript.Span
	entrypoint string
	end        jsonl.End

	// These can name the session. The client shows the first that is set.
	agentName, customTitle, autoTitle, firstPrompt, firstCommand string
}

var knownTypes = jsonl.Set(`user assistant attachment system progress summary ai-title custom-title tag
	agent-name agent-color agent-setting last-prompt queue-operation mode permission-mode atis-latch tools-used
	cost-state pr-link bridge-session worktree-state relocated file-history-snapshot file-history-delta
	attribution-snapshot api-request api-request-shape api-request-blob`)

func scan(doc transcript.Doc) (*file, error) {
	f := &file{
		compactions: map[int]*boundary{},
		toolUses:    []toolUse{{result: none}},
		uuids:       newSymbolTable(),
		labels:      newStringTable(),
		answerIDs:   newSymbolTable(),
		answers:     []*answer{nil},
		callIDs:     newSymbolTable(),
		logged:      map[string][]transcript.Span{},
	}
	lines := jsonl.NewScanner(doc)
	var r record
	isChecked := false
	for c := lines.Scan(); c != nil; c = lines.Scan() {
		r.read(c)
		if !lines.Whole(&f.findings) {
			continue
		}
		if !knownTypes[string(r.kind.Text())] {
			lines.Unknown(&f.findings, r.kind.Text())
		}
		if r.kind.Is("bridge-session") {
			f.links = append(f.links, transcript.Span{Off: r.whole.Off, Len: lines.Next - r.whole.Off})
			continue
		}
		f.describe(&r)
		if r.uuid.IsString() && r.parent.Raw != nil {
			f.addNode(&r, lines.Number)
		}
		if f.uncompacted > maxUncheckedItems && !isChecked {
			isChecked = true
			if isOversized(doc) {
				return nil, transcript.ErrTooManyItems
			}
		}
	}
	f.end = lines.End()
	f.answerIDs = nil
	f.answers = nil
	f.callIDs = nil
	f.meta.Window = int64(f.window)
	slices.Sort(f.recaps)
	f.meta.Title = cmp.Or(f.agentName, f.customTitle, f.autoTitle, f.firstPrompt, f.firstCommand)
	return f, lines.Err()
}

// describe takes what a record says about the session as a whole.
func (f *file) describe(r *record) {
	for _, id := range [...]jsonspan.Value{r.sessionID, r.otherSessionID} {
		if id.IsString() {
			f.ids = append(f.ids, packSpan(id.Span()))
		}
	}
	update(&f.meta.ID, r.sessionID)
	update(&f.meta.Version, r.version)
	update(&f.entrypoint, r.entrypoint)
	if f.meta.Dir == "" { // later records follow the agent's shell; the client looks under the first
		f.meta.Dir = r.dir.String()
	}
	switch string(r.kind.Text()) {
	case "agent-name":
		update(&f.agentName, r.title)
	case "custom-title":
		update(&f.customTitle, r.title)
	case "ai-title":
		update(&f.autoTitle, r.title)
	case "last-prompt":
		if r.leaf.IsString() {
			leaf := f.uuids.intern(r.leaf.Text())
			f.pinnedExactly = r.explicit || f.pinnedExactly && leaf == f.pinned
			f.pinned = leaf
		}
	case "api-request-blob":
		for _, item := range r.items {
			if item.Kind == transcript.Result && item.Span.Len > 0 {
				f.logged[item.ID] = append(f.logged[item.ID], item.Span)
			}
		}
	case "user":
		f.noteTitle(r)
	}
}

// noteTitle keeps the first prompt that the person typed, and the first command in case there is none.
func (f *file) noteTitle(r *record) {
	if f.firstPrompt != "" || r.meta || r.summary || r.text.Raw == nil {
		return
	}
	title := content.Title(r.content)
	if wording.IsLocalCommand(content.Head(r.text)) {
		f.firstCommand = cmp.Or(f.firstCommand, title)
	} else {
		f.firstPrompt = title
	}
}

// update sets *s to a string value, without allocating when it is the same again.
func update(s *string, v jsonspan.Value) {
	if v.IsString() && !v.Is(*s) {
		*s = v.String()
	}
}
