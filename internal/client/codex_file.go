package client

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/protocol"
)

// codexFile is the user's config.toml, as it was read.
type codexFile struct {
	path     string
	exists   bool
	doc      []byte
	settings codexLayer
	// record is nil if Codex is off.
	record *codexRecord
}

// codexBackup is the path of a second copy of the record, for when the user removes the entry and leaves the base URL.
func codexBackup(codexDir string) string { return filepath.Join(codexDir, programName+".json") }

// readCodexFile returns what it could learn, also with an error.
func readCodexFile(codexDir string) (*codexFile, error) {
	f := &codexFile{path: filepath.Join(codexDir, "config.toml")}
	var err error
	f.doc, err = os.ReadFile(f.path)
	_, notThere := os.Lstat(f.path)
	f.exists = notThere == nil
	if err == nil {
		f.settings, err = parseCodexLayer(f.doc)
	}
	f.record = codexRecordOf(f.settings, codexDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return f, fmt.Errorf("can't read %s, which was left alone: %w", f.path, err)
	}
	return f, nil
}

// codexRecordOf returns the record that goes with the user's settings, or nil.
func codexRecordOf(settings codexLayer, codexDir string) *codexRecord {
	var record codexRecord
	if json.Unmarshal([]byte(settings.MCP.Ours.Env.Record), &record) == nil {
		return &record
	}
	backup, _ := os.ReadFile(codexBackup(codexDir)) // without one, Codex is off
	if json.Unmarshal(backup, &record) == nil {
		return &record
	}
	return nil
}

// withoutOurs is the file's text as the user has it.
func (f *codexFile) withoutOurs() []byte {
	if f.record == nil {
		return codexRecord{}.removeFrom(f.doc)
	}
	return f.record.removeFrom(f.doc)
}

// check refuses a text that an edit has made unreadable.
func (f *codexFile) check(edited []byte) error {
	if _, err := parseCodexLayer(edited); err != nil {
		return fmt.Errorf("%s is written in a way that gobstopper can't edit, and was left alone: %w", f.path, err)
	}
	return nil
}

// replace gives the file a new text, unless something else has written to it since it was read.
func (f *codexFile) replace(edited []byte) error {
	protocol.Step("client.replace")
	if now, _ := os.ReadFile(f.path); !bytes.Equal(now, f.doc) { // one that is missing is empty
		return fmt.Errorf("%s changed meanwhile, and was left alone; try again", f.path)
	}
	return fileio.Replace(f.path, edited)
}
