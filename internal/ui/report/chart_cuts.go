package report

import "github.com/gobstopper/gobstopper/internal/ui/termtext"

// cutMark is a cut's circle in the plot, and its line in the list of cuts.
type cutMark struct {
	X, Y          float64
	Request       int
	When, What    string
	before, after int64
}

// Sizes is how the cut changed the prompt.
func (m cutMark) Sizes() string { return termtext.Count(m.before) + " → " + termtext.Count(m.after) }

// cutMarks describes the cuts that a proxy made or, if none did, those that auto would have made. It does not place them.
func (r *Report) cutMarks() []cutMark {
	if r.Proxy != nil {
		return r.madeCutMarks()
	}
	var marks []cutMark
	for _, cut := range r.Timeline.Cuts {
		marks = append(marks, cutMark{
			Request: cut.Request, When: when(cut.Request, cut.At), before: cut.Before, after: cut.After,
			What: termtext.Plural(len(cut.Calls), "result") + ": " + termtext.Line(cut.Reason),
		})
	}
	return marks
}

// madeCutMarks gives as a cut's sizes those that the provider reported: of the request before it, and of the first that had it.
func (r *Report) madeCutMarks() []cutMark {
	requests := r.Timeline.Requests
	var marks []cutMark
	for _, cut := range r.Proxy.made {
		if cut.request >= len(requests) {
			break
		}
		request := requests[cut.request]
		before := request.Recorded
		if cut.request > 0 && !request.Compacted {
			before = requests[cut.request-1].Sent
		}
		marks = append(marks, cutMark{
			Request: cut.request, When: when(cut.request, request.At), before: before, after: request.Sent,
			What: termtext.Plural(cut.results, "result"),
		})
	}
	return marks
}
