// Package outline summarises, in one line and with no model, a tool output that is about to be cut from a prompt.
//
// An agent that sees only a marker in the output's place can't tell whether the output is worth
// fetching again. So the marker is followed by how the call ended, by the output's first error line or
// its title, and by the paths and identifiers in it that the rest of the prompt does not show. It repeats no secret.
package outline

import (
	"bytes"
	"cmp"
	"iter"
	"slices"

	"github.com/gobstopper/gobstopper/internal/admit/callinput"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/engine/secret"
)

const (
	separator  = ";"
	pathsLabel = " paths:"
	namesLabel = " names:"

	// A quoted line has between these many bytes. With less room it is left out.
	shortestQuote, longestReport, longestTitle = 48, 200, 100
)

// Result is a tool's result that is to be outlined.
type Result struct {
	// Text is as the client sent it.
	Text []byte
	Tool string
	// Failed is set if the client flagged it as an error.
	Failed bool
	Call   callinput.Activity
}

// Prompt is the set of names that a prompt shows. The zero value shows none.
type Prompt struct {
	shown set
	// parent is the prompt that this one adds to, or nil.
	parent *Prompt
	// positions gives each word's position in the list that missing is building. It is reused from one output to the next.
	positions map[uint64]int
}

type name struct {
	text  []byte
	count int
}

// Draft returns a prompt that shows what this one does, and that can be added to without changing this one.
func (p *Prompt) Draft() *Prompt { return &Prompt{parent: p} }

func (p *Prompt) shows(h uint64) bool { return p != nil && (p.shown.has(h) || p.parent.shows(h)) }

// Show adds text that stays in the prompt.
func (p *Prompt) Show(text []byte) {
	for word := range Identifiers(text) {
		p.shown.add(hash(word))
	}
	for path := range Paths(text) {
		p.shown.add(hash(tail(path)))
	}
}

// Reading is what an outline needs of a result, apart from the prompt. Most of an outline's work is done in making it.
type Reading struct {
	result  Result
	text    []byte
	secrets [][]byte
	verdict verdict
	keyLine quotation
}

// Read reads a result, whose text must not change while the reading is in use.
func Read(r Result) Reading {
	run := content.ReadRun(r.Text)
	text, secrets := secret.Hide(withLineFeeds(uncoloured(run.Text)), r.Call.ShowsCode)
	v := verdictOf(r, run.Outcome, text)
	return Reading{result: r, text: text, secrets: secrets, verdict: v, keyLine: keyLine(r, v, text)}
}

// Outline returns one line of at most size bytes for an output that leaves the prompt, or "" if it has
// nothing to tell. What the line names is shown from then on, so no later outline repeats it.
func (p *Prompt) Outline(r Reading, size int) string {
	for _, value := range r.secrets {
		p.Show(value) // so that no outline lists it, wherever else it stands
	}
	l := line{size: size}
	if words := r.verdict.String(); words != "" {
		l.add(" " + words)
	}
	l.addQuote(r.keyLine, r.secrets)
	p.Show(l.text)
	if r.result.Call.ShowsSecrets { // any word in it may be one
		return string(l.text)
	}
	before := len(l.text)
	p.addNames(&l, r.text)
	if len(l.text) == before && !l.quotes && r.verdict.tests == noTests && !r.result.Call.ShowsFiles { // rather that than nothing
		l.addQuote(quotation{label: "starts", line: title(r.text, true), longest: longestTitle}, r.secrets)
	}
	return string(l.text)
}

// addNames lists the paths and the identifiers. Paths are long, so they get a quarter of the room, and whatever the identifiers leave.
func (p *Prompt) addNames(l *line, text []byte) {
	missing := p.missing(names(text), longestIdentifier)
	missingPaths := p.missing(Paths(text), longestPath)
	for n := range missingPaths {
		missingPaths[n].text = []byte(withoutFolders(string(missingPaths[n].text)))
	}
	leftByNames := l.room() - len(separator) - len(list(namesLabel, missing, l.room()))
	paths := list(pathsLabel, missingPaths, max(leftByNames, l.room()/4))
	p.Show(paths)
	l.add(string(paths))
	missing = slices.DeleteFunc(missing, func(n name) bool { return p.shows(hash(n.text)) })
	listed := list(namesLabel, missing, l.room())
	p.Show(listed)
	l.add(string(listed))
}

// quotation is a line of an output, with the words that introduce it.
type quotation struct {
	label   string
	line    []byte
	keyword string
	longest int
}

// keyLine chooses the line that says most about an output, if any does.
func keyLine(r Result, v verdict, text []byte) quotation {
	report := quotation{label: "first error", longest: longestReport}
	switch {
	case v.tests == testsPassed && v.isOfWholeCall, r.Call.ShowsSecrets && !v.IsFailure(): // errors in the first were expected
		return quotation{}
	case r.Call.ShowsFiles:
		report.line = complaint(text)
	default:
		report.line, report.keyword = firstReport(text)
	}
	switch {
	case report.line != nil:
		return report
	case r.Failed && !r.Call.RunsCommands && !v.Exited: // the tool's own message
		report.line = title(bytes.TrimPrefix(text, []byte("<tool_use_error>")), true)
		return report
	case (v.IsFailure() || v.tests == testsFailed) && !r.Call.ShowsFiles:
		return quotation{label: "ends", line: lastWords(text), longest: longestReport}
	case r.Call.ShowsFiles && !r.Call.ShowsProse, v.tests == testsPassed:
		return quotation{}
	}
	return quotation{label: "starts", line: title(text, r.Call.ShowsProse), longest: longestTitle}
}

// missing returns the words that the prompt does not show, those that stand there most often for their length first.
// An agent uses a short name again more often than a long one, such as a test's.
func (p *Prompt) missing(words iter.Seq[[]byte], longest int) []name {
	const maxNames = 4096
	var found []name
	clear(p.positions)
	if p.positions == nil {
		p.positions = map[uint64]int{}
	}
	for word := range words {
		key := hash(tail(word))
		if len(word) > longest || p.shows(key) {
			continue
		}
		if at, known := p.positions[key]; known {
			found[at].count++
		} else if len(found) < maxNames {
			p.positions[key] = len(found)
			found = append(found, name{word, 1})
		}
	}
	slices.SortStableFunc(found, func(a, b name) int { return cmp.Compare(b.count*len(a.text), a.count*len(b.text)) })
	return found
}

// list gives the label and as many of the names as fit in size bytes, or nothing if none does.
func list(label string, names []name, size int) []byte {
	var line []byte
	for _, n := range names {
		if len(line)+len(label)+1+len(n.text) <= size {
			line = append(line, label...)
			line = append(line, ' ')
			line = append(line, n.text...)
			label = "" // it goes before the first name only
		}
	}
	return line
}
