package claude

import (
	"fmt"

	"github.com/google/uuid"

	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/format/jsonl"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// encoder keeps only what writing a copy needs from the scan, so that the tree can be freed.
type encoder struct {
	index  *transcript.Index
	ids    []span
	links  []transcript.Span
	logged map[string][]transcript.Span
	// displays holds, by line, the client's own rendering of a record's one result.
	displays map[int]span
	// usages are those of the last answer, from which the client takes the size of the context.
	usages           []usage
	leaf, entrypoint string
	end              jsonl.End
	// named is set if the session has an agent name, which the client would show in the place of the title.
	named bool
}

func newEncoder(doc transcript.Doc, f *file, index *transcript.Index, live *history) (*encoder, error) {
	e := &encoder{
		index:      index,
		ids:        f.ids,
		links:      f.links,
		logged:     f.logged,
		displays:   map[int]span{},
		entrypoint: f.entrypoint,
		end:        f.end,
		named:      f.agentName != "",
	}
	if live.leaf != none {
		raw, err := doc.Bytes(f.uuidSpans[live.leaf].unpack())
		if err != nil {
			return nil, err
		}
		e.leaf = jsonspan.Value{Raw: raw}.String()
	}
	for _, n := range live.nodes {
		for k := range n.packed {
			if display := n.packed[k].display; display.len > 0 {
				e.displays[int(n.line)] = display
			}
		}
		if n.usage > 0 && n.answer == live.lastAnswer && len(index.Requests) > 0 {
			e.usages = append(e.usages, n.answer.usages[n.usage-1])
		}
	}
	return e, nil
}

// Encode implements [transcript.Encoder]. The client can be told to withhold all thinking or none, so any means all.
func (e *encoder) Encode(change transcript.Change) ([]transcript.Patch, error) {
	if change.Copy == nil {
		return nil, transcript.ErrNeedsCopy
	}
	patches := make([]transcript.Patch, 0, 2*len(change.Replace)+len(e.ids)+len(e.links)+len(e.usages)+1)
	patches = append(patches, content.Patches(e.index.Items, change.Replace)...)
	for n, r := range change.Replace {
		item := &e.index.Items[r.Item]
		patches = content.AppendDisplayPatch(patches, e.displays[item.Line].unpack(), item)
		if item.Occurrence > 0 { // nothing says which of the logged results is this one
			continue
		}
		for _, span := range e.logged[item.ID] {
			patches = append(patches, transcript.Patch{Span: span, Data: patches[n].Data})
		}
	}
	id := jsonspan.Quote(change.Copy.ID)
	for _, span := range e.ids {
		patches = append(patches, transcript.Patch{Span: span.unpack(), Data: id})
	}
	for _, span := range e.links {
		patches = append(patches, transcript.Patch{Span: span})
	}
	for _, u := range e.usages {
		if change.Copy.Tokens > 0 {
			const layout = `{"input_tokens":%d,"cache_creation_input_tokens":0,"cache_read_input_tokens":0,"output_tokens":%d}`
			patches = append(patches, transcript.Patch{Span: u.span.unpack(), Data: fmt.Appendf(nil, layout, change.Copy.Tokens, u.output)})
		}
	}
	appended, err := e.end.Append(e.newRecords(change)...)
	return append(patches, appended), err
}

type chainedRecord struct {
	Parent     *string     `json:"parentUuid"`
	Sidechain  bool        `json:"isSidechain"`
	Type       string      `json:"type"`
	Message    *message    `json:"message,omitempty"`
	Attachment *attachment `json:"attachment,omitempty"`
	UUID       string      `json:"uuid"`
	Timestamp  string      `json:"timestamp"`
	UserType   string      `json:"userType"`
	Entrypoint string      `json:"entrypoint,omitempty"`
	Dir        string      `json:"cwd"`
	SessionID  string      `json:"sessionId"`
	Version    string      `json:"version"`
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type attachment struct {
	Type  string `json:"type"`
	Scope string `json:"scope"`
}

type noteRecord struct {
	Type      string `json:"type"`
	Leaf      string `json:"leafUuid,omitempty"`
	Title     string `json:"customTitle,omitempty"`
	Name      string `json:"agentName,omitempty"`
	SessionID string `json:"sessionId"`
}

// newRecords returns what a copy has at its end: records chained to the leaf, a pointer to the new leaf, and the title.
func (e *encoder) newRecords(change transcript.Change) []any {
	var records []any
	meta := &e.index.Meta
	target := change.Copy
	leaf := e.leaf
	chain := func(r chainedRecord) {
		if parent := leaf; parent != "" {
			r.Parent = &parent
		}
		leaf = uuid.NewSHA1(uuid.NameSpaceURL, []byte(target.ID+"/"+leaf)).String()
		r.UUID = leaf
		r.SessionID = target.ID
		r.Timestamp = target.Now.UTC().Format(jsonl.TimeLayout)
		r.Sidechain = meta.Subagent
		r.UserType = "external"
		r.Entrypoint = e.entrypoint
		r.Dir = meta.Dir
		r.Version = meta.Version
		records = append(records, r)
	}
	if len(change.Withhold) > 0 {
		chain(chainedRecord{Type: "attachment", Attachment: &attachment{"thinking_stripped", "all"}})
	}
	if change.Summary != "" {
		chain(chainedRecord{Type: "user", Message: &message{"user", change.Summary}})
	}
	if leaf != e.leaf {
		records = append(records, noteRecord{Type: "last-prompt", Leaf: leaf, SessionID: target.ID})
	}
	if e.named {
		records = append(records, noteRecord{Type: "agent-name", Name: target.Title, SessionID: target.ID})
	}
	return append(records, noteRecord{Type: "custom-title", Title: target.Title, SessionID: target.ID})
}
