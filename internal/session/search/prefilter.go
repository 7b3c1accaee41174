package search

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// prefilter finds, in JSON as it is written, the places where a match may be, many times faster than
// the JSON can be decoded. The empty prefilter, of a pattern that has no anchors, passes everything.
type prefilter []probe

// probe looks for a few bytes, and then at what is around them.
type probe struct {
	text []byte
	// fold is 0x20 where case does not matter. Both sides are compared with that bit set.
	fold    byte
	confirm func(data []byte, at int) bool
}

func newPrefilter(anchors []anchor) (f prefilter) {
	escaped := map[uint16]bool{}
	for _, a := range anchors {
		f = append(f, a.halves()...)
		for _, r := range a.variants() {
			escaped[utf16.AppendRune(nil, r)[0]] = true
			if r >= utf8.RuneSelf && !slices.Contains(a.text, r) { // such as the Kelvin sign for k
				f = append(f, probe{text: []byte(string(r))})
			}
		}
	}
	if len(f) == 0 {
		return nil
	}
	// Any character of an anchor may be written as an escape.
	escapesAnchor := func(data []byte, at int) bool {
		var unit [2]byte
		_, err := hex.Decode(unit[:], data[at+2:min(at+6, len(data))])
		return err == nil && escaped[binary.BigEndian.Uint16(unit[:])]
	}
	return append(f, probe{text: []byte(`\u`), confirm: escapesAnchor})
}

// halves returns the probes for an anchor. An output's text parts are joined with nothing between, so the
// anchor may be broken by the end of a string. One of its halves is then whole, and runs on up to a quote.
func (a anchor) halves() []probe {
	text := []byte(string(a.text))
	middle := len(string(a.text[:len(a.text)/2]))
	var fold byte
	if a.fold {
		fold = 0x20
	}
	if middle == 0 {
		return []probe{{text: text, fold: fold}}
	}
	// runsOn compares the anchor, placed at start, from its byte i onward in one direction.
	runsOn := func(data []byte, start, i, step int) bool {
		for ; i >= 0 && i < len(text); i += step {
			if start+i < 0 || start+i >= len(data) {
				return false
			}
			if b := data[start+i]; b == '"' || b|fold != text[i]|fold {
				return b == '"'
			}
		}
		return true
	}
	return []probe{
		{text: text[:middle], fold: fold, confirm: func(data []byte, at int) bool { return runsOn(data, at, middle, 1) }},
		{text: text[middle:], fold: fold, confirm: func(data []byte, at int) bool { return runsOn(data, at-middle, middle-1, -1) }},
	}
}

func (f prefilter) passes(data []byte) bool {
	return len(f) == 0 || slices.ContainsFunc(f, func(p probe) bool { return p.next(data, 0) >= 0 })
}

// lines returns the starts of the lines of data that pass, in order.
func (f prefilter) lines(data []byte) (starts []int) {
	probes := f
	if len(f) == 0 {
		probes = prefilter{{}}
	}
	for _, p := range probes {
		for from := 0; from < len(data); {
			at := p.next(data, from)
			if at < 0 {
				break
			}
			starts = append(starts, from+bytes.LastIndexByte(data[from:at], '\n')+1)
			from = at + len(firstLine(data[at:]))
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

// firstLine includes the line feed, if there is one.
func firstLine(data []byte) []byte {
	if i := bytes.IndexByte(data, '\n'); i >= 0 {
		return data[:i+1]
	}
	return data
}

// next is the first place, at or after from, where the probe finds something, or -1.
func (p *probe) next(data []byte, from int) int {
	if len(p.text) == 0 {
		return from
	}
	gap := len(p.text) - 1
	for at := from; at+gap < len(data); at++ {
		at += skip(data[at:len(data)-gap], data[at+gap:], p.text[0], p.text[gap], p.fold)
		if at+gap < len(data) && p.startsAt(data[at:]) && (p.confirm == nil || p.confirm(data, at)) {
			return at
		}
	}
	return -1
}

func (p *probe) startsAt(data []byte) bool {
	for i, b := range p.text {
		if data[i]|p.fold != b|p.fold {
			return false
		}
	}
	return true
}
