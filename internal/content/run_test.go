package content

import "testing"

func TestWrappedOutputIsReadAsItsText(t *testing.T) {
	const script = "Script completed\nWall time 0.1 seconds\nOutput:\n"
	const result = `{"chunk_id":"9a","wall_time_seconds":0.1,"exit_code":0,"original_token_count":3,"output":"a \"b\"\nc\n"}`
	const text = "a \"b\"\nc\n"
	for output, want := range map[string]string{
		result:                   text,
		script + result:          text,
		script + result + result: text + text,
		script + "### one" + result + "\nand {this}":                        "### one\n" + text + "and {this}",
		script + `[{"status":"fulfilled","value":` + result + `}]`:          "status: fulfilled\n" + text,
		script + "{\n  \"name\": \"x\",\n  \"output\": \"a\\nb\"\n}":        "name: x\na\nb",
		script + `{"file":"a.go","text":"a\nb"}`:                            "file: a.go\na\nb",
		script + `"a\nb"`:                                                   "a\nb",
		script + `{"torn": ` + "\n" + result:                                "{\"torn\": \n" + text,
		`{"output":"a\nb","metadata":{"exit_code":1,"duration_seconds":0}}`: "a\nb",
	} {
		if got, wrapped := Readable([]byte(output)); string(got) != want || !wrapped {
			t.Errorf("%q is read as %q", output, got)
		}
	}
	for _, output := range []string{
		"", script + "plain\n", script + "{\n  \"scripts\": \"a\\nb\"\n}", script + `{"output":"torn`, `{"output":"a\nb"}`, "log:\n" + result,
		script + "{\n  \"output\": \"dist\"\n}", script + `{"exit_code":7,"output":"x"}` + "\n{}",
		"Wall time: 1 seconds\nOutput:\n" + result,
	} {
		if got, wrapped := Readable([]byte(output)); string(got) != output || wrapped {
			t.Errorf("%q is read as %q", output, got)
		}
	}
}
