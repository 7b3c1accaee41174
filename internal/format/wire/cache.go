package wire

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// longLife matches a cache mark, or a request's cache options, that ask for Anthropic's hour or OpenAI's twelve.
var longLife = regexp.MustCompile(`"(?:cache_control|prompt_cache_options|prompt_cache_breakpoint)"\s*:\s*\{[^{}]*"ttl"\s*:\s*"(?:1h|12h)"`)

// AsksForLongCache reports whether a request asks for the longer-lived of its provider's two caches.
// Gateways take either provider's mark in any API.
// It looks only between the calls and results, which are most of a request and may hold anything.
func AsksForLongCache(request []byte, items []transcript.Item) bool {
	var from int64
	for i := range items {
		if item := &items[i]; (item.Kind == transcript.Call || item.Kind == transcript.Result) && item.Span.Off >= from {
			if hasLongLife(request[from:item.Span.Off]) {
				return true
			}
			from = item.Span.End()
		}
	}
	return hasLongLife(request[from:])
}

func hasLongLife(request []byte) bool {
	const key, reach = `l"`, 256 // the expression is slow, and is run only around "ttl", which is found by its rarest letter
	for from := 0; ; {
		n := bytes.Index(request[from:], []byte(key))
		if n < 0 {
			return false
		}
		from += n + len(key)
		if bytes.HasSuffix(request[:from], []byte(`"ttl"`)) && longLife.Match(request[max(from-reach, 0):min(from+reach, len(request))]) {
			return true
		}
	}
}

// keepingCacheMark returns the value that replaces a result's content by a JSON string. That is the string itself,
// unless a part of the content has a cache mark, which then needs a part to be on.
func keepingCacheMark(content, text []byte) []byte {
	if !bytes.HasPrefix(content, []byte("[")) || !bytes.Contains(content, []byte("cache_")) {
		return text
	}
	value, c := text, jsonspan.New(content, 0)
	for range c.Elements() {
		part, kind := c.Value(), "text"
		if bytes.HasPrefix(part.Get("type").Text(), []byte("input_")) {
			kind = "input_text"
		}
		for _, name := range []string{"cache_control", "prompt_cache_breakpoint"} {
			if mark := part.Get(name).Raw; bytes.HasPrefix(mark, []byte("{")) {
				value = fmt.Appendf(nil, `[{"type":%q,"text":%s,%q:%s}]`, kind, text, name, mark)
			}
		}
	}
	return value
}
