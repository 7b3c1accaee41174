// Command crosscheck lets CI keep every platform building without compiling all the libraries for each in every run.
// It is run at the root of the module, by .ci/release.
//
//	crosscheck types   type-checks the module's packages for each platform of a release
//	crosscheck inputs  prints the hashes of what can break a release although the types are right
package main

import (
	"errors"
	"fmt"
	"os"
)

func main() {
	if len(os.Args) != 2 || (os.Args[1] != "types" && os.Args[1] != "inputs") {
		fmt.Fprintln(os.Stderr, "usage: crosscheck types|inputs")
		os.Exit(2)
	}
	if err := run(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "crosscheck:", err)
		os.Exit(1)
	}
}

func run(verb string) error {
	builds, err := listBuilds(".")
	if err != nil {
		return err
	}
	if verb == "inputs" {
		listing, err := releaseInputs(".", builds)
		if err != nil {
			return err
		}
		_, err = fmt.Print(listing)
		return err
	}
	var faults []error
	for _, b := range builds {
		faults = append(faults, b.typeCheck())
	}
	return errors.Join(faults...)
}
