package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strconv"

	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/tomledit"
)

// SetEnabled sets enabled under [policy] in the file at path, which it creates if need be. The rest of the text stays as it is.
func SetEnabled(path string, enabled bool) error {
	data, err := fileio.ReadTextFile(path, maxFileBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	edited := data
	if !tomledit.Has(edited, PolicyTable) {
		edited = tomledit.AddTable(edited, PolicyTable)
	}
	edited = tomledit.Set(edited, strconv.FormatBool(enabled), PolicyTable, "enabled")
	if bytes.Equal(edited, data) {
		return nil
	}
	if _, err := parseTOML(path, edited); err != nil {
		return fmt.Errorf("%w; the file was left as it was", err)
	}
	return fileio.Replace(path, edited) // a running proxy must never read half of it
}
