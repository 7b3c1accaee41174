package tomledit

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

// spellings holds documents without the key a.b.c, each with the document that setting it gives.
var spellings = map[string]string{
	"":                                      "a.b.c = 1\n",
	"# only a comment":                      "# only a comment\na.b.c = 1",
	"x = 0 # note\n\n[t]\ny = 0\n":          "x = 0 # note\na.b.c = 1\n\n[t]\ny = 0\n",
	"#:schema url\n[t]\n":                   "#:schema url\na.b.c = 1\n[t]\n",
	"# file\n\n# about t\n[t]\n":            "# file\n\na.b.c = 1\n# about t\n[t]\n",
	"[a]\nx = [\n 1,\n] # end\n[t]":         "[a]\nx = [\n 1,\n] # end\nb.c = 1\n[t]",
	"[ a . 'b' ] # note":                    "[ a . 'b' ] # note\nc = 1",
	"[a.other]\nx = 0\n":                    "a.b.c = 1\n[a.other]\nx = 0\n",
	"a.b.x = 0\nz = 0\n":                    "a.b.x = 0\na.b.c = 1\nz = 0\n",
	"a = { x = 0 }\nz = 0":                  "a = { x = 0, b.c = 1 }\nz = 0",
	"a = { b = {}, x = 0 }":                 "a = { b = {c = 1}, x = 0 }",
	"a = { x = { y = 0 } }":                 "a = { x = { y = 0 }, b.c = 1 }",
	"x = '''\n[a.b]\nc = 2\n'''\n":          "x = '''\n[a.b]\nc = 2\n'''\na.b.c = 1\n",
	"[[t]]\na.b.c = 2\n":                    "a.b.c = 1\n[[t]]\na.b.c = 2\n",
	"[a]\nx = 0\n[a.b]\ny = 0\n[a.b.d]\n":   "[a]\nx = 0\n[a.b]\ny = 0\nc = 1\n[a.b.d]\n",
	"x = { y = 0 } # note\n[t]\nz = 0 # z ": "x = { y = 0 } # note\na.b.c = 1\n[t]\nz = 0 # z ",
}

// asSaved gives a document as editors save it.
func asSaved(doc string) []string {
	return []string{doc, byteOrderMark + doc, strings.ReplaceAll(doc, "\n", "\r\n")}
}

func decode(doc []byte) (top struct{ A struct{ B struct{ C int } } }, err error) {
	return top, toml.Unmarshal(bytes.TrimPrefix(doc, []byte(byteOrderMark)), &top)
}

func TestSetFindsTheTableAndRemoveUndoesIt(t *testing.T) {
	for doc, want := range spellings {
		for i, before := range asSaved(doc) {
			after := Set([]byte(before), "1", "a", "b", "c")
			top, err := decode(after)
			if err != nil || top.A.B.C != 1 || strings.Contains(doc, "\n") && string(after) != asSaved(want)[i] || i == 0 && string(after) != want {
				t.Errorf("%q became %q, want %q; %v", before, after, asSaved(want)[i], err)
			}
			changed := Set(after, "22", "a", "b", "c")
			if value, _ := Value(changed, "a", "b", "c"); value != "22" || len(changed) != len(after)+1 {
				t.Errorf("a second value gave %q", changed)
			}
			if again := Remove(changed, "a", "b", "c"); string(again) != before {
				t.Errorf("%q came back as %q", before, again)
			}
		}
	}
}

func TestATableComesAndGoesWithoutATrace(t *testing.T) {
	for doc := range spellings {
		for _, before := range asSaved(doc) {
			added := AddTable([]byte(before), "new", "with.dot")
			filled := SetWithComment(added, `"x"`, "why", "new", "with.dot", "k")
			if string(RemoveIfEmpty(added, "new", "with.dot")) != before || !bytes.Equal(RemoveIfEmpty(filled, "new", "with.dot"), filled) ||
				!bytes.Contains(filled, []byte(`k = "x" # why`)) {
				t.Errorf("%q became %q", before, filled)
			}
			if again := Remove(filled, "new"); string(again) != before || Has(again, "new") {
				t.Errorf("%q came back as %q", before, again)
			}
		}
	}
}

func TestRemoveTakesATableHoweverItIsSpelled(t *testing.T) {
	for before, want := range map[string]string{
		"x = 0\n\n[a]\ny = 1\n\n[a.b]\nz = 2\n# about t\n[t]\n": "x = 0\n# about t\n[t]\n",
		"t = { a = 0 }\na = { b = 1 }\n":                        "t = { a = 0 }\n",
	} {
		if got := Remove([]byte(before), "a"); string(got) != want {
			t.Errorf("%q became %q, want %q", before, got, want)
		}
	}
	if got := Remove([]byte("t = { a = 0, b = 1 }"), "t", "a"); string(got) != "t = { b = 1 }" {
		t.Errorf("removing a first member gave %q", got)
	}
}

func TestStringsReadBack(t *testing.T) {
	want := []string{"", `C:\Users\x`, `{"a":"\""}`, `both ' and "`, "a&b<c>\n\x7f\x01é\u2028"}
	var got struct{ K []string }
	if err := toml.Unmarshal([]byte("k = "+Strings(want)), &got); err != nil || !reflect.DeepEqual(got.K, want) {
		t.Errorf("%s read back as %q; %v", Strings(want), got.K, err)
	}
}

func TestAnInsertedTableLeavesTheEndAsItWas(t *testing.T) {
	for doc := range spellings {
		for _, before := range asSaved(doc) {
			if !CanInsertTable([]byte(before), "new") {
				continue
			}
			filled := Set(InsertTable([]byte(before), "new"), `"x"`, "new", "k")
			if Text(filled, "new", "k") != "x" || Has(append(filled, "\nlater = 1"...), "new", "later") || string(Remove(filled, "new")) != before {
				t.Errorf("%q became %q, and then %q", before, filled, Remove(filled, "new"))
			}
		}
	}
}
