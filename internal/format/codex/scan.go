package codex

import (
	"bytes"
	"cmp"

	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/format/jsonl"
	"github.com/gobstopper/gobstopper/internal/format/respitem"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

var knownTypes = jsonl.Set(`session_meta response_item event_msg turn_context compacted world_state token_usage_record
	inter_agent_communication inter_agent_communication_metadata dynamic_tools_updated retained_context
	security_risk_score realtime_item`)

// scanner applies a rollout's records, from its first line to its last.
type scanner struct {
	index   *transcript.Index
	options transcript.Options
	lines   *jsonl.Scanner
	history *history
	encoder *encoder

	record  record
	records int
	at      int64
	// paginated files must number their records.
	paginated bool
	// sendLimit is the most bytes of one output that the client sends, or 0.
	sendLimit int64
	// totalUsage is the last running total of the session's usage, and totalInput its input tokens.
	totalUsage []byte
	totalInput int64
	// fixed is the fixed prompt of the first compacted history that had usage.
	fixed int64
	// carried counts the prompts that compactions without a replacement have passed on to the next history.
	carried int
	// checkLive, until it has been called, gives the error that a scan without the past would.
	checkLive func() error
}

func (s *scanner) scan() error {
	r := &s.record
	for c := s.lines.Scan(); c != nil; c = s.lines.Scan() {
		r.read(c)
		if !s.lines.Whole(&s.index.Findings) {
			continue
		}
		s.records++
		s.at = r.timestamp.Time()
		s.index.Meta.Saw(s.at)
		if s.index.Meta.ID == "" {
			s.readHeader()
		}
		if s.paginated && s.records == 2 && !s.index.Meta.Subagent {
			s.placeTitle()
		}
		s.noteOrdinal()
		s.noteIDs()
		s.apply()
		if err := s.boundHistory(); err != nil {
			return err
		}
	}
	if usages := s.history.usages; len(usages) > 0 {
		s.encoder.liveUsage = usages[len(usages)-1]
	}
	s.encoder.end = s.lines.End()
	s.encoder.bom = s.lines.HasBOM
	if s.lines.HasBOM {
		s.index.Findings.Add(transcript.Fatal, "byte-order-mark", 1, "the file starts with a byte order mark, which Codex refuses; a copy leaves it out")
	}
	if s.index.Meta.ID == "" {
		s.index.Findings.Add(transcript.Fatal, "no-session-meta", 0, "no session_meta record gives the session's id")
	}
	return s.lines.Err()
}

// boundHistory lets go of a history that is far past the limit. Where the past is wanted, that has to be held, since a
// compaction may yet end it. So the file is first scanned without the past, which refuses it in little memory.
func (s *scanner) boundHistory() error {
	switch {
	case len(s.history.items) <= maxHeldItems:
	case !s.options.Past:
		s.replaceHistory(s.history.truncate())
	case s.checkLive != nil:
		check := s.checkLive
		s.checkLive = nil
		return check()
	}
	return nil
}

// readHeader reads the record that describes the session, if this is it.
func (s *scanner) readHeader() {
	r := &s.record
	meta := &s.index.Meta
	if r.flatHeader() {
		meta.ID = r.outer.ID.String()
		s.encoder.flat = true
		s.encoder.ids = append(s.encoder.ids, r.outer.ID.Span())
		s.index.Findings.Add(transcript.Warning, "flat-layout", s.lines.Number, "the session has Codex's first layout, which a copy keeps and current versions of Codex no longer open")
		return
	}
	if !r.kind().Is("session_meta") {
		return
	}
	if s.records > 1 {
		s.index.Findings.Add(transcript.Fatal, "late-session-meta", s.lines.Number, "session_meta is not the first record, and Codex refuses that")
	}
	get := r.payload.Get
	meta.ID = r.inner.ID.String()
	meta.Dir = get("cwd").String()
	meta.Version = get("cli_version").String()
	meta.Provider = get("model_provider").String()
	meta.Subagent = get("source").Get("subagent").Raw != nil || get("parent_thread_id").IsString()
	s.paginated = get("history_mode").Is("paginated")
	if root := r.sessionID; root.IsString() && !root.Is(meta.ID) {
		s.encoder.ids = append(s.encoder.ids, root.Span())
	}
	if base := get("history_base"); s.options.Flattened {
		s.encoder.unlink = r.payload.Without("history_base", "forked_from_ordinal_exclusive")
	} else if id := base.Get("thread_id"); id.IsString() {
		meta.Base = &transcript.Base{ID: id.String(), Bytes: base.Get("end_byte_offset").Int()}
	}
}

// placeTitle notes that a copy's title goes before this record, or in its place if it is an earlier copy's.
func (s *scanner) placeTitle() {
	r := &s.record
	s.encoder.title.Off = r.whole.Off
	if r.inner.Type.Is("user_message") && string(r.ordinal.Raw) == "0" {
		s.encoder.title.Len = s.lines.Next - r.whole.Off
		r.ordinal = jsonspan.Value{}
	}
}

// noteOrdinal notes the record's ordinal, which a copy continues from or renumbers.
func (s *scanner) noteOrdinal() {
	r := &s.record
	e := s.encoder
	switch {
	case r.ordinal.Raw != nil && s.options.Flattened:
		e.ordinals = append(e.ordinals, r.ordinal.Span())
		e.nextOrdinal = int64(len(e.ordinals))
	case r.ordinal.Raw != nil:
		e.nextOrdinal = max(e.nextOrdinal, r.ordinal.Int()+1)
	case s.paginated && s.records == 1:
		s.index.Findings.Add(transcript.Fatal, "no-ordinals", s.lines.Number, "a paginated session has no ordinals, and Codex refuses that")
	}
}

// noteIDs notes the places where the record names the session.
func (s *scanner) noteIDs() {
	r := &s.record
	e := s.encoder
	header := r.kind().Is("session_meta")
	if header && r.inner.ID.Is(s.index.Meta.ID) {
		e.ids = append(e.ids, r.inner.ID.Span())
	}
	for _, id := range [...]jsonspan.Value{r.threadID, r.sessionID} {
		if id.Is(s.index.Meta.ID) || id.IsString() && s.options.Flattened && !header {
			e.ids = append(e.ids, id.Span())
		}
	}
}

func (s *scanner) apply() {
	r := &s.record
	meta := &s.index.Meta
	kind := r.kind().Text()
	switch string(kind) {
	case "response_item":
		s.add(r.inner.Item(r.payload.Span()), &r.inner)
	case "event_msg":
		s.applyEvent()
	case "compacted":
		s.compact()
	case "turn_context":
		meta.Model = cmp.Or(r.model.String(), meta.Model)
		s.sendLimit = r.truncation.Get("limit").Int()
		if r.truncation.Get("mode").Is("tokens") {
			s.sendLimit *= 4
		}
		s.sendLimit += s.sendLimit / 5 // the client allows a fifth more than its policy says
	default:
		switch {
		case s.encoder.flat && len(kind) > 0 && r.payload.Raw == nil:
			s.add(r.outer.Item(r.whole.Span()), &r.outer)
		case !knownTypes[string(kind)] && !r.flatState && !r.flatHeader():
			s.lines.Unknown(&s.index.Findings, kind)
		}
	}
}

func (s *scanner) add(item transcript.Item, fields *respitem.Fields) {
	if fields.Type.Is(emptyItemType) {
		s.history.thinkingWithheld = true
		return
	}
	meta := &s.index.Meta
	item.Line = s.lines.Number
	item.At = s.at
	if item.Kind == transcript.Prompt && wording.IsSummary(content.Head(fields.Content.First)) {
		item.Summary = true
	}
	switch {
	case item.Kind == transcript.Result:
		if limit := cmp.Or(4*s.record.sendLimit, s.sendLimit); limit > 0 {
			item.Sent = min(item.Bytes, limit)
			item.Replaced = int32(min(int64(item.Replaced), limit))
		}
	case item.Kind == transcript.Prompt && !item.Summary && meta.Title == "":
		meta.Title = content.Title(fields.Content.Value)
	case item.Kind == transcript.Context && meta.Dir == "": // the flat layout names it nowhere else
		meta.Dir = wording.CodexWorkingDir(fields.Content.First.Text())
	}
	added := s.history.add(item)
	if !added {
		s.index.Findings.Add(transcript.Warning, "result-without-call", item.Line, "a tool result has no call; the client drops it")
		s.abandon(item)
	}
}

// abandon notes the results among items that the client no longer sends.
func (s *scanner) abandon(items ...transcript.Item) {
	for _, item := range items {
		if s.options.Past && item.Kind == transcript.Result {
			item.Call = -1
			item.Sent = cmp.Or(item.Sent, item.Bytes)
			s.index.Abandoned = append(s.index.Abandoned, item)
		}
	}
}

func (s *scanner) applyEvent() {
	r := &s.record
	meta := &s.index.Meta
	meta.Window = cmp.Or(r.window.Int(), meta.Window)
	switch string(r.inner.Type.Text()) {
	case "token_count":
		s.readTokenCount(r.info)
		meta.ChatGPT = meta.ChatGPT || r.plan.IsString()
	case "thread_settings_applied":
		meta.Model = cmp.Or(r.model.String(), meta.Model)
	case "thread_rolled_back":
		s.abandon(s.history.rollBack(r.turns.Int())...)
	}
	if len(r.display) == 0 {
		return
	}
	call := cmp.Or(r.inner.CallID.String(), r.displayID.String())
	if _, known := s.history.tools[call]; !known && len(s.history.open) == 1 {
		for open := range s.history.open {
			call = open // in code mode, a command has an id of its own and runs inside the open call
		}
	}
	s.encoder.displays[call] = append(s.encoder.displays[call], r.display...)
}

// replaceHistory ends the history, and goes on with another.
func (s *scanner) replaceHistory(next *history) {
	if old := s.history; s.options.Past || s.fixed == 0 && len(old.requests) > 0 {
		s.carried += old.carried
		if s.carried > limits.MaxItems {
			old = old.withCarriedAsOne()
		}
		ended := old.builder().Segment()
		s.fixed = cmp.Or(s.fixed, ended.FixedPrompt())
		if s.options.Past {
			s.index.Earlier = append(s.index.Earlier, ended)
		}
	}
	s.history = next
	clear(s.encoder.displays)
}

// compact replaces the history. Old versions give no replacement, and keep the newest prompts and their summary.
func (s *scanner) compact() {
	r := &s.record
	old := s.history
	s.replaceHistory(newHistory())
	if bytes.HasPrefix(r.replacement.Raw, []byte("[")) {
		c := r.replacement.Cursor()
		for range c.Elements() {
			if limits.PlanFits(0, len(s.history.items)) { // one more is enough to have it refused
				item, fields := respitem.Read(c)
				item.Summary = item.Kind == transcript.Prompt && isSummary(fields.Content.First, r.message)
				s.add(item, fields)
			}
		}
	} else {
		s.history.carryFrom(old)
		s.history.add(transcript.Item{Kind: transcript.Prompt, Summary: true, Line: s.lines.Number, At: s.at, Span: r.message.Span(), Bytes: r.message.TextLen()})
	}
	s.history.awaitingUsage = -1
}

// isSummary tells a compaction's summary from the person's prompts that are kept beside it. message is the compaction's own.
func isSummary(text, message jsonspan.Value) bool {
	return message.TextLen() > 0 && bytes.HasSuffix(text.Text(), message.Text())
}
