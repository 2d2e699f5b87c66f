// Package upgrades finds what differs between two Python environments, and where a project may meet it.
//
// Every file that differs belongs to one upgrade: of a distribution, of a module that no distribution owns, or of
// Python itself. Files are compared by their bytes, since neither a version nor a RECORD knows of a patch (files.go).
// An upgrade is inert only if the project is shown not to reach it (closure.go). Where the project is likely to meet it
// is a guess that guides the search, and nothing is proved from that (users.go).
//
// The package runs none of the project's code, and imports nothing from the environments.
package upgrades

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"asbefore/history/edits"
	"asbefore/history/runner"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python"
	"asbefore/internal/result"
)

// Side is a revision in its environment.
type Side struct {
	Python      *python.Interpreter
	Version     string // of Python, as reports give it
	Environment *runner.Environment
	Project     *project.Project
}

// Upgrade is one part of the difference between the environments.
type Upgrade struct {
	// Name is result.PythonUpgrade, or that of a distribution or a module.
	Name string
	result.Versions
	// Files are those that differ, by their names from the import path. A new version of Python lists none.
	Files []string
	// Sources gives the two files of each module among them whose source differs. One is "" if that side lacks it.
	Sources map[string][2]string
	// Compiled means that compiled code differs, Data that some other file of a package does, and OnStart that
	// something does which Python runs as it starts.
	Compiled, Data, OnStart bool
	// Inert is empty unless it cannot make a difference. Doubt says why it is not known what the project can reach.
	Inert edits.Inertness
	Doubt string
	// Fingerprints digest its two versions.
	Fingerprints [2]string

	tops []string // the top-level names of its modules
}

// NotImported is the reason for calling an upgrade inert. The other is edits.Layout.
const NotImported edits.Inertness = "a package that the project cannot reach"

// IsPython reports whether it is the interpreter, its libraries or the standard library that differ.
func (u *Upgrade) IsPython() bool { return u.Name == result.PythonUpgrade }

// Title names it with its versions.
func (u *Upgrade) Title() string { return u.Versions.Title(u.Name) }

// Holds reports whether a module is, in either environment, one of its own.
func (u *Upgrade) Holds(module string) bool {
	top, _, _ := strings.Cut(module, ".")
	return slices.Contains(u.tops, top)
}

// Difference is all that differs between two environments. Only one caller at a time may ask for its users.
type Difference struct {
	// Upgrades has Python's first, and the rest by name.
	Upgrades []*Upgrade

	sides       [2]Side
	contents    [2]runner.Contents
	inventories [2]*inventory
	spellings   spellings
	needs       map[string][]string            // remembers neededBy
	leads       map[*project.Module][]*Upgrade // remembers LeadsFrom
}

// Compare reads the two environments. Files that they share on disk are not read.
func Compare(ctx context.Context, old, new Side) (*Difference, error) {
	d := &Difference{
		sides: [2]Side{old, new}, needs: map[string][]string{}, leads: map[*project.Module][]*Upgrade{},
	}
	for side, own := range d.sides {
		d.contents[side] = own.Environment.Contents(ctx)
		d.inventories[side] = takeInventory(own, d.contents[side])
	}
	python, err := d.comparePythons(ctx)
	if err != nil {
		return nil, err
	}
	changes, err := d.differing(ctx, [2]files{d.inventories[0].files, d.inventories[1].files})
	if err != nil {
		return nil, err
	}
	byOwner := map[string][]change{}
	for _, c := range changes {
		for _, owner := range d.ownersOf(c.name) {
			byOwner[owner] = append(byOwner[owner], c)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byOwner)) {
		d.Upgrades = append(d.Upgrades, d.upgradeOf(name, byOwner[name]))
	}
	if python != nil {
		d.Upgrades = slices.Insert(d.Upgrades, 0, python)
	}
	d.findInert()
	d.spellings = d.findSpellings()
	return d, ctx.Err()
}

// Side returns the old side for 0, and the new for 1.
func (d *Difference) Side(side int) Side { return d.sides[side] }

// Open returns the upgrades that are not inert.
func (d *Difference) Open() []*Upgrade {
	return slices.DeleteFunc(slices.Clone(d.Upgrades), func(u *Upgrade) bool { return u.Inert != "" })
}

// PythonDiffers reports whether the two sides may have other semantics.
func (d *Difference) PythonDiffers() bool { return len(d.Upgrades) > 0 && d.Upgrades[0].IsPython() }

// comparePythons returns nil if the interpreters and all their libraries are alike.
func (d *Difference) comparePythons(ctx context.Context) (*Upgrade, error) {
	u := &Upgrade{Name: result.PythonUpgrade, Compiled: true}
	u.Old, u.New = d.sides[0].Version, d.sides[1].Version
	u.Fingerprints = [2]string{edits.Digest(u.Old), edits.Digest(u.New)}
	if u.Old != u.New {
		return u, nil
	}
	changes, err := d.differing(ctx, [2]files{d.interpreterFiles(0), d.interpreterFiles(1)})
	if len(changes) == 0 {
		return nil, err
	}
	u.Fingerprints = digestsOf(changes)
	for _, c := range changes {
		u.Files = append(u.Files, c.name)
	}
	return u, err
}

func digestsOf(changes []change) (digests [2]string) {
	for side := range digests {
		var parts []string
		for _, c := range changes {
			parts = append(parts, c.name, c.digests[side])
		}
		digests[side] = edits.Digest(parts...)
	}
	return digests
}

// ownersOf returns the names of the upgrades that a file belongs to. It has two if it moved between distributions.
func (d *Difference) ownersOf(name string) (owners []string) {
	for _, have := range d.inventories {
		if owner := have.ownerOf(name); owner != "" && !slices.Contains(owners, owner) {
			owners = append(owners, owner)
		}
	}
	if owners == nil {
		first, _, _ := strings.Cut(strings.TrimPrefix(plainName(name), outside), "/")
		owners = []string{cmp.Or(topOf(name), first)}
	}
	for i, owner := range owners {
		if owner == result.PythonUpgrade {
			owners[i] += "-package"
		}
	}
	return owners
}

func (d *Difference) upgradeOf(name string, changes []change) *Upgrade {
	u := &Upgrade{Name: name, Sources: map[string][2]string{}, Fingerprints: digestsOf(changes)}
	for side, version := range []*string{&u.Old, &u.New} {
		if dist := d.inventories[side].distributions[name]; dist != nil {
			*version, u.tops = cmp.Or(dist.version, "?"), append(u.tops, dist.tops...)
		}
	}
	for _, c := range changes {
		file := plainName(c.name)
		u.Files, u.tops = append(u.Files, file), append(u.tops, topOf(file))
		switch module := moduleOf(file); {
		case runsOnStart(file):
			u.OnStart = true
		case compiled.MatchString(file):
			u.Compiled = true
		case path.Ext(file) == ".py" && module != "":
			u.Sources[module] = c.paths
		case !isMetadata(file) && path.Ext(file) != ".pyi":
			u.Data = true
		}
	}
	u.tops = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(u.tops))), func(top string) bool {
		return top == ""
	})
	// A build differs from machine to machine, and an allowance that is made on one must hold in CI.
	if u.Compiled && u.Old != u.New {
		u.Fingerprints = [2]string{edits.Digest(u.Old), edits.Digest(u.New)}
	}
	return u
}
