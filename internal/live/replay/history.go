package replay

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// histories returns what the running client sent between its compactions. A lost record
// splits a history in the file, but the usage shows that it did not split it in the client.
func histories(index *transcript.Index) []transcript.Segment {
	var all []transcript.Segment
	for _, s := range append(slices.Clone(index.Earlier), index.Segment) {
		if last := len(all) - 1; last >= 0 && continues(&all[last], &s) {
			all[last] = join(all[last], s)
		} else {
			s.Items, s.Requests = slices.Clip(s.Items), slices.Clip(s.Requests) // so that a join copies them
			all = append(all, s)
		}
	}
	return all
}

func continues(before, after *transcript.Segment) bool {
	return after.Detached && len(before.Requests) > 0 &&
		(len(after.Requests) == 0 || !plan.Fell(before.Requests[len(before.Requests)-1].Input, after.Requests[0].Input))
}

func join(a, b transcript.Segment) transcript.Segment {
	s := transcript.Segment{Items: append(a.Items, b.Items...), Messages: a.Messages + b.Messages, Requests: append(a.Requests, b.Requests...)}
	for i := len(a.Items); i < len(s.Items); i++ {
		item := &s.Items[i]
		if item.Call >= 0 {
			item.Call += len(a.Items)
		}
		if item.Message >= 0 {
			item.Message += a.Messages
		}
	}
	for i := len(a.Requests); i < len(s.Requests); i++ {
		s.Requests[i].Items += len(a.Items)
	}
	return s
}
