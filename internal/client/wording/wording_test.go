package wording

import (
	"strings"
	"testing"
)

func TestAPhraseCountsOnlyAtTheStart(t *testing.T) {
	for _, c := range []struct {
		recognises func([]byte) bool
		text       string
	}{
		{StartsWithDecision, "The user doesn't want to go on"},
		{StartsWithDecision, "patch rejected by user"},
		{IsFileUnchanged, "File unchanged since last read."},
		{IsFileUnchanged, "Wasted call — file unchanged"},
		{IsLocalCommand, "<command-name>/model</command-name>"},
		{IsSummary, "This session is being continued from a previous conversation that ran out of context."},
		{IsCodexContext, "\n  <environment_context>"},
		{IsCodexContext, "# AGENTS.md instructions for /w"},
	} {
		if !c.recognises([]byte(c.text)) {
			t.Errorf("%q is not recognised", c.text)
		}
		for _, other := range []string{"", "notes.txt:3: " + c.text} {
			if c.recognises([]byte(other)) {
				t.Errorf("%q is taken for %q", other, c.text)
			}
		}
	}
}

func TestAnUnknownTagIsNotCodexContext(t *testing.T) {
	if IsCodexContext([]byte("<div> is misaligned")) {
		t.Error("the user's prompt is taken for context")
	}
}

func TestARejectionCountsOnlyNearTheEnd(t *testing.T) {
	room := rejectionWindow - len(rejection)
	for after, want := range map[int]bool{0: true, room: true, room + 1: false} {
		result := "rm -r build: rejected by user" + strings.Repeat(")", after)
		if EndsWithRejection([]byte(result)) != want || EndsWithRejectionString(result) != want {
			t.Errorf("with %d bytes after the phrase, want %v", after, want)
		}
	}
}

func TestMayHoldReminderSeesThroughEscapedBrackets(t *testing.T) {
	for text, want := range map[string]bool{
		"<system-reminder>":             true,
		`"\u003csystem-reminder\u003e"`: true,
		"set a reminder":                false,
	} {
		if MayHoldReminder([]byte(text)) != want || MayHoldReminderString(text) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func TestCutReminderTakesTheFirstCompleteBlock(t *testing.T) {
	const first, second = "<system-reminder>a</system-reminder>", "<system-reminder>b</system-reminder>"
	block, rest, found := CutReminder([]byte("output" + first + second))
	if !found || string(block) != first || string(rest) != second {
		t.Errorf("got %q, then %q", block, rest)
	}
	for _, text := range []string{"output", "<system-reminder>open", "</system-reminder><system-reminder>"} {
		if block, _, found := CutReminder([]byte(text)); found {
			t.Errorf("%q gives %q", text, block)
		}
	}
}

func TestCodexWorkingDir(t *testing.T) {
	for message, want := range map[string]string{
		"<environment_context><cwd>/work/shop</cwd></environment_context>": "/work/shop",
		"<environment_context></environment_context>":                      "",
	} {
		if got := CodexWorkingDir([]byte(message)); got != want {
			t.Errorf("%s gives %q, want %q", message, got, want)
		}
	}
}
