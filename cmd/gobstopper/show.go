package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/fileio"
	"github.com/gobstopper/gobstopper/internal/session/page"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

// showRequest is the part of an output that the command line asks for.
type showRequest struct {
	page.Request
	ref string
	// grep is the text of --grep, which match says how to read.
	grep  string
	match *matchFlags
}

func (*app) showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show REF",
		Short: "Print an archived output or record",
		Long: "Prints the output that a marker stands for, or what `gobstopper search` found. In a pipe the text is exact;\n" +
			"on a terminal its control characters are made harmless. With --lines or --grep, an output that Codex wrapped\n" +
			"in JSON is read as the text inside it.",
		Example: "gobstopper show 3f2a9c1d0b7e4a55\n\n# Part of a long output\ngobstopper show 3f2a9c1d0b7e4a55 --lines 200:260\n\n" +
			"# The lines that match, and three around each\ngobstopper show 3f2a9c1d0b7e4a55 --grep 'FAIL|panic' --regex -C 3\n\n" +
			"# Save a screenshot\ngobstopper show 3f2a9c1d0b7e4a55 --image shot.png",
		Args: oneArgument("one REF, from a marker or from `gobstopper search`"),
	}
	request := showRequest{match: addMatchFlags(cmd)}
	flags := cmd.Flags()
	asJSON := addJSONFlag(cmd)
	lines := flags.String("lines", "", "print only this range of lines: FIRST:LAST, FIRST:, or N for the first N")
	flags.StringVar(&request.grep, "grep", "", "print only the lines that hold this TEXT, with their numbers")
	flags.Var((*sizeFlag)(&request.MaxBytes), "max-bytes", "print at most this many bytes, such as 30k")
	flags.IntVar(&request.MaxLines, "max-lines", 0, "print at most this many lines")
	flags.Var((*sizeFlag)(&request.Offset), "offset", "start at this byte of the text")
	imagePath := addOutputFlag(cmd, "image", "write the output's image to this file, and print nothing")
	imageNumber := flags.Int("image-number", 1, "with --image, take the image with this number")
	for _, paging := range []string{"lines", "grep", "max-bytes", "max-lines", "offset", "json"} {
		cmd.MarkFlagsMutuallyExclusive("image", paging)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		request.ref = args[0]
		request.Lines, err = page.ParseLines(*lines)
		switch {
		case err != nil:
			return usagef("--lines: %v", err)
		case request.MaxBytes < 0 || request.MaxLines < 0 || request.Offset < 0:
			return usagef("--max-bytes, --max-lines and --offset can't be negative")
		case flags.Changed("image-number") && *imagePath == "":
			return usagef("--image-number needs --image FILE")
		case flags.Changed("grep"):
			pattern, err := request.match.compile(request.grep)
			if err != nil {
				return usagef("--grep: %v", err)
			}
			request.Grep = pattern.Grep(request.match.context())
		case slices.ContainsFunc(matchFlagNames, flags.Changed):
			return usagef("--regex, -i, -A, -B and -C need --grep TEXT")
		}
		return withArchive(cmd.Context(), readArchive, func(store *archive.Archive) error {
			output, err := store.Resolve(cmd.Context(), request.ref)
			output.Text = request.Source(output.Text)
			switch {
			case err != nil:
				return err
			case *imagePath != "":
				return saveImage(output.Output, *imageNumber, *imagePath)
			case *asJSON:
				part := request.Of(output.Text)
				return printJSON(cmd, shown{request.ref, string(part.Text), len(output.Text), len(output.Images), part.Next})
			}
			return printOutput(cmd, output.Output, request)
		})
	}
	return cmd
}

// oneArgument is the Args of a command that takes exactly what is described.
func oneArgument(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 || args[0] == "" {
			return usagef("%s takes %s", cmd.Name(), what)
		}
		return nil
	}
}

type shown struct {
	Ref  string `json:"ref"`
	Text string `json:"text"`
	// Bytes is the length of the whole text.
	Bytes      int `json:"bytes"`
	Images     int `json:"images"`
	NextOffset int `json:"next_offset,omitempty"`
}

func printOutput(cmd *cobra.Command, output content.Output, request showRequest) error {
	part := request.Of(output.Text)
	w := cmd.OutOrStdout()
	text := string(part.Text)
	if isTerminal(w) && text != "" {
		text = termtext.Safe(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n")) + "\n"
	}
	if _, err := io.WriteString(w, text); err != nil {
		return err
	}
	hasNote := part.Next > 0 || len(output.Images) > 0
	if hasNote && !isTerminal(w) {
		// Codex reads the two streams apart and joins them as they come, which would put the note in the middle of the text.
		time.Sleep(50 * time.Millisecond)
	}
	if request.Grep != nil && len(output.Text) == 0 {
		notice(cmd, "No line matches.%s", request.match.regexHint(request.grep))
	}
	if part.Beyond {
		notice(cmd, "Nothing is there: the text has %s in %s.", termtext.Plural(len(output.Text), "byte"), termtext.Plural(page.CountLines(output.Text), "line"))
	}
	if part.Next > 0 {
		notice(cmd, "\nThe text has %s. For the next page, run: %s", termtext.Plural(len(output.Text), "byte"), request.nextPageCommand(part.Next))
	}
	if len(output.Images) > 0 {
		notice(cmd, "The output has %s. To save one, add --image FILE.", termtext.Plural(len(output.Images), "image"))
	}
	return nil
}

// nextPageCommand repeats a request from another offset. The ref has been resolved, so it holds nothing that a shell would act on.
func (request showRequest) nextPageCommand(offset int) string {
	command := "gobstopper show " + request.ref
	switch { // without --grep, the offset is already past the first line
	case request.Grep != nil:
		command += " " + request.match.grepArguments(request.grep)
		if request.Lines != (page.Lines{}) {
			command += " --lines " + request.Lines.String()
		}
	case request.Lines.Last > 0:
		command += fmt.Sprintf(" --lines :%d", request.Lines.Last)
	case request.Lines.First > 0: // it is an offset in the text that has those lines
		command += " --lines 1:"
	}
	if request.MaxBytes > 0 {
		command += fmt.Sprintf(" --max-bytes %d", request.MaxBytes)
	}
	if request.MaxLines > 0 {
		command += fmt.Sprintf(" --max-lines %d", request.MaxLines)
	}
	return command + fmt.Sprintf(" --offset %d", offset)
}

func saveImage(output content.Output, number int, path string) error {
	image, err := output.Image(number)
	if err != nil {
		return err
	}
	if image.MediaType == "" {
		return fmt.Errorf("the session holds only the image's address: %.500s", image.Data)
	}
	return fileio.Publish(path, image.Reader())
}
