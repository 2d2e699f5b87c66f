package edits

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/reflection"
	"asbefore/internal/python"
	"asbefore/internal/result"
)

// Edit is one part of a change.
type Edit struct {
	// Path and Name say where it is in the new version, or in the old if it is gone.
	// Name is a callable's, result.ModuleEdit or result.FileEdit.
	Path, Name string
	// Pair is set for a callable. An added or removed override is paired with the method that it hides.
	Pair *Pair
	// Old and New are the two versions of its module. One is nil if that side lacks it, and both for a file.
	Old, New *project.Module

	// Inert is empty for an edit that gets a result.
	Inert Inertness
	// Obstacles say why it cannot be proved, and Code names the kind of the first.
	Obstacles []string
	Code      result.Code
	// MayFail names what the new module now evaluates on import that may raise. The import check decides that.
	MayFail string
	// Users are the unedited callables that read a private name whose meaning changed. Each must be proved.
	Users []*Pair
	// Script means that the module may do something else as the main program.
	Script bool
	// Fingerprints digest the two versions of this edit alone, alike under every Python.
	Fingerprints [2]string

	// discoverable says how old code may find an added def without naming it, as dir(m) would. The def has no old
	// version to run, so it then becomes part of its module's edit.
	discoverable string
	// names holds the names, in a module and its classes, that mean something else now.
	names []string
}

// ID returns PATH::NAME.
func (e *Edit) ID() string { return e.Path + "::" + e.Name }

// Names returns the names, in a module and its classes, that mean something else now.
func (e *Edit) Names() []string { return e.names }

func (e *Edit) obstruct(code result.Code, format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(e.Obstacles, text) {
		e.Code, e.Obstacles = cmp.Or(e.Code, code), append(e.Obstacles, text)
	}
}

// Read returns all the edits. A test, or any other file that is inert by its place, is read like the project's own
// code where a selector points into it. Once ctx has ended, each Python file that is left is one undecided edit.
func (l *Ledger) Read(ctx context.Context, selectors Selectors) (all []*Edit, _ error) {
	data, err := l.differing(l.old.Data(), l.new.Data())
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	var code [2][]string
	for side, p := range l.sides() {
		for _, file := range l.edited[side] {
			if l.isCode(p, file, selectors) {
				code[side] = append(code[side], file)
			} else {
				data = append(data, file)
			}
		}
	}
	data = slices.DeleteFunc(data, func(file string) bool { return has(code[0], file) || has(code[1], file) })
	for _, file := range slices.Compact(slices.Sorted(slices.Values(data))) {
		all = append(all, l.fileEdit(file))
	}
	all = append(all, l.lostModes()...)
	for files := range slices.Chunk(l.filePairs(code), parsedTogether) {
		if ctx.Err() == nil {
			l.parse(files)
		}
		for _, file := range files {
			found, err := l.editsOf(ctx, file)
			if err != nil {
				return nil, err
			}
			all = append(all, found...)
		}
	}
	slices.SortStableFunc(all, func(a, b *Edit) int { return cmp.Compare(a.Path, b.Path) })
	return all, l.checkPaths(all, slices.Concat(data, code[0], code[1]))
}

// parsedTogether is how many files are parsed at once, between two checks of the deadline.
const parsedTogether = 16

// filePairs returns the old and the new path of each edited module. One is "" if that side lacks it.
func (l *Ledger) filePairs(code [2][]string) (pairs [][2]string) {
	for _, file := range code[0] {
		if other := cmp.Or(l.renamed[0][file], file); has(l.new.Paths(), other) {
			pairs = append(pairs, [2]string{file, other})
		} else {
			pairs = append(pairs, [2]string{file, ""})
		}
	}
	for _, file := range code[1] {
		if other := cmp.Or(l.renamed[1][file], file); !has(l.old.Paths(), other) {
			pairs = append(pairs, [2]string{"", file})
		} else if !has(code[0], other) {
			pairs = append(pairs, [2]string{other, file})
		}
	}
	return pairs
}

func (l *Ledger) parse(files [][2]string) {
	for side, p := range l.sides() {
		var paths []string
		for _, file := range files {
			if file[side] != "" {
				paths = append(paths, file[side])
			}
		}
		p.Modules(paths)
	}
}

// Unreadable says why the old or the new version of a module is not read, and what to do about it.
func Unreadable(m *project.Module, version string) string {
	syntax, parsed := errors.AsType[*python.SyntaxError](m.Err)
	switch {
	case !parsed:
		return fmt.Sprintf("the %s version cannot be read: %v", version, m.Err)
	case syntax.Limit:
		return fmt.Sprintf("the %s version is not read: %s; %s", version, syntax.Problem, syntax.Remedy())
	}
	const remedy = "correct it, or name a newer Python with --python"
	return fmt.Sprintf("the %s version does not parse: %v; %s", version, syntax, remedy)
}

// editsOf returns the edits of one Python file.
func (l *Ledger) editsOf(ctx context.Context, file [2]string) ([]*Edit, error) {
	module := &Edit{Path: cmp.Or(file[1], file[0]), Name: result.ModuleEdit}
	if ctx.Err() != nil {
		module.obstruct(result.CodeBudget, "the budget ran out before the file was read")
		return []*Edit{module}, nil
	}
	module.Old, module.New = l.old.Module(file[0]), l.new.Module(file[1])
	for side, m := range [2]*project.Module{module.Old, module.New} {
		if m != nil && m.Err != nil {
			module.obstruct(result.CodeUnreadable, "%s", Unreadable(m, [2]string{"old", "new"}[side]))
			module.Fingerprints = [2]string{l.contentDigest(0, file[0]), l.contentDigest(1, file[1])}
		}
	}
	if len(module.Obstacles) > 0 {
		return []*Edit{module}, nil
	}
	inBoth := file[0] != "" && file[1] != ""
	if inBoth && !slices.Equal(reflection.OwnDocstringsRead(module.Old), reflection.OwnDocstringsRead(module.New)) {
		module.obstruct(result.CodeImportTime, "a docstring that the module itself reads is another")
	} else if file[0] == file[1] && dump(module.Old.Tree) == dump(module.New.Tree) {
		module.Inert = Layout
		return []*Edit{module}, nil
	}
	all := slices.DeleteFunc(l.callableEdits(module.Old, module.New), func(e *Edit) bool {
		if e.discoverable != "" {
			module.obstruct(result.CodeAdded, "%s is new, and %s", e.Name, e.discoverable)
			module.names = append(module.names, strings.Split(e.Name, ".")...)
		}
		return e.discoverable != ""
	})
	if l.compareModules(module, all) {
		all = append([]*Edit{module}, all...)
	}
	return all, l.checkStatements(module, all)
}
