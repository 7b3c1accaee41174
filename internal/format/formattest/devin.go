package formattest

import (
	"bytes"
	"database/sql"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/gobstopper/gobstopper/internal/format/atif"
	"github.com/gobstopper/gobstopper/internal/format/devin"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/session/devinstore"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// devinExport is a Devin session as the engine sees it: exported to ATIF.
type devinExport struct{ atif.Format }

func (devinExport) Name() string { return "devin" }

// writeDevinExport saves the conversation in a real store, reads its rows back, and exports them.
func writeDevinExport(w io.Writer, c sample.Conversation) error {
	dir, err := os.MkdirTemp("", "gobstopper-devin-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	store := filepath.Join(dir, "sessions.db")
	db, err := sql.Open("sqlite", store+"?_pragma=synchronous(off)&_pragma=journal_mode(memory)")
	if err != nil {
		return err
	}
	if err := errors.Join(sample.SaveDevin(db, c), db.Close()); err != nil {
		return err
	}
	var rows bytes.Buffer
	if err := (devinstore.Reader{}).Rows(&rows, store, c.ID); err != nil {
		return err
	}
	_, err = devin.Export(w, transcript.FromBytes(rows.Bytes()))
	return err
}
