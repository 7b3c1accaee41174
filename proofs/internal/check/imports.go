package check

import (
	"bytes"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
)

// listedPackage is what `go list -json` says of a package.
type listedPackage struct {
	Dir    string
	Module struct {
		Main bool
		Dir  string
	}
	SFiles, HFiles, EmbedFiles, IgnoredOtherFiles []string
}

// testImports returns, as sources, the product's packages that the tests in dir import, directly or not, with their
// assembly and embedded files. Assembly for other platforms counts too, so that the list is the same on each.
func (t Tree) testImports(dir string) ([]string, error) {
	listed, err := t.command(dir, "go", "list", "-buildvcs=false", "-deps", "-test", "-json=Dir,Module,SFiles,HFiles,EmbedFiles,IgnoredOtherFiles")
	if err != nil {
		return nil, err
	}
	var sources []string
	decoder := json.NewDecoder(bytes.NewReader(listed))
	for decoder.More() {
		var pkg listedPackage
		if err := decoder.Decode(&pkg); err != nil {
			return nil, err
		}
		if !pkg.Module.Main {
			continue
		}
		relative, err := filepath.Rel(pkg.Module.Dir, pkg.Dir)
		if err != nil {
			return nil, err
		}
		source := filepath.ToSlash(relative)
		sources = append(sources, source)
		for _, name := range slices.Concat(pkg.SFiles, pkg.HFiles, pkg.EmbedFiles, pkg.IgnoredOtherFiles) {
			sources = append(sources, path.Join(source, name))
		}
	}
	return sources, nil
}
