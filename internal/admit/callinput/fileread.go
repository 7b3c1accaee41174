package callinput

import "github.com/gobstopper/gobstopper/internal/jsonspan"

// FileRead is what a call to a tool that reads a file asks for. Path is "" for any other call.
type FileRead struct {
	Tool, Path string
	// Offset is the first line, from 1. A Limit of 0 is all the lines from there.
	Offset, Limit int64
}

// ReadOf returns the read that a call's input asks for.
func ReadOf(tool string, input []byte) FileRead {
	v := jsonspan.Value{Raw: input}
	return FileRead{Tool: tool, Path: v.Get("file_path").String(), Offset: max(v.Get("offset").Int(), 1), Limit: v.Get("limit").Int()}
}

// Whole is the read of all of the same file.
func (r FileRead) Whole() FileRead { return FileRead{Tool: r.Tool, Path: r.Path, Offset: 1} }
