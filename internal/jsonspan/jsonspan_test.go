package jsonspan

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// walk reads a value through the loops, as a format would, and checks each string against encoding/json.
func walk(t *testing.T, c *Cursor) {
	switch c.Peek() {
	case '{':
		for range c.Members() {
			walk(t, c)
		}
	case '[':
		for i := range c.Elements() {
			if i%3 != 2 {
				walk(t, c)
			}
		}
	default:
		v := c.Value()
		if !v.IsString() {
			return
		}
		if got, again := v.TextLen(), (Value{Raw: v.Raw}).TextLen(); got != int64(len(v.Text())) || again != got {
			t.Errorf("%s: TextLen is %d and %d, but the text has %d bytes", v.Raw, got, again, len(v.Text()))
		}
		var want string
		if err := json.Unmarshal(v.Raw, &want); err != nil || utf8.Valid(v.Raw) && v.String() != want {
			t.Errorf("%s decodes to %q, want %q (%v)", v.Raw, v.String(), want, err)
		}
	}
}

func FuzzCursorAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		``, ` `, `{}`, `[]`, ` [ 1 , -0.5e+3 , true , false , null ] `, `{"a":{"b":[{}]},"a":"x"}`, `{"\u0061":1}`,
		`"\ud83d\ude00 \ud83d \ude00 \ud83d\u0041 \u00e9\n\/"`, "\"caf\xe9 and some more to fill a word\"", "\"a\tb\"", `"\x"`, `"\u12g4"`, `"\`,
		`01`, `1.`, `-`, `1e`, `[1,]`, `{"a":1,}`, `{"a" 1}`, `{1:2}`, `[1 2]`, `tru`, `nul1`, `{} x`, `[}`, "\x00", "[\x00]", `" !#[]^~ and a long run after them"`,
		`["one\n\ttwo \\\\\"three\" and so on, past\\\n the end of one block\r\n of \u0033\/2 bytes\\", "and far enough for the next block too"]`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		skipped, walked := New(data, 0), New(data, 0)
		whole := skipped.Value()
		walk(t, walked)
		valid := json.Valid(data)
		if (skipped.Finish() == nil) != valid || (walked.Finish() == nil) != valid {
			t.Fatalf("%q: valid is %v, but skipping gives %v and walking %v", data, valid, skipped.Finish(), walked.Finish())
		}
		if valid && !bytes.Equal(whole.Raw, bytes.Trim(data, " \t\r\n")) {
			t.Errorf("%q: the value is %q", data, whole.Raw)
		}
	})
}

func TestEveryByteInEveryPlaceOfAString(t *testing.T) {
	for b := range 256 {
		for at := 1; at < 80; at++ {
			data := []byte(`"` + strings.Repeat("n", 79) + `"`)
			data[at] = byte(b)
			c := New(data, 0)
			c.Value()
			if (c.Finish() == nil) != json.Valid(data) {
				t.Fatalf("%q: %v", data, c.Finish())
			}
		}
	}
}

// Rows of backslashes and escapes of every kind fall on every place in a block, and across two.
func TestLongStringsWithAndWithoutVectors(t *testing.T) {
	defer func(available bool) { vectors = available }(vectors)
	pieces := []string{`\\`, `\\`, `\\\\\\\\`, `\n`, `\t`, `\r`, `\"`, `\/`, `\u00e9`, `n`, `t`, `é`, ` `, `plain words`}
	faults := []string{`\`, `"`, "\n", `\x`, "\\\x01", ""}
	for _, vectors = range []bool{vectors, false} {
		random := rand.New(rand.NewPCG(1, 0))
		for range 20_000 {
			text := make([]string, 1+random.IntN(60))
			for i := range text {
				text[i] = pieces[random.IntN(len(pieces))]
			}
			if random.IntN(3) == 0 {
				text[random.IntN(len(text))] = faults[random.IntN(len(faults))]
			}
			data := []byte(`"` + strings.Join(text, "") + `"` + strings.Repeat(" ", random.IntN(80)))
			c := New(data, 0)
			walk(t, c)
			if (c.Finish() == nil) != json.Valid(data) || t.Failed() {
				t.Fatalf("with vectors %v, %q: %v", vectors, data, c.Finish())
			}
		}
	}
}

func TestEveryByteInEveryPlaceOfAKey(t *testing.T) {
	for length := range 40 {
		for b := range 256 {
			for at := 1; at < length+5; at++ {
				data := []byte(`{"` + strings.Repeat("n", length) + `":10` + strings.Repeat(" ", 40) + "}")
				data[at] = byte(b)
				c, got := New(data, 0), map[string]json.RawMessage{}
				for key := range c.Members() {
					got[strings.ToValidUTF8(string(key), "\ufffd")] = c.Value().Raw
				}
				var want map[string]json.RawMessage
				if err := json.Unmarshal(data, &want); (c.Finish() == nil) != (err == nil) || err == nil && !reflect.DeepEqual(got, want) {
					t.Fatalf("%q: %q, %v; want %q, %v", data, got, c.Finish(), want, err)
				}
			}
		}
	}
}

func TestDepthLimitFromBothSides(t *testing.T) {
	for depth, want := range map[int]error{limits.MaxDepth: nil, limits.MaxDepth + 1: ErrTooDeep} {
		c := New([]byte(strings.Repeat("[", depth)+strings.Repeat("]", depth)), 0)
		c.Value()
		if !errors.Is(c.Finish(), want) {
			t.Errorf("depth %d: %v, want %v", depth, c.Finish(), want)
		}
	}
}

func TestErrorsGiveTheirOffset(t *testing.T) {
	for text, want := range map[string]SyntaxError{`{"a":?}`: {105, errCharacter}, `{"a":"b`: {107, io.ErrUnexpectedEOF}, `1 2`: {102, errTrailing}} {
		c := New([]byte(text), 100)
		var got *SyntaxError
		c.Value()
		if !errors.As(c.Finish(), &got) || *got != want {
			t.Errorf("%s: %v, want %v", text, c.Finish(), &want)
		}
	}
}

func TestWithoutLeavesTheCommasRight(t *testing.T) {
	const object = `{ "a": 1, "b" : [2] ,"c":"," }`
	for keys, want := range map[string]string{
		"": `{"a":1,"b":[2],"c":","}`, "a": `{"b":[2],"c":","}`, "b": `{"a":1,"c":","}`, "c": `{"a":1,"b":[2]}`,
		"a b": `{"c":","}`, "b c": `{"a":1}`, "a c": `{"b":[2]}`, "a b c": `{}`,
	} {
		text := []byte(object)
		patches := Value{Raw: []byte(object)}.Without(strings.Fields(keys)...)
		for _, p := range slices.Backward(patches) {
			text = slices.Delete(text, int(p.Span.Off), int(p.Span.End()))
		}
		var got bytes.Buffer
		if err := json.Compact(&got, text); err != nil || got.String() != want {
			t.Errorf("without %q: %s, want %s", keys, text, want)
		}
	}
}

func TestValuesKnowTheirPlace(t *testing.T) {
	v := Value{Off: 10, Raw: []byte(`{"n": 7, "n": 99999999999999999999, "at":"2026-03-02T09:00:00.5Z"}`)}
	if got := v.Get("n"); got.Int() != 1<<63-1 || got.Span() != (transcript.Span{Off: 24, Len: 20}) {
		t.Errorf("the last n is %d at %v", got.Int(), got.Span())
	}
	if got := v.Get("at").Time(); got != 1772442000500 {
		t.Errorf("at is %d", got)
	}
}
