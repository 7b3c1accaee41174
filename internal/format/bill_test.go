package format

import (
	"reflect"
	"testing"

	"github.com/gobstopper/gobstopper/internal/format/anthropic"
	"github.com/gobstopper/gobstopper/internal/format/chat"
	"github.com/gobstopper/gobstopper/internal/format/responses"
	"github.com/gobstopper/gobstopper/internal/format/wire"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

func TestABillHasEveryRunAtItsOwnPrice(t *testing.T) {
	type tokens = transcript.Tokens
	one := func(t tokens) []transcript.Charge { return []transcript.Charge{{Tokens: t}} }
	start := `{"type":"message_start","message":{"model":"m","usage":{"input_tokens":1,"cache_read_input_tokens":20,"cache_creation_input_tokens":300,` +
		`"cache_creation":{"ephemeral_5m_input_tokens":100,"ephemeral_1h_input_tokens":200},"output_tokens":1,"service_tier":"priority","inference_geo":"global"}}}`
	delta := func(usage string) string { return `{"type":"message_delta","usage":` + usage + `}` }
	for name, c := range map[string]struct {
		dialect   wire.Dialect
		events    []string
		longCache bool
		want      transcript.Bill
	}{
		"writes by their life": {anthropic.Dialect{}, []string{start, delta(`{"output_tokens":9}`)}, true,
			transcript.Bill{Model: "m", Charges: one(tokens{Plain: 1, Read: 20, Written: 100, WrittenLong: 200, Output: 9})}},
		"the rounds of a provider's own tool": {anthropic.Dialect{}, []string{
			start, `{"type":"content_block_start","content_block":{"type":"server_tool_use"}}`,
			delta(`{"input_tokens":5,"cache_read_input_tokens":340,"cache_creation_input_tokens":400,"output_tokens":9,"speed":"fast","inference_geo":"us"}`),
		}, false, transcript.Bill{
			Model: "m", Service: transcript.Service{Fast: true, Region: true},
			Charges: one(tokens{Plain: 5, Read: 340, Written: 200, WrittenLong: 200, Output: 9}),
		}},
		"an advisor and a compaction": {anthropic.Dialect{}, []string{`{"usage":{"input_tokens":3,"output_tokens":4,"iterations":[` +
			`{"type":"compaction","input_tokens":1,"output_tokens":2},{"type":"message","input_tokens":3,"output_tokens":4},` +
			`{"type":"advisor_message","model":"big","input_tokens":5,"output_tokens":6,"cache_creation":null}]}}`}, false,
			transcript.Bill{Charges: []transcript.Charge{
				{Aside: true, Tokens: tokens{Plain: 1, Output: 2}}, {Tokens: tokens{Plain: 3, Output: 4}}, {Model: "big", Aside: true, Tokens: tokens{Plain: 5, Output: 6}},
			}}},
		"iterations that leave the answer out": {anthropic.Dialect{}, []string{`{"usage":{"input_tokens":3,"iterations":[{"type":"compaction","input_tokens":1}]}}`}, false,
			transcript.Bill{Charges: []transcript.Charge{{Aside: true, Tokens: tokens{Plain: 1}}, {Tokens: tokens{Plain: 3}}}}},
		"a model that declined": {anthropic.Dialect{}, []string{`{"usage":{"input_tokens":3,"iterations":[{"type":"message","input_tokens":3},` +
			`{"type":"fallback_message","model":"other","input_tokens":3,"output_tokens":1}]}}`}, false,
			transcript.Bill{Charges: []transcript.Charge{{Model: "other", Tokens: tokens{Plain: 3, Output: 1}}}}},
		"the tier that served, and twelve hours": {responses.Dialect{}, []string{
			`{"type":"response.created","response":{"model":"g","service_tier":"priority","usage":null}}`,
			`{"type":"response.completed","response":{"service_tier":"flex","usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":60,"cache_write_tokens":30},"output_tokens":7}}}`,
		}, true, transcript.Bill{Model: "g", Service: transcript.Service{Slow: true}, Charges: one(tokens{Plain: 10, Read: 60, WrittenLong: 30, Output: 7})}},
		"chat, with more writes than tokens": {chat.Dialect{}, []string{
			`{"service_tier":"priority","usage":{"prompt_tokens":100,"prompt_tokens_details":{"cached_tokens":60,"cache_write_tokens":99},"completion_tokens":7}}`,
		}, false, transcript.Bill{Service: transcript.Service{Fast: true}, Charges: one(tokens{Read: 60, Written: 40, Output: 7})}},
		"no usage": {chat.Dialect{}, []string{`{"choices":[]}`, `{"response":7,"usage":{"iterations":{}}}`}, false, transcript.Bill{}},
	} {
		var reader BillReader
		for _, event := range c.events {
			reader.Add(c.dialect.Event([]byte(event)))
		}
		if got := reader.Bill(c.longCache); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, c.want)
		}
	}
}
