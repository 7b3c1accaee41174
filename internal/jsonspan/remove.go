package jsonspan

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Remove returns the patches that take some of the siblings out of one array or object and
// leave the commas right. siblings are all of its elements, or members, in order.
func Remove(siblings []transcript.Span, removed func(i int) bool) []transcript.Patch {
	var patches []transcript.Patch
	keptOne := false
	for i, s := range siblings {
		from, to := s.Off, s.End()
		switch {
		case !removed(i):
			keptOne = true
			continue
		case keptOne:
			from = siblings[i-1].End()
		case i+1 < len(siblings):
			to = siblings[i+1].Off
		}
		patches = append(patches, transcript.Patch{Span: transcript.Span{Off: from, Len: to - from}})
	}
	return patches
}

// Without returns the patches that take the named members out of an object.
func (v Value) Without(keys ...string) []transcript.Patch {
	var members []transcript.Span
	var removed []bool
	c := v.Cursor()
	from := v.Off + 1
	for key := range c.Members() {
		removed = append(removed, slices.Contains(keys, string(key)))
		for v.Raw[from-v.Off] != '"' {
			from++
		}
		end := c.Value().Span().End()
		members = append(members, transcript.Span{Off: from, Len: end - from})
		from = end
	}
	return Remove(members, func(i int) bool { return removed[i] })
}
