package format

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// BillReader follows through the events of one answer what its provider charges for it. That is more than the size of
// the prompt: a provider that runs tools of its own, an advisor or a compaction charges for every round.
// The zero value is ready to use.
type BillReader struct {
	model   string
	service transcript.Service
	// all adds up the answer's rounds, unlike a [UsageReader] that is told of them.
	all UsageReader
	// written is the tokens that were written to the cache, and long the part of them that went to the longer-lived one.
	written, long int64
	// byLife is set if the provider has said which cache was written to.
	byLife bool
	// iterations are the runs that the provider has listed one by one.
	iterations []transcript.Charge
}

// Add takes in an event.
func (b *BillReader) Add(event wire.Event) {
	if b.model == "" {
		b.model = event.Model.String()
	}
	// OpenAI announces the tier that was asked for, and ends with the one that served.
	if tier := event.Tier.Text(); len(tier) > 0 {
		b.service.Fast = string(tier) == "priority" || string(tier) == "fast"
		b.service.Slow = string(tier) == "flex" || string(tier) == "batch"
	}
	if event.Usage.Raw == nil {
		return
	}
	b.all.Add(wire.Event{Usage: event.Usage})
	b.readService(event.Usage)
	if written := cacheWritesOf(event.Usage); written > 0 || usageOf(event.Usage).Cached > 0 {
		b.written = written
	}
	if long := longWritesOf(event.Usage); long.Raw != nil {
		b.long = long.Int()
		b.byLife = true
	}
	if iterations := b.readIterations(event.Usage.Get("iterations")); len(iterations) > 0 {
		b.iterations = iterations
	}
}

// readService reads the fields of Anthropic's usage that change the price. Its own priority tier is paid for in advance.
func (b *BillReader) readService(usage jsonspan.Value) {
	if usage.Get("speed").String() == "fast" {
		b.service.Fast = true
	}
	if usage.Get("service_tier").String() == "batch" {
		b.service.Slow = true
	}
	if !slices.Contains([]string{"", "global", "not_available"}, usage.Get("inference_geo").String()) {
		b.service.Region = true
	}
}

func (b *BillReader) readIterations(list jsonspan.Value) []transcript.Charge {
	if !bytes.HasPrefix(list.Raw, []byte("[")) {
		return nil
	}
	var charges []transcript.Charge
	c := jsonspan.New(list.Raw, 0)
	for range c.Elements() {
		iteration := c.Value()
		kind := iteration.Get("type").String()
		if last := len(charges) - 1; kind == "fallback_message" && last >= 0 && charges[last].Output == 0 {
			charges = charges[:last] // a model that declined without a word is not billed
		}
		written := cacheWritesOf(iteration)
		long := longWritesOf(iteration)
		longTokens := long.Int()
		isAnswer := kind == "" || kind == "message" || kind == "fallback_message"
		if long.Raw == nil && isAnswer && b.long > 0 {
			longTokens = written
		}
		tokens := sortByPrice(usageOf(iteration), written, longTokens)
		charges = append(charges, transcript.Charge{Model: iteration.Get("model").String(), Aside: !isAnswer, Tokens: tokens})
	}
	return charges
}

// Bill is the bill so far. longCache says that the request asked for the longer-lived cache, which OpenAI does not report.
func (b *BillReader) Bill(longCache bool) transcript.Bill {
	bill := transcript.Bill{Model: b.model, Service: b.service, Charges: slices.Clone(b.iterations)}
	listsAnswer := slices.ContainsFunc(b.iterations, func(c transcript.Charge) bool { return !c.Aside })
	if listsAnswer || b.all.Input == 0 && b.all.Output == 0 {
		return bill
	}
	long := b.long
	if longCache && !b.byLife {
		long = b.written
	}
	bill.Charges = append(bill.Charges, transcript.Charge{Tokens: sortByPrice(b.all.Usage, b.written, long)})
	return bill
}

// sortByPrice splits a usage of which these many tokens were written to the cache, and to the longer-lived one.
func sortByPrice(usage transcript.Usage, written, long int64) transcript.Tokens {
	uncached := limits.Sub(usage.Input, usage.Cached)
	written = min(max(written, long), uncached)
	long = min(long, written)
	return transcript.Tokens{Plain: uncached - written, Read: usage.Cached, Written: written - long, WrittenLong: long, Output: usage.Output}
}

// cacheWritesOf is the count of the first dialect that finds one.
func cacheWritesOf(usage jsonspan.Value) int64 {
	for _, d := range dialects {
		if written := d.CacheWrites(usage); written > 0 {
			return written
		}
	}
	return 0
}

func longWritesOf(usage jsonspan.Value) jsonspan.Value {
	return usage.Get("cache_creation").Get("ephemeral_1h_input_tokens")
}

// regionalHost matches the addresses at which OpenAI serves a fixed region.
var regionalHost = regexp.MustCompile(`^[a-z]{2}\.api\.openai\.com$`)

// IsRegional reports whether a host's requests are billed as served in a fixed region, though their usage does not say so.
func IsRegional(host string) bool { return regionalHost.MatchString(host) }
