package standin

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// API is the last element of an API's path.
type API string

// The APIs that the provider speaks.
const (
	Messages    API = "messages"
	CountTokens API = "count_tokens"
	Responses   API = "responses"
	Chat        API = "completions"
)

// Request is a request as the provider received it.
type Request struct {
	Method, Path, Query string
	Header              http.Header
	// Body has been decompressed.
	Body []byte
	// API is "" for any other path or method; the fields below are then empty.
	API    API
	Model  string
	Stream bool
	// Tools is how many tools the request offers.
	Tools   int
	History History
	// Refusal is why the request got a 400, or "".
	Refusal string

	// preamble is what thinking is bound to beside the history.
	preamble string
	turn     bool
}

// AsksForTitle recognises the request with which a client names a new session.
func (r Request) AsksForTitle() bool {
	return len(r.History.Only(ToolCall)) == 0 && (r.Tools == 0 || bytes.Contains(r.Body, []byte(`"type":"json_schema"`)))
}

// Kind is what a Block is.
type Kind string

// The kinds of Block.
const (
	Text       Kind = "text"
	Thinking   Kind = "thinking"
	ToolCall   Kind = "call"
	ToolResult Kind = "result"
	Other      Kind = "other"
)

// Block is a content block, an input item, or a part of a chat message.
type Block struct {
	Role string
	Kind Kind
	// ID is the call's id, for a call or a result.
	ID string
	// Text is the text parts, joined with nothing between, or a call's input.
	Text string
	// JSON is the block with sorted keys and no cache marks.
	JSON string

	signature string
}

// History is a conversation as it was sent. Two can be compared with slices.Equal.
type History []Block

// Only returns the blocks of the given kinds.
func (h History) Only(kinds ...Kind) History {
	return slices.DeleteFunc(slices.Clone(h), func(b Block) bool { return !slices.Contains(kinds, b.Kind) })
}

// Extends reports whether h begins with all of earlier, as a prompt cache needs.
func (h History) Extends(earlier History) bool {
	return len(h) >= len(earlier) && slices.Equal(h[:len(earlier)], earlier)
}

// readers fill in a request from its body, and return why it is to be refused.
var readers = map[API]func(*Request) error{
	Messages:    readMessages,
	CountTokens: readMessages,
	Responses:   readResponses,
	Chat:        readChat,
}

func readRequest(in *http.Request) Request {
	r := Request{Method: in.Method, Path: in.URL.Path, Query: in.URL.RawQuery, Header: in.Header}
	var err error
	r.Body, err = readBody(in)
	if api := API(path.Base(r.Path)); readers[api] != nil && in.Method == http.MethodPost {
		r.API = api
		if err == nil {
			err = readers[api](&r)
		}
		if err != nil {
			r.Refusal = err.Error()
		}
	}
	return r
}

func readBody(in *http.Request) ([]byte, error) {
	encoding := in.Header.Get("Content-Encoding")
	switch encoding {
	case "", "identity":
		return io.ReadAll(in.Body)
	case "gzip":
		body, err := gzip.NewReader(in.Body)
		if err != nil {
			return nil, err
		}
		return io.ReadAll(body)
	case "zstd":
		body, err := zstd.NewReader(in.Body)
		if err != nil {
			return nil, err
		}
		defer body.Close()
		return io.ReadAll(body)
	default:
		return nil, fmt.Errorf("unsupported content encoding %q", encoding)
	}
}

// envelope is what the bodies of all the APIs have.
type envelope struct {
	Model  string            `json:"model"`
	Stream bool              `json:"stream"`
	Tools  []json.RawMessage `json:"tools"`
}

func (e envelope) fill(r *Request) {
	r.Model = e.Model
	r.Stream = e.Stream
	r.Tools = len(e.Tools)
}

// parts is a list of content blocks, for which a string stands as one text block.
type parts []json.RawMessage

func (p *parts) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*p = parts{[]byte(`{"type":"text","text":` + string(data) + `}`)}
		return nil
	}
	return json.Unmarshal(data, (*[]json.RawMessage)(p))
}

// joinedText is the text of a string or of a list of parts. Any other value has none.
type joinedText string

func (j *joinedText) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		_ = json.Unmarshal(data, (*string)(j))
		return nil
	}
	var list []struct{ Text string }
	err := json.Unmarshal(data, &list)
	var text strings.Builder
	for _, part := range list {
		text.WriteString(part.Text)
	}
	*j = joinedText(text.String())
	return err
}

// canonical writes JSON so that key order, layout and cache marks make no difference, and counts the marks.
func canonical(values ...json.RawMessage) (text string, marks int) {
	var unmark func(any)
	unmark = func(value any) {
		switch value := value.(type) {
		case []any:
			for _, element := range value {
				unmark(element)
			}
		case map[string]any:
			if value["cache_control"] != nil {
				marks++
			}
			delete(value, "cache_control")
			unmark(value["content"])
		}
	}
	var out strings.Builder
	for _, raw := range values {
		var value any
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.UseNumber()
		_ = decoder.Decode(&value) // it is a part of a body that was decoded
		unmark(value)
		data, _ := json.Marshal(value)
		out.Write(data)
	}
	return out.String(), marks
}

// checkPairs is the rule of every API: each call has one result after it, and each result a call.
func checkPairs(history History) error {
	var open []string
	for _, block := range history {
		at := slices.Index(open, block.ID)
		switch {
		case block.Kind == ToolCall:
			open = append(open, block.ID)
		case block.Kind == ToolResult && at < 0:
			return fmt.Errorf("no open tool call found for the result %s", block.ID)
		case block.Kind == ToolResult:
			open = slices.Delete(open, at, at+1)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("no result found for the tool call %s", open[0])
	}
	return nil
}

// checkResultsFollow is the stricter rule of Messages and Chat Completions: once the assistant
// has stopped, the results of its calls come before anything else.
func checkResultsFollow(history History) error {
	open := 0
	answering := false
	for _, block := range history {
		switch {
		case block.Kind == ToolResult:
			open--
			answering = open > 0
		case answering || open > 0 && block.Role != "assistant":
			return fmt.Errorf("tool calls must be followed at once by their results, not by %s of the %s", block.Kind, block.Role)
		case block.Kind == ToolCall:
			open++
		}
	}
	return nil
}
