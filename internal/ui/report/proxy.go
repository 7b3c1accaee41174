package report

import (
	"fmt"
	"slices"

	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// Proxy is what a proxy has done to a session.
type Proxy struct {
	// Cuts counts its cuts, those before a compaction too. Results counts the outputs in the context that they replaced.
	Cuts    int `json:"cuts"`
	Results int `json:"results"`
	// InForce is set if the last request had those markers, and Tokens is the size of the next prompt with them.
	InForce bool  `json:"in_force"`
	Tokens  int64 `json:"tokens,omitzero"`

	// made are those of its cuts that a recorded request had, oldest first.
	made []madeCut
}

// madeCut is a cut that a proxy really made.
type madeCut struct {
	// request is the position in the timeline of the first request that had it.
	request int
	results int
}

func proxyOf(s *session.Session) *Proxy {
	p := &Proxy{Results: s.Live.Results(), InForce: s.Live.InForce, Tokens: s.Live.WithCuts}
	first := 0
	for i := range s.Live.Earlier {
		p.addCuts(s.Live.Earlier[i], s.Earlier[i].Requests, first)
		first += len(s.Earlier[i].Requests)
	}
	p.addCuts(s.Live.Cuts, s.Requests, first)
	if p.Cuts == 0 {
		return nil
	}
	return p
}

// addCuts takes in the cuts of one history, whose requests start at this position in the timeline.
func (p *Proxy) addCuts(cuts []transcript.LiveCut, requests []transcript.Request, first int) {
	p.Cuts += len(cuts)
	for _, cut := range cuts {
		if n := slices.IndexFunc(requests, func(r transcript.Request) bool { return r.Items >= cut.Items }); n >= 0 {
			p.made = append(p.made, madeCut{first + n, len(cut.Markers)})
		}
	}
}

// isCutLive reports whether the prompt is smaller than the history in the file.
func (r *Report) isCutLive() bool { return r.LiveTokens < r.Tokens }

// Background returns the sentences without which the figures of a proxied session or a copy would mislead.
// They are plain text, and there are none for any other session.
func (r *Report) Background() []string {
	var sentences []string
	if r.Copy {
		source := "another session"
		if r.CopyOf != "" {
			source = "the session " + termtext.Fit(r.CopyOf, 36)
		}
		sentences = append(sentences, "This is a copy of "+source+". The requests from before the copy was made have the sizes that they had there.",
			"Its markers leave auto less to cut, so inspect that session for what auto would have saved.")
	}
	switch p := r.Proxy; {
	case p == nil:
	case p.Results == 0:
		sentences = append(sentences, "The proxy made "+termtext.Plural(p.Cuts, "cut")+" before the client's last compaction, and none since.")
	case p.InForce:
		sentences = append(sentences, fmt.Sprintf("The proxy sends %s as markers, so the prompt is %s tokens. The session's file holds them whole: about %s tokens.",
			termtext.Plural(p.Results, "result"), termtext.Count(r.LiveTokens), termtext.Count(r.Tokens)))
		if r.Window > 0 && r.Tokens > r.Window {
			sentences = append(sentences, "That is more than the window, so without the proxy the session can go on only in a copy or after a compaction.")
		}
	default:
		sentences = append(sentences, fmt.Sprintf("The proxy has cut %s, but the last request went without it. Through the proxy, the prompt would be about %s tokens.",
			termtext.Plural(p.Results, "result"), termtext.Count(p.Tokens)))
	}
	return sentences
}
