package claude

import (
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/limits"
)

type usage struct {
	span                  span
	input, cached, output int64
	// wrote is set if the request wrote to a cache, and hourCache if to the one that lasts an hour.
	wrote, hourCache bool
	// rewritten is set if the usage looks as a copy writes it: four counts and nothing else, with no use of the cache.
	rewritten bool
}

// usageReader remembers the last usage, since each of an answer's records repeats it.
type usageReader struct {
	last    usage
	written []byte
}

func (r *usageReader) read(c *jsonspan.Cursor) usage {
	start := c.Pos()
	if c.Repeats(r.written) {
		r.last.span = packSpan(c.Since(start).Span())
		return r.last
	}
	r.last = readUsage(c)
	r.written = append(r.written[:0], c.Since(start).Raw...)
	return r.last
}

// readUsage reads a message's usage. Where it lists iterations, the client goes by the last of them.
func readUsage(c *jsonspan.Cursor) usage {
	var u, last usage
	start := c.Pos()
	members := 0
	for key := range c.Members() {
		members++
		switch string(key) {
		case "input_tokens":
			u.input = limits.Add(u.input, c.Value().Int())
		case "cache_creation_input_tokens":
			written := c.Value().Int()
			u.wrote = written > 0
			u.input = limits.Add(u.input, written)
		case "cache_read_input_tokens":
			u.cached = c.Value().Int()
			u.input = limits.Add(u.input, u.cached)
		case "output_tokens":
			u.output = c.Value().Int()
		case "cache_creation":
			for lifetime := range c.Members() {
				if string(lifetime) != "ephemeral_1h_input_tokens" {
					continue
				}
				if tokens := c.Value().Int(); tokens > 0 {
					u.hourCache = true
				}
			}
		case "iterations":
			for range c.Elements() {
				last = readUsage(c)
			}
		}
	}
	if last.input > 0 {
		u.input = last.input
		u.cached = last.cached
	}
	u.rewritten = members == 4 && !u.wrote && u.cached == 0
	u.span = packSpan(c.Since(start).Span())
	return u
}
