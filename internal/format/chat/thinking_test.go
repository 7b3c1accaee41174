package chat

import (
	"testing"

	"github.com/gobstopper/gobstopper/internal/admit"
	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

func TestWithheldThinkingGoesFromEveryMemberThatHoldsIt(t *testing.T) {
	const user = `{"role":"user","content":"Go"}`
	for message, want := range map[string]string{
		`,{"reasoning":"hm","role":"assistant","content":"Yes","reasoning_details":[{"signature":"s"}]}`:  `,{"role":"assistant","content":"Yes"}`,
		`,{"role":"assistant","thinking_blocks":[{}],"reasoning_content":"hm","tool_calls":[{"id":"c"}]}`: `,{"role":"assistant","tool_calls":[{"id":"c"}]}`,
		`,{"role":"assistant","content":null,"reasoning_opaque":"s"}`:                                     ``,
		`,{"role":"assistant","content":"Yes","reasoning_content":"","reasoning_details":[]}`:             `,{"role":"assistant","content":"Yes","reasoning_content":"","reasoning_details":[]}`,
	} {
		request, err := engine.Load(Format{}, transcript.FromBytes([]byte(`{"messages":[`+user+message+`,`+user+`]}`)), transcript.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var prior admit.Prior
		for i, item := range request.Items {
			if item.Kind == transcript.Thinking {
				prior.Withhold = append(prior.Withhold, i)
			}
		}
		cut, err := request.Admit(engine.Request{Prior: prior})
		if err != nil {
			t.Fatal(err)
		}
		got, err := cut.Spliced(t.Context())
		if err != nil || string(got) != `{"messages":[`+user+want+`,`+user+`]}` {
			t.Errorf("%s gives %s and %v", message, got, err)
		}
	}
}
