package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/sample"
	"github.com/gobstopper/gobstopper/internal/session"
	"github.com/gobstopper/gobstopper/internal/transcript"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

func (*app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Plan, apply, verify and restore a made-up session, and leave nothing behind",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := os.MkdirTemp("", "gobstopper-demo-")
			if err != nil {
				return err
			}
			err = demo(cmd.Context(), cmd.OutOrStdout(), dir)
			left := "Nothing is left on disk."
			if os.RemoveAll(dir) != nil { // on Windows, a virus scanner may have a file open
				left = "Its folder, " + dir + ", could not be removed."
			}
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "\n%s On a session of your own, try: gobstopper plan latest\n", left)
			}
			return err
		},
	}
}

func demo(ctx context.Context, w io.Writer, dir string) error {
	var original bytes.Buffer
	if err := sample.WriteClaude(&original, sample.Demo()); err != nil {
		return err
	}
	homes := session.Homes{Claude: dir, Codex: dir}
	source := filepath.Join(dir, "session.jsonl")
	if err := os.WriteFile(source, original.Bytes(), 0o600); err != nil {
		return err
	}
	s, err := homes.Open(session.Entry{Path: source}, transcript.Options{})
	if err != nil {
		return err
	}
	defer s.Close()
	fmt.Fprintf(w, "1. Made up a Claude Code session: %s, %s.\n\n2. Planned:\n\n", termtext.Plural(s.Messages, "message"), humanize.Bytes(uint64(s.Doc.Size)))
	policy := plan.Default()
	admitted, err := s.Plan(ctx, session.PlanRequest{Policy: policy})
	if err != nil {
		return err
	}
	p := newPlanReport(s, admitted, policy.Strategy)
	if err := p.print(w); err != nil {
		return err
	}
	store, err := archive.Open(filepath.Join(dir, "archive"))
	if err != nil {
		return err
	}
	defer func() { _ = store.Close() }() // its folder is about to be removed
	made, err := s.WriteCopy(ctx, p.compaction, store, "")
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "\n3. Applied: archived the session and wrote its copy. The first marker reads:\n\n%s\n\n", p.compaction.Elided()[0].Text)
	if err := demoVerify(w, homes, made.Path); err != nil {
		return err
	}
	return demoRestore(ctx, w, store, made.Snapshot, original.Bytes())
}

func demoVerify(w io.Writer, homes session.Homes, path string) error {
	copied, err := homes.Open(session.Entry{Path: path}, transcript.Options{})
	if err != nil {
		return err
	}
	defer copied.Close()
	if len(copied.Findings) > 0 {
		return fmt.Errorf("the demo's copy is irregular: %v", copied.Findings[0])
	}
	fmt.Fprintf(w, "4. Verified the copy: %s, %s, nothing that would stop a resume.\n", termtext.Plural(copied.Messages, "message"), humanize.Bytes(uint64(copied.Doc.Size)))
	return nil
}

func demoRestore(ctx context.Context, w io.Writer, store *archive.Archive, id string, original []byte) error {
	snapshot, err := store.Snapshot(ctx, id)
	if err != nil {
		return err
	}
	doc, err := store.Read(ctx, snapshot.Source.Hash)
	if err != nil {
		return err
	}
	restored, err := doc.Bytes(doc.Whole())
	if err != nil {
		return err
	}
	if !bytes.Equal(restored, original) {
		return errors.New("the restored session differs from the original")
	}
	fmt.Fprintf(w, "5. Restored the original from the archive: all %s are the same.\n", termtext.Plural(len(restored), "byte"))
	return nil
}
