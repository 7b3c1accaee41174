package main

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/gobstopper/gobstopper/internal/config"
)

// settingFlag keeps what was typed, so that config judges a flag exactly as it does a file.
type settingFlag struct {
	key *config.Key
	// standard is the default as JSON, which also tells the type.
	standard string
	given    []string
}

func (f *settingFlag) Set(text string) error {
	f.given = append(f.given, text)
	return nil
}

func (f *settingFlag) String() string { return strings.Trim(f.standard, `"[]`) }

func (f *settingFlag) Type() string {
	if f.key.Switch {
		return "bool"
	}
	switch f.standard[0] {
	case '"':
		return "string"
	case '[':
		return "list"
	case 't', 'f':
		return "bool"
	}
	return "int"
}

// value is what was typed as JSON. What is not of the key's type stays a string, which config refuses.
func (f *settingFlag) value() json.RawMessage {
	last := f.given[len(f.given)-1]
	var value any = last
	switch f.Type() {
	case "list":
		value = splitList(f.given)
	case "bool":
		if yes, err := strconv.ParseBool(last); err == nil {
			value = yes
		}
	case "int":
		if n, ok := config.ParseCount(last); ok {
			value = n
		}
	}
	raw, _ := json.Marshal(value) // none of these types can fail
	return raw
}

// splitList splits at the commas that are outside a glob's braces.
func splitList(given []string) []string {
	list := []string{}
	for _, text := range given {
		depth := 0
		for item := range strings.FieldsFuncSeq(text, func(r rune) bool {
			switch r {
			case '{':
				depth++
			case '}':
				depth--
			}
			return r == ',' && depth == 0
		}) {
			list = append(list, strings.TrimSpace(item))
		}
	}
	return list
}
