package session

import (
	"github.com/gobstopper/gobstopper/internal/marker"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Marker is a result that was elided and says how to get the output back.
type Marker struct {
	Ref string
	// Call is the id of the result's call.
	Call string
	// Line is the result's line in a file of lines, or else 0.
	Line int
}

// Markers lists the markers in the live history that have a ref.
func (s *Session) Markers() ([]Marker, error) {
	var markers []Marker
	for i, item := range s.Items {
		if item.Kind != transcript.Result || item.Keep == transcript.Eligible {
			continue
		}
		output, err := s.Read(i)
		if err != nil {
			return nil, err
		}
		if ref, found := marker.RefIn(output.Text); found {
			markers = append(markers, Marker{Ref: ref, Call: item.ID, Line: item.Line})
		}
	}
	return markers, nil
}

// elidable lists the results that a marker in some copy could stand for, which are those that are larger than one.
// It includes those that are no longer sent, if the session was opened with its past.
func (s *Session) elidable() []*transcript.Item {
	var results []*transcript.Item
	add := func(items []transcript.Item) {
		for i := range items {
			item := &items[i]
			large := item.Bytes > marker.WithRefLen(item.Bytes) || item.ImageTokens > 0
			if item.Kind == transcript.Result && item.Keep != transcript.KeepMarker && large {
				results = append(results, item)
			}
		}
	}
	for _, segment := range s.Earlier {
		add(segment.Items)
	}
	add(s.Abandoned)
	add(s.Items)
	return results
}
