package main

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

func addJSONFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print one JSON object")
}

func printJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// notice tells the user something on standard error.
func notice(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.ErrOrStderr(), termtext.Safe(fmt.Sprintf(format, args...)))
}

func printNotices(cmd *cobra.Command, notices []string) {
	for _, text := range notices {
		notice(cmd, "%s", text)
	}
}

func printTable(w io.Writer, rows [][]string) error {
	_, err := io.WriteString(w, termtext.Table(rows))
	return err
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(openFile)
	return ok && term.IsTerminal(int(file.Fd()))
}
