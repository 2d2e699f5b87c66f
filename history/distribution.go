package history

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// readDistributions reads two archives, or an archive and a folder.
func (p *Pair) readDistributions(ctx context.Context, isFolder [2]bool, selectors []string) (err error) {
	revisions := [2]*Revision{&p.Old, &p.New}
	var sides [2]listing
	var isWheel [2]bool
	for i, revision := range revisions {
		switch {
		case isFolder[i]:
			sides[i], err = p.listProject(ctx, revision.Name)
		case isArchive(revision.Name):
			isWheel[i] = suffix(revision.Name) == ".whl"
			sides[i], err = listDistribution(revision.Name, isWheel[i])
		default:
			err = fmt.Errorf("%s is neither an archive nor a folder; "+
				"compare an archive with a wheel, an sdist or a folder", revision.Name)
		}
		if err != nil {
			return err
		}
	}
	if wheel := slices.Index(isWheel[:], true); isWheel[0] != isWheel[1] {
		source := 1 - wheel
		root, found := sourceRoot(sides[source], sides[wheel])
		if !found {
			return fmt.Errorf("%s has none of the modules in %s; name two versions of one project",
				revisions[source].Name, revisions[wheel].Name)
		}
		var unshipped []string
		sides[source], sides[wheel], unshipped = align(sides[source], sides[wheel], root)
		if len(unshipped) > 0 {
			p.Notes = append(p.Notes, fmt.Sprintf("the wheel does not ship these parts of %s, so they are left out: %s",
				revisions[source].Name, strings.Join(unshipped, ", ")))
		}
	}
	p.Archives = !isFolder[0] && !isFolder[1]
	sides[0].matchSubmodules(sides[1])
	sides[1].matchSubmodules(sides[0])
	p.fill(sides[0], sides[1])
	p.Selectors = mapPaths(selectors, path.Clean)
	return nil
}

// listProject lists a folder. One that is itself a package keeps its name.
func (p *Pair) listProject(ctx context.Context, folder string) (listing, error) {
	opened, err := p.openSide(ctx, folder)
	if err != nil {
		return nil, err
	}
	files, err := opened.list(choice{})
	if pkg := moduleName(folder, "package"); isPackage(folder) {
		files = files.renamed(func(name string) string { return path.Join(pkg, name) })
	}
	return files, err
}

// wheelData matches the folder of a wheel whose parts are installed elsewhere, and the two parts that are importable.
var wheelData = regexp.MustCompile(`^[^/]+\.data/(?:(?:purelib|platlib)/|.*)`)

// listDistribution lists a wheel as it would be installed, or an sdist from inside its one folder.
func listDistribution(name string, isWheel bool) (listing, error) {
	files, err := readArchive(name)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(slices.Collect(maps.Keys(files)), isPython) {
		return nil, fmt.Errorf("%s holds no Python source; name a wheel or an sdist that has some", name)
	}
	if isWheel {
		return files.renamed(func(name string) string { return wheelData.ReplaceAllString(name, "") }), nil
	}
	// The tar of macOS adds a "._" file beside each that has attributes, and its zip a folder of them.
	maps.DeleteFunc(files, func(name string, _ entry) bool { return strings.HasPrefix(path.Base(name), "._") })
	tops := map[string]bool{}
	for name := range files {
		tops[topOf(name)] = true
	}
	for top := range tops {
		if len(tops) == 1 && !isPython(top) && !files.holds(top+"/__init__.py") {
			return files.renamed(func(name string) string { return name[len(top)+1:] }), nil
		}
	}
	return files, nil
}

func topOf(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}

// topModules returns the top-level modules and packages, by name.
func (l listing) topModules() map[string]bool {
	tops := map[string]bool{}
	for name := range l {
		if isPython(name) {
			tops[strings.TrimSuffix(topOf(name), ".py")] = true
		}
	}
	return tops
}

// sourceRoot returns the folder of a source tree, as a prefix, from which a wheel's modules come.
// It is the one with the most of the wheel's files, other than a copy in build.
func sourceRoot(source, wheel listing) (root string, found bool) {
	shipped, votes := wheel.topModules(), map[string]int{}
	for name := range source {
		parts := strings.Split(strings.TrimSuffix(name, ".py"), "/")
		for i, part := range parts {
			if !isPython(name) || parts[0] == "build" && i > 0 || !shipped[part] {
				continue
			}
			rest := strings.Join(parts[i:], "/") + ".py"
			prefix := strings.TrimSuffix(name, rest)
			votes[prefix] = max(votes[prefix], 1)
			if wheel[rest].read != nil {
				votes[prefix]++
			}
		}
	}
	if len(votes) == 0 {
		return "", false
	}
	return slices.MinFunc(slices.Collect(maps.Keys(votes)), func(a, b string) int {
		return cmp.Or(votes[b]-votes[a], len(a)-len(b), strings.Compare(a, b))
	}), true
}

// align gives a source tree and a wheel one layout, the tree's. Of the tree it keeps the modules that the wheel ships,
// all of a src folder, and pyproject.toml, of which the wheel gets a copy. It also returns the other parts that hold
// Python.
func align(source, wheel listing, root string) (_, _ listing, unshipped []string) {
	shipped := wheel.topModules()
	kept := source.renamed(func(name string) string {
		rest, below := strings.CutPrefix(name, root)
		top, _, _ := strings.Cut(topOf(rest), ".")
		if below && (shipped[top] || root == "src/" || strings.HasSuffix(topOf(rest), ".egg-info")) {
			return name
		}
		if isPython(name) && below {
			unshipped = append(unshipped, root+topOf(rest))
		} else if isPython(name) {
			unshipped = append(unshipped, topOf(name))
		}
		return ""
	})
	moved := wheel.renamed(func(name string) string { return root + name })
	if settings, found := source["pyproject.toml"]; found && settings.isGiven() {
		kept["pyproject.toml"], moved["pyproject.toml"] = settings, settings
	}
	return kept, moved, slices.Compact(unshipped)
}
