package edits

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/escape"
	"asbefore/internal/analysis/imports"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/reflection"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
	"asbefore/internal/result"
)

// comparison works out the edit of a module: all that is in its file, but for the callables that are edits.
type comparison struct {
	*Ledger
	edit *Edit
	// inert is why the differences so far are inert: Layout while there are none, and "" once one needs a result.
	inert Inertness
}

// compareModules fills in a module's edit, given those of its callables, and reports whether there is one.
func (l *Ledger) compareModules(e *Edit, callables []*Edit) bool {
	c := &comparison{Ledger: l, edit: e, inert: Layout}
	switch {
	case e.Old == nil:
		c.added(e.New)
	case e.New == nil:
		c.removed(e.Old, "it is gone")
	default:
		c.paired()
	}
	if e.Old != nil {
		c.checkMoves(e.Old)
	}
	switch {
	case len(e.Obstacles) > 0 || len(e.Users) > 0 || e.MayFail != "":
		e.Inert = ""
	case c.inert == Layout:
		e.Inert = inertStatements(e.Old, e.New, callables)
	default:
		e.Inert = c.inert
	}
	if e.Inert == "" {
		e.Fingerprints = moduleDigests(e, callables)
	}
	return e.Inert != Layout || len(callables) == 0 ||
		!slices.Equal(linesOutside(e.Old, callables), linesOutside(e.New, callables))
}

// inertStatements classifies two versions of a module that run the same and bind the same on import.
// It returns "" for an edit such as 3600 to 60 * 60, which is proved, not inert.
func inertStatements(old, new *project.Module, callables []*Edit) Inertness {
	if slices.Equal(statementsOutside(old, callables), statementsOutside(new, callables)) {
		return Layout
	}
	omit := func(parent *pyast.Node, field pyast.FieldKind, n *pyast.Node) bool {
		return onlyDescribes(parent, field, n) || project.IsDef(n) && isDefOfAny(callables, n)
	}
	if dumpWithout(old.Tree, omit) == dumpWithout(new.Tree, omit) {
		return Descriptions
	}
	return ""
}

// onlyDescribes recognises docstrings, annotations, and the code that only type checkers run.
func onlyDescribes(parent *pyast.Node, field pyast.FieldKind, n *pyast.Node) bool {
	switch {
	case field == pyast.FieldAnnotation || field == pyast.FieldReturns:
		return true
	case isBareConstant(n) || n.Is(pyast.AnnAssign) && n.Value() == nil:
		return true
	}
	return field == pyast.FieldBody && parent.Is(pyast.If) && parent.Test().LastName() == "TYPE_CHECKING"
}

// isBareConstant recognises a statement such as a docstring or `...`.
func isBareConstant(n *pyast.Node) bool { return n.Is(pyast.Expr) && n.Value().Is(pyast.Constant) }

func isDefOfAny(callables []*Edit, def *pyast.Node) bool {
	return slices.ContainsFunc(callables, func(e *Edit) bool {
		return e.Pair.Old != nil && e.Pair.Old.Node == def || e.Pair.New != nil && e.Pair.New.Node == def
	})
}

// needsResult records a difference that is not inert, though it may have no obstacle.
func (c *comparison) needsResult() { c.inert = "" }

// recordAddition records a difference that is an inert addition.
func (c *comparison) recordAddition() {
	if c.inert != "" {
		c.inert = Addition
	}
}

// differs adds an obstacle: importing the two versions may not do the same.
func (c *comparison) differs(format string, args ...any) {
	c.edit.obstruct(result.CodeImportTime, format, args...)
}

// mayFail notes something new that importing evaluates, and that can do nothing but raise.
func (c *comparison) mayFail(format string, args ...any) {
	c.edit.MayFail = cmp.Or(c.edit.MayFail, fmt.Sprintf(format, args...))
}

func (c *comparison) added(m *project.Module) {
	c.recordAddition()
	if why := c.moduleDiscoverable(m); why != "" {
		c.edit.obstruct(result.CodeAdded, "it is new, and %s", why)
	}
	for _, s := range c.outline(m, nil).steps {
		if s.runs {
			c.edit.obstruct(result.CodeAdded, "it is new, and runs code on import at line %d", s.node.Line)
			break
		}
	}
	c.compareClasses(m)
	c.compareDefDescriptions(m)
	c.checkSignatures(m)
	if len(imports.Of(m)) == 0 && len(c.edit.Obstacles) == 0 {
		c.edit.MayFail = "" // no code that was there before can meet the failure
	}
}

// removed judges a module that its old name no longer imports. What says what became of it.
func (c *comparison) removed(m *project.Module, what string) {
	c.needsResult()
	switch {
	case !isPrivateModule(m):
		c.edit.obstruct(result.CodeGone, "%s", what)
	case escape.Module(m), reflection.StringNamesModule(m), c.inText(syntax.LastPart(m.Name)), c.otherSideImports(m):
		c.edit.obstruct(result.CodeGone, "%s, and the project may still ask for it", what)
	}
}

func (c *comparison) paired() {
	old, new := c.edit.Old, c.edit.New
	if old.Path != new.Path {
		c.movedFile(old, new)
	}
	before, after := c.outline(old, nil), c.outline(new, nil)
	if before.script != after.script {
		c.edit.Script = true
		c.differs("it runs other code as the main program")
	}
	c.compareOutlines(before, after)
	c.checkScript(new)
	c.compareImports(old, new)
	c.compareClasses(new)
	c.compareDefDescriptions(new)
	c.checkSignatures(new)
	c.compareModuleDescriptions(old, new)
	if old.QuotesAnnotations() != new.QuotesAnnotations() {
		for _, callable := range calls.Outermost(new) { // each evaluates the annotations of the defs within it
			c.addUser(c.pairOf(callable))
		}
	}
}

func (c *comparison) movedFile(old, new *project.Module) {
	c.needsResult()
	if old.Name != new.Name {
		c.edit.Path = old.Path
		c.removed(old, "it has moved to "+new.Path)
		if why := c.moduleDiscoverable(new); why != "" {
			c.differs("it has moved to %s, and %s", new.Path, why)
		}
	}
	if slices.ContainsFunc(old.Statements(), func(s project.Statement) bool { return s.Script }) {
		c.differs("it is a script, and has moved from %s to %s", old.Path, new.Path)
	}
	if syntax.HasLastName(old.Tree, placeNames) || escape.Module(old) {
		c.differs("it has moved from %s to %s, and code may read where it is", old.Path, new.Path)
	}
}

// checkScript asks for the module to be run as the main program, if it then calls a function whose signature changed.
func (c *comparison) checkScript(m *project.Module) {
	namesChangedFunction := func(n *pyast.Node) bool {
		callee := m.Callable(n.ID())
		return callee != nil && Binds(c.pairOf(callee)) != ""
	}
	for _, stmt := range m.Statements() {
		if stmt.Script && stmt.Node.Any(namesChangedFunction) {
			c.edit.Script = true
			c.differs("as the main program, it calls a function whose signature changed")
		}
	}
}

// addUser makes the edit rest on the proof of a callable that has no result of its own, if it now reads something else.
func (c *comparison) addUser(pair *Pair) {
	if pair.Old == nil || pair.New == nil || c.sameCode(pair) || slices.Contains(c.edit.Users, pair) {
		return
	}
	if e := c.pairedEdit(pair); e == nil || e.Inert != "" {
		c.edit.Users = append(c.edit.Users, pair)
	}
}

// compareOutlines compares what two versions of a module or class body run, and what they bind.
func (c *comparison) compareOutlines(old, new *outline) {
	before, after := old.orderedSteps(new), new.orderedSteps(old)
	for len(before) > 0 && len(after) > 0 && before[0].key() == after[0].key() {
		before, after = before[1:], after[1:]
	}
	if len(before) > 0 || len(after) > 0 {
		c.reportEffect(new, before, after)
	}
	for _, name := range slices.Sorted(maps.Keys(old.meanings)) {
		if old.meanings[name] != new.meanings[name] {
			c.changedName(old, new, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(new.meanings)) {
		if old.meanings[name] == "" {
			c.addedName(old, new, name)
		}
	}
	c.checkNewSteps(old, new)
}

// reportEffect takes the steps of two outlines, from the first that differs.
func (c *comparison) reportEffect(new *outline, before, after []step) {
	for _, s := range slices.Concat(before, after) {
		if len(c.edit.names) < maxNames {
			c.edit.names = append(c.edit.names, s.binds...)
		}
	}
	switch {
	case new.class != nil:
		c.edit.names = append(c.edit.names, new.class.Node.Binds())
		c.differs("the body of %s runs other code", new.class.Name)
	case len(after) < len(before):
		c.differs("importing no longer runs the statement that was at line %d", before[0].node.Line)
	default:
		c.differs("importing runs other code at line %d", after[0].node.Line)
	}
}

// maxNames bounds the names that only guide the search for a witness.
const maxNames = 20

// checkNewSteps records the new steps that may raise, and definitions that are now in another order.
func (c *comparison) checkNewSteps(old, new *outline) {
	oldIndex := map[stepKey]int{}
	for i, s := range old.steps {
		oldIndex[s.key()] = i
	}
	previous, isReordered := 0, false
	for _, s := range new.steps {
		at, existed := oldIndex[s.key()]
		isImport := s.node.Is(pyast.Alias)
		isNew := !existed || isImport && !old.steps[at].node.Is(pyast.Alias) // what was defined here is now imported
		if isNew && !imports.CannotFail(new.module, s.node) {
			c.mayFail("line %d", s.node.Line)
		}
		if isStandard := isImport && imports.IsStandard(new.module, s.node); existed && !isStandard {
			isReordered = isReordered || at < previous
			previous = at
		}
	}
	if !isReordered {
		return
	}
	c.needsResult()
	if c.mayListNames(new) {
		c.edit.names = append(c.edit.names, "globals", "vars", "__dict__")
		c.differs("its definitions are in another order, and code may list them")
	}
	c.mayFail("its definitions in their new order")
}

func (l *Ledger) mayListNames(o *outline) bool {
	if o.class == nil {
		return escape.Module(o.module)
	}
	return classes.ListsMembers(o.class) || escape.Class(o.class, l.inData)
}

// compareClasses compares each class of a new module with its old version, wherever that was.
func (c *comparison) compareClasses(m *project.Module) {
	for _, new := range m.Classes() {
		old := c.otherClass(new)
		if old == nil || project.Deferred(new.Node.In) {
			continue
		}
		if c.header(old) != c.header(new) {
			c.edit.names = append(c.edit.names, new.Node.Binds())
			c.differs("%s has other bases or decorators", new.Name)
		}
		c.compareOutlines(c.outline(old.Module, old), c.outline(m, new))
		c.compareClassDescriptions(old, new)
	}
}

func (c *comparison) header(class *project.Class) string {
	n, m := class.Node, class.Module
	bases := n.Bases()
	if len(bases) == 1 && project.IsExternal(m.Resolve(bases[0]), "builtins.object") {
		bases = nil
	}
	return fmt.Sprint(n.Name(), c.printOnImport(m, bases...), "|", c.printOnImport(m, n.Keywords()...), "|",
		c.printOnImport(m, n.Decorators()...), "|", c.printOnImport(m, n.TypeParams()...))
}

// linesOutside returns the lines of a module that are not blank, and not those of a def that is an edit.
func linesOutside(m *project.Module, callables []*Edit) []string {
	if m == nil {
		return nil
	}
	lines := slices.Clone(m.Lines(1, len(m.Text)+1))
	for _, c := range editedDefs(m, callables) {
		clear(lines[Source(c).Line-1 : c.Node.EndLine])
	}
	return slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
}
