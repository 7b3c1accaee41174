package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const releaseConfig = ".goreleaser.yaml"

// build is the module as it is compiled for one platform.
type build struct {
	goos, goarch string
	// packages has each package after those that it imports.
	packages []listedPackage
}

// listedPackage is what `go list -json` says of a package.
type listedPackage struct {
	ImportPath string
	Dir        string
	// DepOnly is false for the module's own packages.
	DepOnly   bool
	Standard  bool
	ImportMap map[string]string

	GoFiles, SFiles, HFiles, SysoFiles []string
}

// listBuilds returns a build for each platform that the module at root is released for.
func listBuilds(root string) ([]build, error) {
	config, err := os.ReadFile(filepath.Join(root, releaseConfig))
	if err != nil {
		return nil, err
	}
	systems, err := configList(config, "goos")
	if err != nil {
		return nil, err
	}
	architectures, err := configList(config, "goarch")
	if err != nil {
		return nil, err
	}
	var builds []build
	for _, goos := range systems {
		for _, goarch := range architectures {
			packages, err := listPackages(root, goos, goarch)
			if err != nil {
				return nil, fmt.Errorf("%s/%s: %w", goos, goarch, err)
			}
			builds = append(builds, build{goos, goarch, packages})
		}
	}
	return builds, nil
}

// configList reads the configuration's one line of the form `key: [a, b]`.
func configList(config []byte, key string) ([]string, error) {
	lines := regexp.MustCompile(`(?m)^ *`+key+`: \[(.+)\]`).FindAllSubmatch(config, -1)
	if len(lines) != 1 {
		return nil, fmt.Errorf("%s has %d lines of the form `%s: [...]`, not one", releaseConfig, len(lines), key)
	}
	return strings.Split(string(lines[0][1]), ", "), nil
}

func listPackages(root, goos, goarch string) ([]listedPackage, error) {
	const fields = "ImportPath,Dir,DepOnly,Standard,ImportMap,GoFiles,SFiles,HFiles,SysoFiles"
	var stderr bytes.Buffer
	cmd := exec.Command("go", "list", "-buildvcs=false", "-deps", "-json="+fields, "./...")
	cmd.Dir = root
	cmd.Env = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0")
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w\n%s", err, &stderr)
	}
	var packages []listedPackage
	decoder := json.NewDecoder(bytes.NewReader(out))
	for decoder.More() {
		var pkg listedPackage
		if err := decoder.Decode(&pkg); err != nil {
			return nil, err
		}
		packages = append(packages, pkg)
	}
	return packages, nil
}
