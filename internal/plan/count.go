package plan

import (
	"math"
	"slices"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Rate is how many tokens a byte of text costs.
type Rate float64

// PlainRate is the rate where no usage says otherwise.
const PlainRate Rate = 0.25

// Text is the tokens in this many bytes.
func (r Rate) Text(bytes int64) int64 { return int64(math.Ceil(float64(bytes) * float64(r))) }

// Item is the tokens in an item.
func (r Rate) Item(item *transcript.Item) int64 {
	return limits.Add(r.Text(item.Sent), item.ImageTokens)
}

// Items is the tokens in a run of items. Thinking is left out: its text says little about its cost.
func (r Rate) Items(items []transcript.Item) int64 {
	var total int64
	for i := range items {
		if items[i].Kind != transcript.Thinking {
			total = limits.Add(total, r.Item(&items[i]))
		}
	}
	return total
}

// Saving is what replacing a result by this many bytes saves.
func (r Rate) Saving(item *transcript.Item, replacement int64) int64 {
	return limits.Saving(item.Span.Len, r.Item(item), r.Text(replacement))
}

// size is the bulk of a run of items: bytes of tool output, bytes of all else but thinking, and tokens of images.
type size struct {
	Results int64 `json:"results"`
	Other   int64 `json:"other"`
	Images  int64 `json:"images,omitzero"`
	// Thoughts counts the thinking blocks, and Said is the part of Other that the model wrote.
	Thoughts int64 `json:"thoughts,omitzero"`
	Said     int64 `json:"said,omitzero"`
}

func sizeOf(items []transcript.Item) size {
	var z size
	for i := range items {
		z.add(&items[i], 1)
	}
	return z
}

// add counts an item in or, with a sign of -1, out.
func (z *size) add(item *transcript.Item, sign int64) {
	z.Images += sign * item.ImageTokens
	switch item.Kind {
	case transcript.Result:
		z.Results += sign * item.Sent
	case transcript.Thinking:
		z.Thoughts += sign
	case transcript.Text, transcript.Call:
		z.Said += sign * item.Sent
		z.Other += sign * item.Sent
	default:
		z.Other += sign * item.Sent
	}
}

func (z size) tokens(r Rate) int64 {
	return limits.Add(r.Text(limits.Add(z.Results, z.Other)), z.Images)
}

func (z size) plus(o size) size {
	return size{z.Results + o.Results, z.Other + o.Other, z.Images + o.Images, z.Thoughts + o.Thoughts, z.Said + o.Said}
}

func (z size) minus(o size) size {
	return size{z.Results - o.Results, z.Other - o.Other, z.Images - o.Images, z.Thoughts - o.Thoughts, z.Said - o.Said}
}

// enoughBytes is the growth past which a prompt's tokens say more about its text than about its framing.
const enoughBytes = 1500

// rate is what a byte cost in a prompt that grew by this size and these tokens, if it grew mostly by tool output.
// The growth starts with an answer of this many output tokens. One that has thinking is left out, as its bytes say little.
func (z size) rate(tokens, output int64) (Rate, bool) {
	if z.Thoughts > 0 && output > 0 {
		tokens -= output
		z.Other -= z.Said
	}
	if z.Results <= enoughBytes || z.Other < 0 || z.Results <= 4*z.Other || z.Images != 0 || tokens <= 0 {
		return 0, false
	}
	return Rate(tokens) / Rate(z.Results+z.Other), true
}

// The range of rates that a tokenizer can give.
const lowestRate, highestRate Rate = 0.2, 0.6

// medianRate is the middle of the rates, held within that range.
func medianRate(rates []Rate) Rate {
	if len(rates) == 0 {
		return PlainRate
	}
	return min(max(slices.Sorted(slices.Values(rates))[len(rates)/2], lowestRate), highestRate)
}
