package content

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

func resultOf(raw string) transcript.Item {
	shape := Measure(jsonspan.New([]byte(raw), 0))
	return shape.Result("id")
}

func TestTextIsTheSameHoweverItIsSpelled(t *testing.T) {
	for _, raw := range []string{`"café\n"`, `"caf\u00e9\u000a"`, `[{"text":"caf","type":"text"},{"type":"input_text","text":"é\n"}]`} {
		if item, output := resultOf(raw), Decode([]byte(raw)); item.Bytes != 6 || output.Hash() != (Output{Text: []byte("café\n")}).Hash() {
			t.Errorf("%s: %d bytes, %q", raw, item.Bytes, output.Text)
		}
	}
}

func TestWhatIsNeverElided(t *testing.T) {
	for raw, want := range map[string]transcript.Keep{
		`"text"`: transcript.Eligible,
		`null`:   transcript.Eligible,
		`[{"type":"text","text":"a"},{"type":"tool_reference","tool_name":"X"}]`:              transcript.KeepToolReference,
		`[{"type":"document","source":{"data":"AAAA"}}]`:                                      transcript.KeepUnknownContent,
		`"Permission for this tool use was denied. The user said:\nuse staging"`:              transcript.KeepDecision,
		`"The agent proposed a plan that was rejected by the user."`:                          transcript.KeepDecision,
		`{"content":"an object"}`:                                                             transcript.KeepUnknownContent,
		`"The user doesn\u0027t want to proceed"`:                                             transcript.KeepDecision,
		`"[output elided by gobstopper: 9 bytes; original retained in local history] and so"`: transcript.KeepMarker,
		`"[output elided by gobstopper: N bytes; original retained in local history]"`:        transcript.Eligible,
	} {
		if got := resultOf(raw).Keep; got != want {
			t.Errorf("%s: %v, want %v", raw, got, want)
		}
	}
}

func TestAnImageCostsItsPatchesInEitherSpelling(t *testing.T) {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 57, 28))); err != nil {
		t.Fatal(err)
	}
	data := base64.StdEncoding.EncodeToString(file.Bytes())
	anthropic := `[{"type":"image","source":{"type":"base64","media_type":"image/png","data":"` + data + `"}}]`
	openai := `[{"type":"input_image","image_url":"data:image/png;base64,` + data + `"}]`
	if a, b := resultOf(anthropic), resultOf(openai); a.ImageTokens != 3 || b.ImageTokens != 3 || a.Bytes != 0 {
		t.Errorf("%d and %d tokens, %d bytes", a.ImageTokens, b.ImageTokens, a.Bytes)
	}
	if hash := Decode([]byte(anthropic)).Hash(); hash != Decode([]byte(openai)).Hash() || hash == (Output{}).Hash() {
		t.Error("the hash must follow the image and not its spelling")
	}
}

func TestAReminderWithBadBytesIsAsLongAsItIsCounted(t *testing.T) {
	const raw, want = "\"out<system-reminder>caf\xe9</system-reminder>\"", "\n\n<system-reminder>caf\ufffd</system-reminder>"
	if got, counted := Decode([]byte(raw)).Reminders(), resultOf(raw).Reminders; got != want || counted != int64(len(want)) {
		t.Errorf("%q, counted as %d bytes", got, counted)
	}
}

func TestARejectionAfterTheCommandIsADecision(t *testing.T) {
	command := strings.Repeat("rm build/x; ", 100)
	for text, want := range map[string]transcript.Keep{
		"exec_command failed for `" + command + "`: " + `CreateProcess { message: "Rejected(\"rejected by user\")" }`: transcript.KeepDecision,
		"log: the form was rejected by user 7\n" + command:                                                            transcript.Eligible,
	} {
		for _, raw := range []string{string(jsonspan.Quote(text)), `[{"text":` + string(jsonspan.Quote(text)) + `,"type":"input_text"}]`} {
			shape := Measure(jsonspan.New([]byte(raw), 0))
			if got, plain := shape.Result("c").Keep, TextResult("c", text).Keep; got != want || plain != want {
				t.Errorf("%.30s: %v and %v, want %v", raw, got, plain, want)
			}
		}
	}
}
