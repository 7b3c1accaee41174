package client

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
)

// object is a user's JSON settings. Whatever is not set here stays as it was written.
type object map[string]json.RawMessage

func parseObject(data []byte) (object, error) {
	o := object{}
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	if len(data) == 0 {
		return o, nil
	}
	err := json.Unmarshal(data, &o)
	if o == nil { // the text was null
		o = object{}
	}
	return o, err
}

// readObject reads a client's JSON file. A client does without one that it can't read, and says so itself.
func readObject(path ...string) object {
	data, _ := os.ReadFile(filepath.Join(path...))
	o, _ := parseObject(data)
	return o
}

// member is the object under a key, or an empty one.
func (o object) member(key string) object {
	var member object
	if err := json.Unmarshal(o[key], &member); err != nil || member == nil {
		return object{}
	}
	return member
}

// get reads the value at a path into v, and reports whether there was one of that type.
func (o object) get(v any, path ...string) bool {
	if len(path) > 1 {
		return o.member(path[0]).get(v, path[1:]...)
	}
	return json.Unmarshal(o[path[0]], v) == nil
}

func (o object) set(value any, path ...string) {
	if len(path) > 1 {
		member := o.member(path[0])
		member.set(value, path[1:]...)
		value = member
	}
	o[path[0]] = json.RawMessage(encode(value))
}

// extend adds to the end of the list at a path, which it makes if there is none.
func (o object) extend(value any, path ...string) {
	var list []json.RawMessage
	o.get(&list, path...)
	o.set(append(list, json.RawMessage(encode(value))), path...)
}

// encode is for strings, lists and objects, with which it can't fail. A JSON string or list of strings is TOML too.
func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}
