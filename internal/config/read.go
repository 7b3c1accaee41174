package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/spelling"
)

// table is a TOML table or a JSON object whose values are yet to be read.
type table map[string]json.RawMessage

func (t table) names() []string { return slices.Sorted(maps.Keys(t)) }

func asTable(raw json.RawMessage, origin string) (table, error) {
	if raw == nil {
		return nil, nil
	}
	var t table
	if err := json.Unmarshal(raw, &t); err != nil {
		return nil, fmt.Errorf("%s must be a table of keys and values, not %.60s", origin, raw)
	}
	return t, nil
}

// readTable reads the keys that belong in the table of this name.
func readTable(name string, raw json.RawMessage, origin string) ([]Assignment, error) {
	t, err := asTable(raw, origin)
	if err != nil {
		return nil, err
	}
	return t.assignments(name, origin)
}

func (t table) assignments(tableName, origin string) ([]Assignment, error) {
	var assignments []Assignment
	for _, name := range t.names() {
		a := Assignment{lookup(func(k *Key) bool { return k.Table == tableName && k.Name == name }), wholeNumber(withCounts(name, t[name])), origin}
		if a.Key == nil {
			return nil, fmt.Errorf("unknown key %q = %.60s (%s); %s", name, t[name], origin, suggest(tableName, name))
		}
		if string(a.Value) == "null" { // how a host's JSON leaves a key unset
			continue
		}
		if err := a.check(); err != nil {
			return nil, err
		}
		assignments = append(assignments, a)
	}
	return assignments, nil
}

// wholeNumber respells 2000.0 or 2e3, as a host's JSON writer may have it, as 2000. Any other value stays as it is.
func wholeNumber(raw json.RawMessage) json.RawMessage {
	n, err := strconv.ParseFloat(string(raw), 64)
	if err != nil || n != float64(int32(n)) {
		return raw
	}
	return strconv.AppendInt(nil, int64(n), 10)
}

func suggest(tableName, name string) string {
	if key := lookup(func(k *Key) bool { return k.Name == name && k.Table != "" }); key != nil {
		return "it belongs under [" + key.Table + "] in config.toml"
	}
	var names []string
	if tableName == "" {
		names = []string{PolicyTable, "provider", ProxyTable, ArchiveTable}
	}
	for _, key := range Keys {
		if key.Table == tableName {
			names = append(names, key.Name)
		}
	}
	if meant := spelling.Nearest(name, names); meant != "" {
		return "did you mean " + meant + "?"
	}
	return "the keys there are " + strings.Join(names, ", ")
}

// parseTOML returns the top of a TOML document.
func parseTOML(path string, data []byte) (table, error) {
	var document any
	if err := toml.Unmarshal(data, &document); err != nil {
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := at.Position()
			path += fmt.Sprintf(": line %d, column %d", line, column)
		}
		return nil, fmt.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "toml: "))
	}
	raw, err := json.Marshal(document)
	if err != nil {
		return nil, fmt.Errorf("%s: no setting may be inf or nan", path)
	}
	return asTable(raw, path)
}

func (l *Layers) readTOML(path string, data []byte) error {
	top, err := parseTOML(path, data)
	if err != nil {
		return err
	}
	for _, name := range top.names() {
		var read []Assignment
		switch name {
		case PolicyTable, ProxyTable, ArchiveTable:
			read, err = readTable(name, top[name], path+" ["+name+"]")
		case "provider":
			err = l.readProviders(path, top[name])
		default:
			read, err = table{name: top[name]}.assignments("", path)
		}
		if err != nil {
			return err
		}
		l.general = append(l.general, read...)
	}
	return nil
}

func (l *Layers) readProviders(path string, raw json.RawMessage) error {
	tables, err := asTable(raw, path+" [provider]")
	if err != nil {
		return err
	}
	for _, name := range tables.names() {
		client, known := providers[name]
		if !known {
			return unknownProvider(name, " ("+path+")")
		}
		read, err := readTable(PolicyTable, tables[name], path+" [provider."+name+"]")
		if err != nil {
			return err
		}
		for _, a := range read {
			if n := slices.IndexFunc(l.byClient[client], func(b Assignment) bool { return b.Key == a.Key }); n >= 0 {
				return fmt.Errorf("%v, and %v; both tables are for one client, so remove one of the two", l.byClient[client][n], a)
			}
		}
		l.byClient[client] = append(l.byClient[client], read...)
	}
	return nil
}

func unknownProvider(name, where string) error {
	return fmt.Errorf("unknown provider %q%s; the providers are %s", name, where, strings.Join(slices.Sorted(maps.Keys(providers)), ", "))
}

// ReadHost reads extensions.gobstopper in a host's config.json, and ignores the rest of that file.
func ReadHost(path string) ([]Assignment, error) {
	data, err := fileio.ReadTextFile(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	c := jsonspan.New(data, 0)
	root := c.Value()
	if err := c.Explain(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if root.Raw[0] != '{' {
		return nil, fmt.Errorf("%s: a host's settings must be a JSON object", path)
	}
	return readTable(PolicyTable, root.Get("extensions").Get("gobstopper").Raw, path+" extensions.gobstopper")
}
