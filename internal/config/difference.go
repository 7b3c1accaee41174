package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Difference writes the TOML that gives a client the policy and the models of want, where config.toml now gives it have.
// It is "" if they are the same. The policy goes in the client's own table, since that wins over [policy].
func Difference(client string, have, want Settings) string {
	var lines []string
	for i := range Keys {
		key := &Keys[i]
		if value := want.Get(key).Value; key.Table == PolicyTable && !bytes.Equal(value, have.Get(key).Value) {
			lines = append(lines, fmt.Sprintf("%s = %s", key.Name, value)) // JSON's scalars and lists are valid TOML
		}
	}
	if len(lines) > 0 {
		lines = slices.Insert(lines, 0, "[provider."+client+"]")
	}
	for _, name := range slices.Sorted(maps.Keys(want.Models)) {
		if table := modelTable(name, want); table != modelTable(name, have) {
			lines = append(lines, table)
		}
	}
	return strings.Join(lines, "\n")
}

// modelTable writes the [model] table of one name as TOML.
func modelTable(name string, s Settings) string {
	// The values were read from JSON, so they can be written as JSON and read again.
	quoted, _ := json.Marshal(name)
	encoded, _ := json.Marshal(s.Models[name])
	var values map[string]json.Number
	_ = json.Unmarshal(encoded, &values)
	table := fmt.Sprintf("[model.%s]", quoted)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		table += fmt.Sprintf("\n%s = %s", key, values[key])
	}
	return table
}
