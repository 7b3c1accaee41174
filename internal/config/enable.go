package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/gobstopper/gobstopper/internal/fileio"
)

// SetEnabled sets enabled under [policy] in the file at path, which it creates if need be. The rest of the text stays as it is.
func SetEnabled(path string, enabled bool) error {
	data, err := fileio.ReadTextFile(path, maxFileBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	edited := withEnabled(data, strconv.FormatBool(enabled))
	if bytes.Equal(edited, data) {
		return nil
	}
	if _, err := parseTOML(path, edited); err != nil {
		return fmt.Errorf("%w; the file was left as it was", err)
	}
	return fileio.Replace(path, edited) // a running proxy must never read half of it
}

// withEnabled returns the document with the value changed or added, however it spells the policy table.
func withEnabled(data []byte, value string) []byte {
	newline := "\n"
	if bytes.Contains(data, []byte("\r\n")) {
		newline = "\r\n"
	}
	splice := func(from, to int, text string) []byte { return slices.Concat(data[:from], []byte(text), data[to:]) }
	switch at := locate(data); {
	case at.value.Length > 0:
		return splice(int(at.value.Offset), int(at.value.Offset+at.value.Length), value)
	case at.header >= 0:
		end := at.header + bytes.IndexAny(slices.Concat(data[at.header:], []byte("\n")), "\r\n")
		return splice(end, end, newline+"enabled = "+value)
	case at.dotted >= 0:
		return splice(at.dotted, at.dotted, PolicyTable+".enabled = "+value+newline)
	case at.inline >= 0:
		return splice(at.inline, at.inline, " enabled = "+value+at.comma)
	}
	gap := ""
	if len(data) > 0 {
		gap = newline
		if !bytes.HasSuffix(data, []byte("\n")) {
			gap += newline
		}
	}
	return splice(len(data), len(data), gap+"["+PolicyTable+"]"+newline+"enabled = "+value+newline)
}

// places says where a document has the policy table. An offset is -1 for a spelling that it does not use.
type places struct {
	// value is that of policy.enabled.
	value unstable.Range
	// header is in the line [policy], dotted starts a line policy.KEY = ..., and inline follows the brace of policy = {...}.
	header, dotted, inline int
	// comma is what must follow a new first member of the inline table.
	comma string
}

func locate(data []byte) places {
	at := places{header: -1, dotted: -1, inline: -1}
	var parser unstable.Parser
	var table []string
	parser.Reset(data)
	for parser.NextExpression() {
		node := parser.Expression()
		key, offset := keyOf(node)
		if node.Kind != unstable.KeyValue {
			table = key
			if slices.Equal(key, []string{PolicyTable}) {
				at.header = offset
			}
			continue
		}
		key = slices.Concat(table, key)
		value := node.Value()
		switch {
		case key[0] != PolicyTable:
		case slices.Equal(key[1:], []string{"enabled"}):
			at.value = value.Raw
		case len(key) == 1 && value.Kind == unstable.InlineTable:
			at.inline = int(value.Raw.Offset) + 1
			for members := value.Children(); members.Next(); {
				at.comma = ","
				if key, _ := keyOf(members.Node()); slices.Equal(key, []string{"enabled"}) {
					at.value = members.Node().Value().Raw
				}
			}
		case len(table) == 0 && at.dotted < 0:
			at.dotted = offset
		}
	}
	return at
}

// keyOf returns the parts of a header's or a member's key, and where the first of them starts.
func keyOf(node *unstable.Node) (parts []string, offset int) {
	for key := node.Key(); key.Next(); {
		parts = append(parts, string(key.Node().Data))
		if len(parts) == 1 {
			offset = int(key.Node().Raw.Offset)
		}
	}
	return parts, offset
}
