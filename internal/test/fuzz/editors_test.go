package fuzz

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/gobstopper/gobstopper/internal/archive/dbfile"
	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/format"
	"github.com/gobstopper/gobstopper/internal/tomledit"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// The first line is KEY=TEXT, and the rest a file. A change that is accepted is in effect afterwards, for some client.
func oneSetting(t *testing.T, data []byte) bool {
	line, file, _ := bytes.Cut(data, []byte("\n"))
	name, text, _ := strings.Cut(string(line), "=")
	place, err := config.FindPlace(name)
	if err != nil || place.Key.Table == "" {
		return false
	}
	if n, isCount := config.ParseCount(text); isCount && !strings.ContainsAny(text, "0123456789") {
		t.Errorf("%q is read as %d", text, n)
	}
	sources := config.Sources{Config: saved(t, "config.toml", file)}
	value := must(json.Marshal(strings.ToValidUTF8(text, "")))
	change, err := config.Set(sources.Config, place, value)
	if err != nil {
		return false
	}
	must(0, change.Write())
	for _, settings := range must(sources.EveryClient()) {
		got := settings.Get(place.Key).Value
		if bytes.Equal(got, value) || got[0] != '"' || text == "" {
			return true
		}
	}
	t.Errorf("no client has %s", value)
	return true
}

func isTOML(doc []byte) bool {
	var parsed any
	return toml.Unmarshal(bytes.TrimPrefix(doc, []byte("\ufeff")), &parsed) == nil
}

// A new value can be read back, and taking it out gives the same bytes again.
func tomlEdit(t *testing.T, doc []byte) bool {
	if !isTOML(doc) {
		return false
	}
	for _, key := range [][]string{{"new"}, {"a", "new"}, {"x", "y", "new"}} {
		edited := tomledit.Set(doc, `"v"`, key...)
		if tomledit.Has(doc, key...) || !isTOML(edited) { // its callers refuse that, as where a is a number
			continue
		}
		if got := tomledit.Text(edited, key...); got != "v" {
			t.Errorf("%q has %q at %q", edited, got, key)
		}
		if undone := tomledit.Remove(edited, key...); !bytes.Equal(undone, doc) {
			t.Errorf("%q is left of %q", undone, edited)
		}
	}
	return true
}

// A refusal is read alike whatever space stands around it.
func refusal(t *testing.T, data []byte) bool {
	rejected := format.RejectionOf(data)
	if again := format.RejectionOf(append([]byte(" "), data...)); json.Valid(data) && again != rejected {
		t.Errorf("it is read as %v and as %v", rejected, again)
	}
	return rejected != transcript.NotRejected
}

// Any bytes may stand where a database's page should. Scrubbing a page leaves the rows that can be saved from it.
func databasePage(t *testing.T, data []byte) bool {
	const size, number = 512, 3
	page := append(bytes.Clone(data), make([]byte, size)...)[:size]
	rowsIn := func(page []byte) (rows string) {
		file := dbfile.File{PageSize: size, Pages: number, Read: func(n uint32) ([]byte, error) {
			if n != number {
				return make([]byte, size), nil
			}
			return page, nil
		}}
		must(dbfile.NewSalvager(file).Rows(number, func(row dbfile.Row) error {
			rows += fmt.Sprintln(row)
			return nil
		}))
		return rows
	}
	rows := rowsIn(page)
	scrubbed, err := dbfile.Scrubbed(page)
	if err == nil && rowsIn(scrubbed) != rows {
		t.Errorf("the rows were\n%sand are\n%s", rows, rowsIn(scrubbed))
	}
	return rows != ""
}
