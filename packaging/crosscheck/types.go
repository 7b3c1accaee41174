package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
)

// typeCheck checks the module's own packages in full. Of the libraries it checks only the declarations,
// which is what makes it so much quicker than compiling.
func (b build) typeCheck() error {
	positions := token.NewFileSet()
	checked := map[string]*types.Package{"unsafe": types.Unsafe}
	for _, pkg := range b.packages {
		if pkg.ImportPath == "unsafe" {
			continue
		}
		files, err := pkg.parse(positions)
		if err != nil {
			return err
		}
		var faults []error
		config := types.Config{
			IgnoreFuncBodies: pkg.DepOnly,
			Importer:         importer{checked, pkg.ImportMap},
			Sizes:            types.SizesFor("gc", b.goarch),
			Error:            func(err error) { faults = append(faults, err) },
		}
		result, err := config.Check(pkg.ImportPath, positions, files, nil)
		if err != nil {
			return fmt.Errorf("%s/%s: %w", b.goos, b.goarch, errors.Join(faults...))
		}
		checked[pkg.ImportPath] = result
	}
	return nil
}

func (pkg listedPackage) parse(positions *token.FileSet) ([]*ast.File, error) {
	var files []*ast.File
	for _, name := range pkg.GoFiles {
		file, err := parser.ParseFile(positions, filepath.Join(pkg.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// importer gives one package those that were checked before it.
type importer struct {
	checked map[string]*types.Package
	// vendored holds the real path of each import that the standard library vendors.
	vendored map[string]string
}

func (i importer) Import(path string) (*types.Package, error) {
	pkg, ok := i.checked[cmp.Or(i.vendored[path], path)]
	if !ok {
		return nil, fmt.Errorf("go list did not give %s before its importer", path)
	}
	return pkg, nil
}
