package engine

import (
	"bytes"

	"github.com/gobstopper/gobstopper/internal/admit/callinput"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// input returns the input of a result's call, or nothing if the history lacks the call.
func (t *Transcript) input(result int) ([]byte, error) {
	call := t.Items[result].Call
	if call < 0 || call >= len(t.Items) {
		return nil, nil
	}
	return t.Doc.Bytes(t.Items[call].Span)
}

// hashes remembers one hash of each result. Nil remembers nothing.
type hashes map[int][32]byte

func (h hashes) of(result int, work func() ([32]byte, error)) ([32]byte, error) {
	if hash, known := h[result]; known {
		return hash, nil
	}
	hash, err := work()
	if h != nil && err == nil {
		h[result] = hash
	}
	return hash, err
}

func (t *Transcript) callKey(result int) ([32]byte, error) {
	return t.callKeys.of(result, func() ([32]byte, error) {
		input, err := t.input(result)
		return callinput.Key(t.Items[result].Tool, input), err
	})
}

// body is an output's text without the header in which Codex gives each run's time and id.
func body(text []byte) []byte {
	const longestHeader, end = 256, "\nOutput:\n"
	if header, _, found := bytes.Cut(text[:min(len(text), longestHeader)], []byte(end)); found && bytes.Contains(header, []byte("Wall time")) {
		return text[len(header)+len(end):]
	}
	return text
}

// bodyHash is the same for two results that say the same.
func (t *Transcript) bodyHash(result int) ([32]byte, error) {
	return t.bodyHashes.of(result, func() ([32]byte, error) {
		output, err := t.Read(result)
		output.Text = body(output.Text)
		return output.Hash(), err
	})
}

// fileRead is what a call to a tool that reads a file asks for. A limit of 0 is all of it.
type fileRead struct {
	tool, path    string
	offset, limit int64
}

func readOf(tool string, input []byte) fileRead {
	v := jsonspan.Value{Raw: input}
	return fileRead{tool, v.Get("file_path").String(), max(v.Get("offset").Int(), 1), v.Get("limit").Int()}
}

func (r fileRead) whole() fileRead { return fileRead{r.tool, r.path, 1, 0} }

// PointedAt maps each "file unchanged" result to the newest result before it that holds the same read, or
// else a read of the same file. restored reports whether such a result was given the text that it pointed at.
func (t *Transcript) PointedAt(restored func(i int) bool) (map[int]int, error) {
	tools := map[string]bool{}
	for i := range t.Items {
		if t.Items[i].Unchanged {
			tools[t.Items[i].Tool] = true
		}
	}
	targets, sameRead, sameFile := map[int]int{}, map[fileRead]int{}, map[fileRead]int{}
	for i := range t.Items {
		item := &t.Items[i]
		if item.Kind != transcript.Result || item.Failed || !tools[item.Tool] {
			continue
		}
		input, err := t.input(i)
		if err != nil {
			return nil, err
		}
		switch read := readOf(item.Tool, input); {
		case read.path == "":
		case !item.Unchanged || restored(i):
			sameRead[read], sameFile[read.whole()] = i, i
		default:
			if target, ok := sameRead[read]; ok {
				targets[i] = target
			} else if target, ok := sameFile[read.whole()]; ok {
				targets[i] = target
			}
		}
	}
	return targets, nil
}

// keepPointedAt keeps the reads that "file unchanged" results send the agent back to.
func (t *Transcript) keepPointedAt() error {
	targets, err := t.PointedAt(func(int) bool { return false })
	for _, i := range targets {
		if t.Items[i].Keep == transcript.Eligible {
			t.Items[i].Keep = transcript.KeepPointedAt
		}
	}
	return err
}
