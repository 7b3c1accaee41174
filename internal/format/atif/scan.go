package atif

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// scanner applies a trajectory's steps, from its first to its last.
type scanner struct {
	// fixed is the fixed prompt of the first compacted history that had usage.
	fixed int64

	index   *transcript.Index
	options transcript.Options
	in      *stream
	encoder *encoder
	history transcript.Builder
	cursor  jsonspan.Cursor
	// checkLive, until it has been called, gives the error that a scan without the past would.
	checkLive func() error

	// title and model are what the trajectory says of itself, before its steps or after them.
	title, model string
	versioned    bool
}

func (s *scanner) scan() {
	meta := &s.index.Meta
	e := s.encoder
	for key := range s.in.members() {
		switch key {
		case "schema_version":
			s.readVersion(s.in.value())
		case "session_id":
			id := s.in.value()
			meta.ID = id.String()
			e.ids = append(e.ids, id.Span())
			e.hasSessionID = true
		case "trajectory_id":
			e.ids = append(e.ids, s.in.value().Span())
		case "agent":
			agent := s.in.value()
			meta.Version = agent.Get("version").String()
			s.model = agent.Get("model_name").String()
			meta.Dir = agent.Get("extra").Get("cwd").String()
		case "extra":
			if title := s.in.value().Get("title"); title.IsString() {
				s.title = title.String()
				e.title = title.Span()
			}
		case "final_metrics":
			e.totalSteps = newCount(s.in.value().Get("total_steps"))
		case "steps":
			s.readSteps()
		}
	}
	meta.Title = cmp.Or(s.title, meta.Title)
	meta.Model = cmp.Or(meta.Model, s.model)
	if !s.versioned {
		s.index.Findings.Add(transcript.Fatal, "no-schema-version", 0, "no schema_version names a version of ATIF")
	}
}

func (s *scanner) readVersion(v jsonspan.Value) {
	s.versioned = strings.HasPrefix(v.String(), "ATIF")
	if s.versioned && !strings.HasPrefix(v.String(), "ATIF-v1.") {
		s.index.Findings.Add(transcript.Warning, "unknown-version", 0, fmt.Sprintf("the version %.20q is unknown; it was read as version 1", v.String()))
	}
}

// readSteps reads the list of steps. If the key is repeated, the last list is the one that counts.
func (s *scanner) readSteps() {
	e := s.encoder
	s.history = transcript.Builder{}
	s.index.Earlier = nil
	e.steps = 0
	e.lastStepID = 0
	e.stepsEnd = 0
	e.input = count{}
	if s.in.peek() != '[' {
		return
	}
	s.in.skipToken()
	e.stepsEnd = s.in.offset()
	for s.in.peek() != ']' {
		value := s.in.value()
		if s.in.err != nil {
			return
		}
		e.steps++
		s.cursor.Reset(value.Raw, value.Off)
		s.apply(readStep(&s.cursor))
		e.stepsEnd = s.in.offset()
		// A compaction may yet end a history that is past the limit. Before it is held for that, the file is tried without the past.
		if check := s.checkLive; check != nil && s.isPastLimit() {
			s.checkLive = nil
			s.in.err = check()
		}
		if s.in.err != nil {
			return
		}
	}
	s.in.skipToken()
	e.listEnd = s.in.offset()
}

func (s *scanner) isPastLimit() bool { return !limits.PlanFits(0, s.history.Len()) }

func (s *scanner) warn(code, message string) {
	s.index.Findings.Add(transcript.Warning, code, 0, fmt.Sprintf("step %d %s", s.encoder.steps, message))
}

func (s *scanner) apply(st *step) {
	meta := &s.index.Meta
	e := s.encoder
	id := st.id.Int()
	expected := limits.Add(e.lastStepID, 1)
	if id != expected {
		s.warn("step-id", "is not numbered one more than the step before it")
	}
	e.lastStepID = cmp.Or(id, expected)
	meta.Saw(st.timestamp.Time())
	if st.compacts() {
		old := s.history.Segment()
		s.fixed = cmp.Or(s.fixed, old.FixedPrompt())
		if s.options.Past {
			s.index.Earlier = append(s.index.Earlier, old)
		}
		s.history = transcript.Builder{}
		e.input = count{}
	}
	if s.isPastLimit() && !s.options.Past { // it will be refused, or ended by a compaction
		return
	}
	switch string(st.source.Text()) {
	case "agent":
		s.answer(st)
		return
	case "user":
		prompt := st.message.Item(transcript.Prompt)
		prompt.Summary = wording.IsSummary(content.Head(st.message.First))
		s.add(st, prompt, false)
		if meta.Title == "" {
			meta.Title = content.Title(st.message.Value)
		}
	case "system":
		s.add(st, st.message.Item(transcript.Context), false)
	default:
		s.warn("unknown-step", "is not from the system, the user or the agent; passed through")
		return
	}
	// What a user's or a system step observes, such as a summary, is not a tool's output.
	for _, result := range st.results {
		s.add(st, transcript.Item{Kind: transcript.Context, Span: result.Span, Bytes: result.Bytes, ImageTokens: result.ImageTokens}, false)
	}
}

func (s *scanner) add(st *step, item transcript.Item, continues bool) {
	item.At = st.timestamp.Time()
	s.history.Add(item, continues)
}

func (s *scanner) answer(st *step) {
	meta := &s.index.Meta
	start := s.history.Len()
	meta.Model = cmp.Or(st.model.String(), meta.Model)
	// The metrics of a step that made several calls to the model are their sum, and not a prompt's size.
	if input := newCount(st.metrics.Get("prompt_tokens")); input.value > 0 && st.modelCalls.Int() <= 1 {
		cached := newCount(st.metrics.Get("cached_tokens"))
		s.encoder.input = input
		s.encoder.cached = cached
		s.history.Request(transcript.Request{
			Items:     start,
			At:        st.timestamp.Time(),
			Model:     cmp.Or(meta.Model, s.model),
			Input:     input.value,
			Cached:    min(cached.value, input.value),
			Output:    st.metrics.Get("completion_tokens").Int(),
			Rewritten: cached.value == 0,
		})
	}
	if size := st.reasoning.TextLen(); size > 0 {
		s.add(st, transcript.Item{Kind: transcript.Thinking, Span: st.reasoning.Span(), Bytes: size}, false)
	}
	if st.message.Bytes > 0 || st.message.ImageTokens > 0 || len(st.calls) == 0 {
		s.add(st, st.message.Item(transcript.Text), s.history.Len() > start)
	}
	unmatched := st.linkResults(s.encoder.steps)
	if unmatched > 0 {
		s.warn("result-without-call", "has a result whose source_call_id is none of that step's calls")
	}
	for _, item := range append(st.calls, st.results...) {
		s.add(st, item, s.history.Len() > start)
	}
}
