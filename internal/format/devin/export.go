package devin

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

const exportHeader = `{
  "schema_version": "ATIF-v1.7",
  "session_id": %s,
  "agent": {"name": "devin", "version": "unknown", "model_name": %s, "extra": {"cwd": %s}},
  "extra": {"title": %s},
  "steps": [`

// Export writes the live chain of a rows file as ATIF, a step to a line, and returns what was irregular.
// The same rows always give the same bytes, and text is copied as the store wrote it.
func Export(w io.Writer, rows transcript.Doc) (transcript.Findings, error) {
	e := &exporter{out: bufio.NewWriterSize(w, 64<<10), usedIDs: map[string]bool{}}
	t, err := readTree(rows, &e.findings)
	if err != nil {
		return nil, err
	}
	text := func(column string) []byte { return jsonspan.Quote(t.session.Get(column).String()) }
	fmt.Fprintf(e.out, exportHeader, text("id"), text("model"), text("working_directory"), text("title"))
	for _, span := range t.takeLiveChain(&e.findings) {
		line, err := rows.Bytes(span)
		if err != nil {
			return nil, err
		}
		if err := e.add(readRow(jsonspan.New(line, 0))); err != nil {
			return nil, err
		}
	}
	if err := e.flush(); err != nil {
		return nil, err
	}
	fmt.Fprint(e.out, "\n  ]\n}\n")
	return e.findings, e.out.Flush()
}

// exporter turns messages into steps. ATIF keeps a result in the step of its call,
// so an answer is held back, with all that follows it, while its results may still come.
type exporter struct {
	out      *bufio.Writer
	findings transcript.Findings
	pending  []*step
	written  int
	usedIDs  map[string]bool
}

func (e *exporter) add(r row) error {
	m := readMessage(r)
	role := m.role.String()
	switch role {
	case "assistant":
		err := e.flush()
		e.pending = append(e.pending, m.answer())
		return err
	case "tool":
		e.result(m)
	case "user", "system":
		e.pending = append(e.pending, m.step(role))
	default:
		e.warn("unknown-message", r, "is not a message of a known role; it is left out of a copy")
	}
	if len(e.pending) > 0 && len(e.pending[0].Calls) == 0 {
		return e.flush()
	}
	return nil
}

func (e *exporter) warn(code string, r row, message string) {
	e.findings.Add(transcript.Warning, code, 0, fmt.Sprintf("node %.20q %s", nodeKey(r.id), message))
}

// result puts a result with its call. One that answers no call of the last answer is a step of the system.
func (e *exporter) result(m *message) {
	id := m.callID.String()
	var answered *call
	if len(e.pending) > 0 {
		answered = e.pending[0].callOf(id)
	}
	if answered == nil {
		e.warn("result-without-call", m.row, "is a tool result that does not follow its call; it is never elided")
		e.pending = append(e.pending, m.step("system"))
		return
	}
	if e.usedIDs[answered.ID] && !answered.answered {
		answered.ID = id // the call's own id is not unique, and the longer one may be
	}
	e.usedIDs[answered.ID] = true
	answered.answered = true
	e.pending[0].Observation.Results = append(e.pending[0].Observation.Results, result{answered.ID, m.text()})
}

// callOf finds the call with this id, or else one whose id ends in "#" and starts this one.
func (s *step) callOf(id string) *call {
	var open, answered *call
	for i := range s.Calls {
		c := &s.Calls[i]
		switch {
		case c.ID == id:
			return c
		case !strings.HasSuffix(c.ID, "#") || !strings.HasPrefix(id, c.ID):
		case c.answered:
			answered = c
		default:
			open = cmp.Or(open, c)
		}
	}
	return cmp.Or(open, answered)
}

var verbatim = json.JoinOptions(jsontext.PreserveRawStrings(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func (e *exporter) flush() error {
	for _, s := range e.pending {
		if e.written > 0 {
			fmt.Fprint(e.out, ",")
		}
		e.written++
		s.ID = e.written
		fmt.Fprint(e.out, "\n    ")
		if err := json.MarshalWrite(e.out, s, verbatim); err != nil {
			return err
		}
	}
	e.pending = nil
	return nil
}
