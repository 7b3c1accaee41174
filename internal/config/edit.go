package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/spelling"
	"github.com/gobstopper/gobstopper/internal/tomledit"
)

// Place is where in config.toml a value stands.
type Place struct {
	Key *Key
	// path is the table's name, in its parts, and then the value's.
	path []string
}

func (p Place) String() string { return strings.Join(p.path, ".") }

// IsGeneral reports whether the place is outside any client's own table.
func (p Place) IsGeneral() bool { return p.path[0] != "provider" }

// FindPlace takes a key's name or its flag's, alone or after its table: floor_tokens, policy.floor_tokens,
// provider.codex.floor_tokens. A model's is model.NAME.window_tokens.
func FindPlace(name string) (Place, error) {
	parts := strings.Split(name, ".")
	last := parts[len(parts)-1]
	tables := parts[:len(parts)-1]
	if parts[0] == "model" {
		if len(tables) < 2 {
			return Place{}, errors.New("name the model and its key, as in model.gpt-5.window_tokens")
		}
		model := strings.Trim(strings.Join(tables[1:], "."), `"`)
		return Place{Key: lookup(func(k *Key) bool { return k.Name == "model" }), path: []string{"model", model, last}}, nil
	}
	key := lookup(func(k *Key) bool { return k.Table != "" && (k.Name == last || k.Flag == last && last != "") })
	switch {
	case key == nil:
		return Place{}, unknownKey(last)
	case len(tables) == 0, len(tables) == 1 && tables[0] == key.Table:
		return Place{Key: key, path: []string{key.Table, key.Name}}, nil
	case len(tables) != 2 || tables[0] != "provider" || key.Table != PolicyTable:
		return Place{}, fmt.Errorf("%s belongs under [%s]; name it alone, or as %s.%s", key.Name, key.Table, key.Table, key.Name)
	case providers[tables[1]] == "":
		return Place{}, unknownProvider(tables[1], "")
	}
	return Place{Key: key, path: []string{"provider", tables[1], key.Name}}, nil
}

func unknownKey(name string) error {
	var names []string
	for _, key := range Keys {
		names = append(names, key.Name)
	}
	if meant := spelling.Nearest(name, names); meant != "" {
		return fmt.Errorf("unknown key %q; did you mean %s?", name, meant)
	}
	return fmt.Errorf("unknown key %q; `gobstopper config` lists them", name)
}

// Change is an edit of config.toml that has been checked, and not yet written.
type Change struct {
	path           string
	before, edited []byte
}

// Set gives the value at a place of the file at path, which need not exist. A nil value takes it out. The rest of
// the text stays as it is. It refuses a change after which the settings would be bad, so it can also mend bad ones.
func Set(path string, place Place, value json.RawMessage) (Change, error) {
	data, err := fileio.ReadTextFile(path, maxFileBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Change{}, err
	}
	if _, err := parseTOML(path, data); err != nil {
		return Change{}, err
	}
	edited := withValue(data, place.asWritten(data), value)
	layers := &Layers{byClient: map[string][]Assignment{}}
	err = layers.readTOML(path, edited)
	if err == nil {
		_, err = layers.EveryClient()
	}
	if err != nil {
		return Change{}, fmt.Errorf("%w; the file was left as it was", err)
	}
	return Change{path: path, before: data, edited: edited}, nil
}

// Write makes the change.
func (c Change) Write() error {
	if bytes.Equal(c.edited, c.before) {
		return nil
	}
	return fileio.Replace(c.path, c.edited) // a running proxy must never read half of it
}

// asWritten is the place's path with the name under which a document has the client's table, since Claude Code's has two.
func (p Place) asWritten(doc []byte) []string {
	if p.path[0] != "provider" || tomledit.Has(doc, p.path...) {
		return p.path
	}
	for name, client := range providers {
		other := []string{"provider", name, p.Key.Name}
		onlyOther := tomledit.Has(doc, other[:2]...) && !tomledit.Has(doc, p.path[:2]...)
		if client == providers[p.path[1]] && (onlyOther || tomledit.Has(doc, other...)) {
			return other
		}
	}
	return p.path
}

func withValue(doc []byte, path []string, value json.RawMessage) []byte {
	if value == nil {
		return tomledit.Remove(doc, path...)
	}
	table := path[:len(path)-1]
	isInline := slices.ContainsFunc([]int{1, len(table)}, func(n int) bool { _, found := tomledit.Value(doc, table[:n]...); return found })
	if !tomledit.Has(doc, table...) && !isInline {
		doc = tomledit.AddTable(doc, table...)
	}
	return tomledit.Set(doc, asTOML(value), path...)
}

// asTOML respells a string or a list of them. A number or a Boolean is the same in both languages.
func asTOML(value json.RawMessage) string {
	var text string
	var list []string
	switch {
	case json.Unmarshal(value, &text) == nil:
		return tomledit.String(text)
	case json.Unmarshal(value, &list) == nil:
		return tomledit.Strings(list)
	}
	return string(value)
}
