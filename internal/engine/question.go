package engine

import (
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/client/wording"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/engine/judge"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// question is what a judge is told about these picks. No result is read, and neither is a call or thinking.
func (t *Transcript) question(picks []plan.Pick) (judge.Question, error) {
	// An entry is charged as it is sent, so that the bound holds for many short messages and for escaped text too.
	const entryBytes, longestTool, preamble = 64, 128, 512
	task, err := t.task()
	q := judge.Question{Task: clip(task, judge.MaxTaskBytes), Recent: []judge.Message{}}
	room := judge.MaxContextBytes - preamble - len(jsonspan.Quote(q.Task))
	for _, pick := range picks {
		item := &t.Items[pick.Item]
		c := judge.Candidate{Index: item.Message, Tool: clip(item.Tool, longestTool), Bytes: item.Bytes}
		q.Candidates = append(q.Candidates, c)
		room -= entryBytes + len(jsonspan.Quote(c.Tool))
	}
	for end := len(t.Items); end > 0 && err == nil; {
		var m judge.Message
		m, end, err = t.lastMessage(end)
		if m.Text == "" {
			continue
		}
		m.Text = clip(m.Text, judge.MaxMessageBytes)
		room -= entryBytes + len(jsonspan.Quote(m.Text))
		if room < 0 {
			break
		}
		q.Recent = append(q.Recent, m)
	}
	slices.Reverse(q.Recent)
	return q, err
}

// task is the task that the document states, or else the last thing that the person wrote.
func (t *Transcript) task() (string, error) {
	for end := len(t.Items); end > 0 && t.Meta.Task == ""; {
		m, start, err := t.lastMessage(end)
		if err != nil || m.Role == "user" && m.Text != "" {
			return m.Text, err
		}
		end = start
	}
	return t.Meta.Task, nil
}

// lastMessage returns the words of the message whose last item is before end, and the position of its first.
func (t *Transcript) lastMessage(end int) (m judge.Message, start int, err error) {
	m = judge.Message{Index: t.Items[end-1].Message, Role: "assistant"}
	var parts []string
	for start = end; start > 0 && t.Items[start-1].Message == m.Index; start-- {
		kind := t.Items[start-1].Kind
		if kind != transcript.Prompt && kind != transcript.Text {
			continue
		}
		if kind == transcript.Prompt {
			m.Role = "user"
		}
		words, err := t.words(start - 1)
		if err != nil {
			return m, 0, err
		}
		if words != "" {
			parts = append(parts, words)
		}
	}
	slices.Reverse(parts)
	return judge.Message{Index: m.Index, Role: m.Role, Text: strings.Join(parts, "\n")}, start, nil
}

// words is the text of an item, less any output that it relays. A block that a provider's own tool wrote has none.
func (t *Transcript) words(i int) (string, error) {
	text, err := t.text(i)
	return string(wording.WithoutRelayed(text)), err
}

func (t *Transcript) text(i int) ([]byte, error) {
	if t.texts != nil {
		return []byte(t.texts(i)), nil
	}
	raw, err := t.Doc.Bytes(t.Items[i].Span)
	return content.Words(raw), err
}

// clip is the start of text, at most this many bytes of whole characters.
func clip(text string, most int) string {
	return strings.ToValidUTF8(text[:min(len(text), most)], "")
}
