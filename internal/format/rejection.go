package format

import (
	"bytes"
	"regexp"

	"github.com/gobstopper/gobstopper/internal/transcript"
)

// Every provider words its errors in its own way, and a gateway wraps them in more words. So an error is read for its
// meaning, in any API: "too long" is something about the prompt's size, close to something about excess.

// rejectionHead is how much of an error is read. A server that repeats the request in its error does so after the message.
const rejectionHead = 4 << 10

const (
	// promptSize names the room for a prompt, or a measure of the prompt.
	promptSize = `(?:context ?(?:window|length|size|limit)|(?:prompt|input|messages|sequence|conversation|model|total)(?:'s)? (?:length|len\b|tokens?)|` +
		`token (?:limit|count)|number of (?:input |prompt )?tokens|length of the (?:messages|prompt|input))`
	excess = `(?:exceed|overflow|too (?:long|large|big|many)|(?:longer|larger|greater|more) than|maximum|\bmax\b|reduce|is only|reached|\bover\b|(?:must|should) be)`
	// near is a few words within one sentence.
	near = `[^"\n]{0,80}?`
)

var (
	tooLong = regexp.MustCompile(promptSize + near + excess + `|` + excess + near + promptSize +
		`|(?:prompt|input|conversation|context|messages)(?: is| are| was)? too (?:long|large|big)|too many (?:input |prompt |total text )?(?:tokens|bytes)` +
		`|(?:prompt|input) exceed` + near + `(?:length|tokens)|inputs. tokens \+|(?:上下文|输入|prompt)` + near + `(?:超长|过长|超出|超过)`)
	// tooLarge is about the bytes of the request.
	tooLarge = regexp.MustCompile(`(?:request|payload|body|entity)(?: body| entity| size| payload)*(?: is| was)? too (?:large|big)` +
		`|(?:request|payload|body)(?: size)? exceed` + near + `(?:size|bytes|\d ?[km]i?b\b)`)
	// otherLimit is a limit that a smaller prompt does not mend: on the rate of requests, on money, or on the answer.
	otherLimit = regexp.MustCompile(`rate ?limit|per (?:min|hour|day)|\btp[md]\b|quota|throttl|please wait|credits|maximum allowed number of output tokens`)
	// staleThinking is in Anthropic's words, which gateways pass on.
	staleThinking = regexp.MustCompile(`bound to a different conversation`)
	// badRequest is how an error inside a stream, which has no status of its own, blames the request.
	badRequest = regexp.MustCompile(`invalid (?:request|prompt|argument)|bad ?request|"(?:code|status)": ?"?4(?:00|03|09|22)\b`)
)

// RejectionOf reads the body of an error, or an event that gives one. It gives NotRejected if nothing in the text
// blames the request.
func RejectionOf(text []byte) transcript.Rejection {
	text = bytes.ToLower(text[:min(len(text), rejectionHead)])
	text = bytes.ReplaceAll(text, []byte("_"), []byte(" ")) // so that a code, such as context_length_exceeded, reads as words
	aboutSize := !otherLimit.Match(text)
	switch {
	case staleThinking.Match(text):
		return transcript.StaleThinking
	case aboutSize && tooLong.Match(text):
		return transcript.TooLong
	case aboutSize && tooLarge.Match(text):
		return transcript.TooLarge
	case badRequest.Match(text):
		return transcript.Unexplained
	}
	return transcript.NotRejected
}
