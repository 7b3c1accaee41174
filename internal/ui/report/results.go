package report

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/admit/callinput"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// Result is a tool's output that is in the context.
type Result struct {
	Call string `json:"call"`
	Tool string `json:"tool"`
	// Subject is the start of the call's command, pattern or path, on one line.
	Subject string `json:"subject"`
	Tokens  int64  `json:"tokens"`
	Bytes   int64  `json:"bytes"`
	Failed  bool   `json:"failed"`
	Disposition
}

// Tool sums up the results of one tool.
type Tool struct {
	Name    string `json:"tool"`
	Results int    `json:"results"`
	Tokens  int64  `json:"tokens"`
	// Elided is the tokens of those that apply would elide.
	Elided int64 `json:"elided_tokens"`
}

// Reread is a file that is in the context more than once, in whole or in part.
type Reread struct {
	Path   string `json:"path"`
	Reads  int    `json:"reads"`
	Tokens int64  `json:"tokens"`
}

const longestSubject = 160

// listResults fills in the results, and their sums by tool and by file.
func (r *Report) listResults(t *engine.Transcript, sizes []int64, dispositions []Disposition) error {
	r.Results = []Result{}
	files := map[string]Reread{}
	for i := range t.Items {
		item := &t.Items[i]
		if item.Kind != transcript.Result {
			continue
		}
		var call callinput.Description
		if item.Call >= 0 {
			input, err := t.Doc.Bytes(t.Items[item.Call].Span)
			if err != nil {
				return err
			}
			call = callinput.Describe(item.Tool, input)
		}
		r.Results = append(r.Results, Result{
			Call: item.Name(), Tool: cmp.Or(item.Tool, "unknown"), Subject: termtext.Fit(r.local(call.Subject), longestSubject),
			Tokens: sizes[i], Bytes: item.Bytes, Failed: item.Failed, Disposition: dispositions[i],
		})
		if !item.Failed {
			r.countReads(files, call.Reads, sizes[i])
		}
	}
	r.Tools = byTool(r.Results)
	r.Rereads = rereads(files)
	return nil
}

// local takes the session's directory off the paths in text that start with it. Where the directory's name is only
// the middle of a longer path, or nothing follows it, it stays: the rest would name another file.
func (r *Report) local(text string) string {
	dir := strings.TrimRight(r.Dir, `/\`)
	if len(dir) <= len("C:") && !strings.HasPrefix(dir, "/") {
		return text
	}
	var short strings.Builder
	for from := 0; ; {
		n := strings.Index(text[from:], dir)
		if n < 0 {
			return short.String() + text[from:]
		}
		start := from + n
		end := start + len(dir)
		if startsPath(text[:start]) && goesOnInside(text[end:]) {
			short.WriteString(text[from:start])
			from = end + 1
		} else {
			short.WriteString(text[from:end])
			from = end
		}
	}
}

// pathEnds are the characters that lie between a path and its neighbours in a command.
const pathEnds = " \t\n\"'`=<>|;&(),"

// startsPath reports whether a path that follows this text is a whole one.
func startsPath(before string) bool {
	rest := strings.TrimRight(before, `"'`) // a quote can be in the middle of a word
	return rest == "" || strings.IndexByte(" \t\n=<>|;&(,[{", rest[len(rest)-1]) >= 0 && !strings.HasSuffix(rest, `\ `)
}

// goesOnInside reports whether the text after a directory's name is a separator and a name that can stand alone.
// One that starts with another separator, "~" or "-" would mean something else.
func goesOnInside(after string) bool {
	return len(after) > 1 && (after[0] == '/' || after[0] == '\\') && strings.IndexByte(pathEnds+`/\~-`, after[1]) < 0
}

// countReads shares a result's tokens evenly among the files that its call printed.
func (r *Report) countReads(files map[string]Reread, names []string, tokens int64) {
	for _, name := range names {
		name = path.Clean(r.local(name))
		files[name] = Reread{name, files[name].Reads + 1, limits.Add(files[name].Tokens, tokens/int64(len(names)))}
	}
}

func rereads(files map[string]Reread) []Reread {
	list := []Reread{}
	for _, file := range files {
		if file.Reads > 1 {
			list = append(list, file)
		}
	}
	slices.SortFunc(list, func(a, b Reread) int { return cmp.Or(cmp.Compare(b.Tokens, a.Tokens), cmp.Compare(a.Path, b.Path)) })
	return list
}

func byTool(results []Result) []Tool {
	tools := []Tool{}
	position := map[string]int{}
	for _, result := range results {
		if _, known := position[result.Tool]; !known {
			position[result.Tool] = len(tools)
			tools = append(tools, Tool{Name: result.Tool})
		}
		tool := &tools[position[result.Tool]]
		tool.Results++
		tool.Tokens = limits.Add(tool.Tokens, result.Tokens)
		if result.Elided {
			tool.Elided = limits.Add(tool.Elided, result.Tokens)
		}
	}
	slices.SortStableFunc(tools, func(a, b Tool) int { return cmp.Compare(b.Tokens, a.Tokens) })
	return tools
}

// numbered is a result with its place among them all, from 1.
type numbered struct {
	*Result
	Number int
}

// largest returns the results, largest first.
func (r *Report) largest() []numbered {
	list := make([]numbered, len(r.Results))
	for i := range list {
		list[i] = numbered{&r.Results[i], i + 1}
	}
	slices.SortStableFunc(list, func(a, b numbered) int { return cmp.Compare(b.Tokens, a.Tokens) })
	return list
}
