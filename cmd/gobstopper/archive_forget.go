package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/session/catalog"
	"github.com/gobstopper/gobstopper/internal/session/erase"
	"github.com/gobstopper/gobstopper/internal/ui/termtext"
)

func archiveForgetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "forget SESSION|REF",
		Short: "Erase a session, or one output, from the archive",
		Long: "Removes every snapshot and cut of a session and overwrites their bytes, even if markers still point at\n" +
			"them. SESSION may also be the id of one of its snapshots. Given the REF of a marker or a match, it erases\n" +
			"that output wherever it is stored; that is a preview unless --yes. No proxy or hook stores either again.\n" +
			"The client's own files are not touched.",
		Example: "gobstopper archive forget 5a3b1e00\n\n# One output that held a secret\ngobstopper archive forget 3f2a9c1d0b7e4a55 --yes",
		Args:    oneArgument(`one SESSION, by its id, the start of that, its path or "latest", or the REF of one output`),
	}
	asJSON := addJSONFlag(cmd)
	yes := cmd.Flags().BoolP("yes", "y", false, "really erase an output; for a session, do not ask first on a terminal")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		isOutput, err := namesOutput(cmd, args[0])
		if err != nil {
			return err
		}
		open := changeArchive
		if isOutput && !*yes {
			open = readArchive
		}
		return withArchive(cmd.Context(), open, func(store *archive.Archive) error {
			if isOutput {
				return forgetOutput(cmd, store, args[0], *yes, *asJSON)
			}
			target, err := findSession(cmd, store, args[0])
			if err == nil {
				return forgetSession(cmd, store, *target, *yes, *asJSON)
			}
			if !errors.Is(err, archive.ErrNotFound) {
				return err
			}
			if _, refErr := store.Resolve(cmd.Context(), args[0]); errors.Is(refErr, archive.ErrErased) {
				err = refErr
			}
			return errors.Join(err, finishForget(cmd, store))
		})
	}
	return cmd
}

// namesOutput reports whether a name is the ref of an output. One that could also start a session's id is refused.
func namesOutput(cmd *cobra.Command, name string) (isOutput bool, err error) {
	err = withArchive(cmd.Context(), readArchive, func(store *archive.Archive) error {
		_, refErr := store.Resolve(cmd.Context(), name)
		_, sessionErr := findSession(cmd, store, name)
		if refErr == nil && sessionErr == nil {
			return fmt.Errorf("%s starts both an output's ref and a session's id; give more of it", name)
		}
		isOutput = !errors.Is(refErr, archive.ErrNotFound) && errors.Is(sessionErr, archive.ErrNotFound)
		return nil
	})
	return isOutput, err
}

func forgetSession(cmd *cobra.Command, store *archive.Archive, target archive.Session, yes, asJSON bool) error {
	if !yes {
		agreed := confirm(cmd, "Erase session "+cmp.Or(target.ID, target.Path)+" from the archive for good?")
		if !agreed {
			return errors.New("nothing was removed")
		}
	}
	cacheErr := catalog.Forget(catalog.CachePath(), target.Is) // first, since the session's name may not outlive an interruption
	done := showProgress(cmd, "Erasing")
	forgotten, err := erase.Session(cmd.Context(), store, target)
	done()
	if err != nil {
		return err
	}
	notices := append(forgetWarnings(forgotten), leftoverWarnings(store, "the session")...)
	if cacheErr != nil {
		notices = append(notices, "warning: its title may still be in list's cache; delete that file: "+cacheErr.Error())
	}
	return reportRemoval(cmd, forgotten.Removal, true, asJSON, notices...)
}

// leftoverWarnings names the files that may still hold what was erased.
func leftoverWarnings(store *archive.Archive, what string) (notices []string) {
	for _, path := range store.Leftovers() {
		notices = append(notices, "warning: "+path+", which a repair left, may still hold "+what+"; delete it to erase that too")
	}
	return notices
}

// finishForget is for a name that stands for nothing, as it may once a forget has been interrupted.
func finishForget(cmd *cobra.Command, store *archive.Archive) error {
	done := showProgress(cmd, "Erasing")
	finished, err := store.FinishForget(cmd.Context())
	done()
	if finished && err == nil {
		notice(cmd, "An earlier forget had been interrupted. It is now finished.")
	}
	return err
}

// confirm asks a person at a terminal. A script is not asked.
func confirm(cmd *cobra.Command, question string) bool {
	if !isTerminal(os.Stdin) || !isTerminal(cmd.ErrOrStderr()) {
		return true
	}
	fmt.Fprint(cmd.ErrOrStderr(), termtext.Line(question), " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // the end of input is a no
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case text := <-answer:
		return text == "y" || text == "yes"
	case <-cmd.Context().Done():
		return false
	}
}

func forgetWarnings(f archive.Forgotten) (notices []string) {
	for _, c := range f.Copies {
		notices = append(notices, "warning: the markers in the copy "+c.Path+" can no longer be resolved")
	}
	if f.Cuts > 0 {
		notices = append(notices, "warning: the proxy's cuts are gone too, and it makes no new ones. If the session is resumed it sends its whole history, which may not fit the model's window")
	}
	for _, s := range f.Related {
		text := "warning: session " + cmp.Or(s.Session, s.Path) + " repeats part of it and is still in the archive; forget it too to erase that part"
		if !slices.Contains(notices, text) {
			notices = append(notices, text)
		}
	}
	return notices
}
