package format

import (
	"bytes"
	"regexp"
	"slices"
	"sync"

	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Every provider words its errors in its own way, and a gateway wraps them in more words. So an error is read for its
// meaning, in any API: "too long" is something about the prompt's size, close to something about excess.

// rejectionHead is how much of an error is read. A server that repeats the request in its error does so after the message.
const rejectionHead = 4 << 10

const (
	// promptSize names the room for a prompt, or a measure of the prompt.
	promptSize = `(?:context ?(?:window|length|size|limit)|(?:prompt|input|messages|sequence|conversation|model|total)(?:'s| content)? (?:length|len\b|tokens?)|` +
		`token (?:limit|count)|number of (?:input |prompt )?tokens|length of the (?:messages|prompt|input))`
	excess = `(?:exceed|overflow|too (?:long|large|big|many)|(?:longer|larger|greater|more) than|maximum|\bmax\b|reduce|is only|reached|\bover\b|(?:must|should) be)`
	// near is a few words within one sentence.
	near = `[^"\n]{0,80}?`
)

var (
	tooLong = pattern(promptSize + near + excess + `|` + excess + near + promptSize +
		`|(?:prompt|input|conversation|context|messages)(?: is| are| was)? too (?:long|large|big)|too many (?:input |prompt |total text )?(?:tokens|bytes)` +
		`|(?:prompt|input) exceed` + near + `(?:length|tokens)|(?:prompt|inputs.?|messages) (?:has|have|must have less than) \d+ tokens|inputs. tokens \+` +
		`|max tokens.? must be at least 1, got -|(?:上下文|输入|prompt)` + near + `(?:超长|过长|超出|超过)`)
	// tooLarge is about the bytes of the request.
	tooLarge = pattern(`(?:request|payload|body|entity)(?: body| entity| size| payload)*(?: is| was)? too (?:large|big)` +
		`|(?:request|payload|body)(?: size)? exceed` + near + `(?:size|bytes|\d ?[km]i?b\b)`)
	// otherLimit is a limit that a smaller prompt does not mend: on the rate of requests, or on money.
	otherLimit = pattern(`rate ?limit|per (?:min|hour|day)|\btp[md]\b|quota|throttl|please wait|credits|billing|daily|weekly|monthly`)
	// contextLength leaves no doubt about which limit is meant, whatever else is said.
	contextLength = pattern(`maximum context length|context length exceeded`)
	// answerSize is the limit on the answer. An error that names it is about the prompt only if it names that too.
	answerSize = pattern(`max (?:completion |output |new )?tokens`)
	promptToo  = pattern(`prompt|input|messages|requested|got -`)
	// staleThinking is in Anthropic's words, which gateways pass on.
	staleThinking = pattern(`bound to a different conversation`)
	// passing is a fault of the provider's own, which does not blame the request.
	passing = pattern(`overloaded|capacity|unavailable|timeout|timed out|try again|retry|"(?:server|api) error"|internal (?:server )?error`)
)

// pattern is compiled when it is first needed, which in most commands is never.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// RejectionOf reads the body of an error, or an event that gives one. It gives NotRejected for a limit or a fault that
// has nothing to do with what the request holds.
func RejectionOf(body []byte) transcript.Rejection {
	text := wordsOf(body)
	limited := otherLimit().Match(text) && !contextLength().Match(text)
	aboutSize := !limited && (!answerSize().Match(text) || promptToo().Match(text))
	switch {
	case staleThinking().Match(text):
		return transcript.StaleThinking
	case aboutSize && tooLong().Match(text):
		return transcript.TooLong
	case aboutSize && tooLarge().Match(text):
		return transcript.TooLarge
	case limited || passing().Match(text):
		return transcript.NotRejected
	}
	return transcript.Unexplained
}

// wordsOf is the start of an error in lower case, without JSON's escapes, and with codes such as context_length_exceeded as words.
func wordsOf(body []byte) []byte {
	// A Responses event repeats the request's instructions beside its error.
	if inner := (jsonspan.Value{Raw: body}).Get("response").Get("error"); inner.Raw != nil {
		body = inner.Raw
	}
	quoted := slices.Concat([]byte(`"`), body[:min(len(body), rejectionHead)], []byte(`"`))
	text := bytes.ToLower(jsonspan.Value{Raw: quoted}.Text())
	return bytes.ReplaceAll(text, []byte("_"), []byte(" "))
}
