package project

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// Roots returns the folders from which any module may import, folders of scripts last.
func (p *Project) Roots() []string {
	return slices.DeleteFunc(slices.Clone(p.roots), func(root string) bool { return root != "." && !p.folders[root] })
}

// Provided returns the root of each name that installing the project would take: its outermost packages and modules,
// and the namespace packages around them. Tests, examples and names of the standard library are left out.
func (p *Project) Provided() map[string][]string {
	provided := map[string][]string{}
	for _, file := range p.paths {
		root, name := p.locate(file, false)
		top := p.topPackage(file)
		if top != "" {
			name = strings.ReplaceAll(strings.TrimPrefix(top, root+"/"), "/", ".")
		}
		script := top == "" && root != "." && !slices.Contains(sourceFolders, path.Base(root))
		if script || p.IsTest(file) || (&Module{Project: p, Path: file}).IsExample() {
			continue
		}
		parts := strings.Split(name, ".")
		for i := range parts {
			if prefix := strings.Join(parts[:i+1], "."); !slices.Contains(provided[prefix], root) {
				provided[prefix] = append(provided[prefix], root)
			}
		}
	}
	maps.DeleteFunc(provided, func(name string, _ []string) bool {
		top, _, _ := strings.Cut(name, ".")
		return p.Python.IsStdlib(top)
	})
	return provided
}
