package compare

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"asbefore/internal/changes"
	"asbefore/internal/contract"
	"asbefore/internal/guard"
	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// Guarding says what Guard's module checks, and whether the verifier runs first.
type Guarding struct {
	guard.Options
	NoVerify bool
}

// Guards is a Python module of guards.
type Guards struct {
	Text      string
	Summaries []guard.Summary
	// Skipped names each selected callable that can have no guard, with the reason.
	Skipped []string
}

// Guard writes guards for the callables that Verify would select.
func Guard(ctx context.Context, options Options, claims Claims, guarding Guarding) (*Guards, error) {
	v := &verification{session: &session{Options: options.withDefaults()}, claimed: map[*task]*contract.Contract{}}
	defer v.close()
	tree, tasks, err := v.read(ctx, options, claims)
	if tree != nil {
		defer tree.Close()
	}
	guards := &Guards{}
	if err == nil {
		tasks, guards.Skipped, err = v.guardable(tasks)
	}
	if err == nil && !guarding.NoVerify {
		v.Assume = nil // no guard checks the settings' assumptions, so no proof may rest on them
		err = v.decide(ctx, tasks)
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	subjects := make([]guard.Subject, len(tasks))
	for i, t := range tasks {
		if subjects[i].Contract = v.claimed[t]; !guarding.NoVerify {
			subjects[i].Result = &t.Result
		}
	}
	sources, err := v.sourcesOf(subjects, tree.Root, claims.File)
	if err == nil {
		guards.Text, guards.Summaries, err = guard.Write(subjects, sources, guarding.Options)
	}
	return guards, cmp.Or(ctx.Err(), err)
}

// guardable leaves out earlier guards, and what can have none. It fails if that was selected by name, or if nothing is left.
func (v *verification) guardable(tasks []*task) (kept []*task, skipped []string, _ error) {
	for _, t := range tasks {
		if t.pair == nil {
			return nil, nil, fmt.Errorf("cannot guard %s: %s", t.Path, t.Reason)
		}
		switch why := guard.Refusal(v.claimed[t]); {
		case guard.IsModule(t.pair.New.Module.Text):
		case why == "":
			kept = append(kept, t)
		case slices.Contains(v.revisions.Selectors, t.ID()):
			return nil, nil, fmt.Errorf("cannot guard %s: %s; select another callable", t.ID(), why)
		default:
			skipped = append(skipped, t.ID()+": "+why)
		}
	}
	if len(kept) == 0 {
		return nil, nil, fmt.Errorf("nothing in %s can have a guard; name a function or a method, in a file that is not itself a guard", v.revisions.New.Name)
	}
	return kept, skipped, nil
}

// footing gathers what guards and their proofs rest on.
type footing struct {
	*verification
	// all compares the project with an empty one, so that all that is reached counts as changed.
	all     *changes.Changes
	modules map[*project.Module]bool
	files   map[string]bool // as the reader of contracts names them
	visited map[*project.Callable]bool
	// imported holds the modules that the subjects' own may import, directly or not.
	imported map[*project.Module]bool
}

// sourcesOf returns the modules that the subjects and their contracts reach, and the other files that those contracts come from.
func (v *verification) sourcesOf(subjects []guard.Subject, root, contractFile string) (sources guard.Sources, _ error) {
	empty, err := project.Load(fstest.MapFS{}, v.python)
	if err != nil {
		return sources, err
	}
	f := &footing{
		verification: v, modules: map[*project.Module]bool{}, imported: map[*project.Module]bool{},
		files: map[string]bool{}, visited: map[*project.Callable]bool{},
	}
	if f.all, err = changes.Compare(empty, v.new); err != nil {
		return sources, err
	}
	for _, subject := range subjects {
		f.followImports(subject.Contract.Callable.Module)
	}
	for _, subject := range subjects {
		f.add(f.all.ReachOf(subject.Contract.Callable))
		f.addContract(subject.Contract)
	}
	first := subjects[0].Contract.Callable.Module
	delete(f.modules, first)
	others := slices.SortedFunc(maps.Keys(f.modules), func(a, b *project.Module) int { return cmp.Compare(a.Path, b.Path) })
	sources = guard.Sources{Modules: append([]*project.Module{first}, others...), Files: map[string]string{}}

	places := append(slices.Clone(v.Overlays), contractFile)
	for name := range f.files {
		if _, err := fs.Stat(v.new.FS, name); err == nil && !slices.Contains(places, name) {
			name = filepath.Join(root, name)
		}
		places = append(places, name)
	}
	for _, place := range places {
		place, _ = filepath.Abs(place)
		place, _ = filepath.EvalSymlinks(place)
		if data, err := os.ReadFile(place); err == nil { // a clause may also come from a flag
			relative, _ := filepath.Rel(filepath.Join(root, path.Dir(first.Path)), place) // both are absolute
			sources.Files[filepath.ToSlash(relative)] = string(data)
		}
	}
	return sources, nil
}

func (f *footing) followImports(m *project.Module) {
	if m == nil || f.imported[m] || m.Err != nil {
		return
	}
	f.imported[m] = true
	f.followImports(m.Package())
	m.Tree.Walk(func(n *pyast.Node) bool {
		if n.Is("Import", "ImportFrom") {
			for _, alias := range n.List("names") {
				for _, loaded := range m.Loads(n, alias) {
					next, _ := loaded.(*project.Module)
					f.followImports(next)
				}
			}
		}
		return true
	})
}

// overrides reports whether a callable is a method of a subclass of an imported class.
func (f *footing) overrides(c *project.Callable) bool {
	if c == nil || c.Class == nil {
		return false
	}
	ancestors, _ := c.Class.MRO()
	return slices.ContainsFunc(ancestors, func(ancestor project.Value) bool {
		class, ok := ancestor.(*project.Class)
		return ok && f.imported[class.Module]
	})
}

// add leaves out what is only guessed from a method's name or a shared variable: a caller's script, say, which is never installed.
func (f *footing) add(reached []changes.Changed) {
	for _, thing := range reached {
		file, _, _ := strings.Cut(thing.Name, "::")
		m := f.new.Module(file)
		var callable *project.Callable
		if thing.Pair != nil {
			callable = thing.Pair.New
		}
		if m == nil || guard.IsModule(m.Text) || !f.imported[m] && !f.overrides(callable) {
			continue
		}
		f.modules[m] = true
		if callable != nil {
			if c, err := f.contracts[1].Of(callable); err == nil { // no proof rests on a malformed one
				f.addContract(c)
			}
		}
	}
}

func (f *footing) addContract(c *contract.Contract) {
	home := c.Callable.Module
	if f.visited[c.Callable] {
		return
	}
	f.visited[c.Callable], f.modules[home] = true, true
	mentions := changes.Mentions{From: home}
	for _, clause := range clausesOf(c) {
		if f.new.Module(clause.Pos.Path) == nil {
			f.files[clause.Pos.Path] = true
		}
		for _, name := range guard.Globals(c, clause) {
			mentions.Values = append(mentions.Values, home.Global(name))
		}
	}
	for _, sidecar := range c.Sidecars {
		f.files[sidecar.Path] = true
	}
	f.add(f.all.Reach(mentions))
}
