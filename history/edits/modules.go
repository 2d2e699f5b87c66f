package edits

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/result"
)

// comparison works out the edit of a module: all that is in its file, but for the callables that are edits.
type comparison struct {
	*Ledger
	edit *Edit
	// inert is why what differs so far is inert. It is Layout if nothing does, and "" if it needs a result.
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
		c.checkMovedVariables(e.Old)
	}
	same := slices.Equal(statementsOutside(e.Old, callables), statementsOutside(e.New, callables))
	if len(e.Obstacles)+len(e.Users)+len(e.MayFail) > 0 {
		c.inert = ""
	} else if c.inert == Layout && !same && e.Old != nil && e.New != nil {
		c.inert = c.otherwise(callables)
	}
	if e.Inert = c.inert; e.Inert == "" {
		e.Fingerprints = moduleDigests(e, callables)
	}
	return e.Inert != Layout || len(callables) == 0 || textOutside(e.Old, callables) != textOutside(e.New, callables)
}

// otherwise sorts statements that differ, though importing does the same and binds the same.
func (c *comparison) otherwise(callables []*Edit) Inertness {
	if spell(c.edit.Old.Tree, describes(callables)) == spell(c.edit.New.Tree, describes(callables)) {
		return Descriptions
	}
	return ""
}

// describes leaves out all docstrings and annotations, what only type checkers run, and the defs that are edits.
func describes(callables []*Edit) omission {
	return func(parent *pyast.Node, field pyast.FieldKind, n *pyast.Node) bool {
		return field == pyast.FieldAnnotation || field == pyast.FieldReturns || n.Is(pyast.Expr) && n.Value().Is(pyast.Constant) ||
			n.Is(pyast.AnnAssign) && n.Value() == nil || field == pyast.FieldBody && parent.Is(pyast.If) && parent.Test().LastName() == "TYPE_CHECKING" ||
			project.IsDef(n) && slices.ContainsFunc(callables, func(e *Edit) bool {
				return e.Pair.Old != nil && e.Pair.Old.Node == n || e.Pair.New != nil && e.Pair.New.Node == n
			})
	}
}

func (c *comparison) differs(format string, args ...any) {
	c.edit.obstruct(result.CodeImportTime, format, args...)
}

// mayFail notes something new that importing evaluates, and that can do nothing but raise.
func (c *comparison) mayFail(format string, args ...any) {
	c.edit.MayFail = cmp.Or(c.edit.MayFail, fmt.Sprintf(format, args...))
}

func (c *comparison) harmless(why Inertness) {
	if c.inert == Layout || c.inert != "" && why != Descriptions {
		c.inert = why
	}
}

func (c *comparison) added(m *project.Module) {
	c.harmless(Addition)
	if why := c.moduleNoticed(m); why != "" {
		c.edit.obstruct(result.CodeAdded, "it is new, and %s", why)
	}
	for _, s := range c.outline(m, nil).steps {
		if s.runs {
			c.edit.obstruct(result.CodeAdded, "it is new, and runs code on import at line %d", s.node.Line)
			break
		}
	}
	c.compareClasses(m)
	c.checkSignatures(m)
	if len(c.importsOf(m, "")) == 0 && len(c.edit.Obstacles) == 0 { // so no code that was there can meet a failure
		c.edit.MayFail = ""
	}
}

// removed deals with a module that its old name no longer imports.
func (c *comparison) removed(m *project.Module, what string) {
	c.inert = ""
	switch {
	case !isPrivateModule(m):
		c.edit.obstruct(result.CodeGone, "%s", what)
	case c.escapes(m) || c.isQuoted(m) || c.isNamedAsText(m, "") || c.stillImported(m):
		c.edit.obstruct(result.CodeGone, "%s, and the project may still ask for it", what)
	}
}

func isPrivateModule(m *project.Module) bool {
	return (&project.Callable{Module: m}).Private()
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
	c.compareLoads(old, new)
	c.compareClasses(new)
	c.checkSignatures(new)
	c.compareModuleDescriptions(old, new)
	if old.QuotesAnnotations() != new.QuotesAnnotations() {
		for _, callable := range outermost(new) { // a nested def's annotations are evaluated by the code around it
			c.use(c.pairOf(callable))
		}
	}
}

func (c *comparison) movedFile(old, new *project.Module) {
	if c.inert = ""; old.Name != new.Name {
		c.edit.Path = old.Path
		c.removed(old, "it has moved to "+new.Path)
		if why := c.moduleNoticed(new); why != "" {
			c.differs("it has moved to %s, and %s", new.Path, why)
		}
	}
	if slices.ContainsFunc(old.Statements(), func(s project.Statement) bool { return s.Script }) {
		c.differs("it is a script, and has moved from %s to %s", old.Path, new.Path)
	}
	if old.Tree.Any(func(n *pyast.Node) bool { return placeNames[n.LastName()] }) || c.escapes(old) {
		c.differs("it has moved from %s to %s, and code may read where it is", old.Path, new.Path)
	}
}

// checkScript has the script run if it calls a function that may no longer take its calls.
func (c *comparison) checkScript(m *project.Module) {
	for _, stmt := range m.Statements() {
		if stmt.Script && stmt.Node.Any(func(n *pyast.Node) bool {
			callee := m.Callable(n.ID())
			return callee != nil && Binds(c.pairOf(callee)) != ""
		}) {
			c.edit.Script = true
			c.differs("as the main program, it calls a function whose signature changed")
		}
	}
}

// use makes the edit rest on the proof of a callable that was not itself edited, if that now reads something else.
func (c *comparison) use(pair *Pair) {
	if pair.Old == nil || pair.New == nil || c.sameCode(pair) || slices.Contains(c.edit.Users, pair) {
		return
	}
	if e := c.pairedEdit(pair); e == nil || e.Inert != "" {
		c.edit.Users = append(c.edit.Users, pair)
	}
}

// compareOutlines compares what two versions of a module or class body run, and what they bind.
func (c *comparison) compareOutlines(old, new *outline) {
	sameKey := func(a, b step) bool { return a.text == b.text && slices.Equal(a.binds, b.binds) }
	effects := func(o, other *outline) []step {
		return slices.DeleteFunc(slices.Clone(o.steps), func(s step) bool {
			return !s.ordered || !s.runs && (o.class == nil || !hasFields(o.class)) && !other.bindsAny(s.binds)
		})
	}
	if before, after := effects(old, new), effects(new, old); !slices.EqualFunc(before, after, sameKey) {
		at := 0
		for at < min(len(before), len(after)) && sameKey(before[at], after[at]) {
			at++
		}
		c.reportEffect(new, before[at:], after[at:])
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

func (o *outline) bindsAny(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return o.meanings[name] != "" })
}

func (o *outline) qualify(name string) string {
	if o.class != nil {
		return o.class.Name + "." + name
	}
	return name
}

// reportEffect names the first of the steps in which two outlines part.
func (c *comparison) reportEffect(new *outline, before, after []step) {
	for _, s := range slices.Concat(before, after) {
		if len(c.edit.names) < mostNames {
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

// mostNames bounds the names that only guide the search for a witness.
const mostNames = 20

// checkNewSteps notes the new steps that may raise, and definitions that are now in another order.
func (c *comparison) checkNewSteps(old, new *outline) {
	places := map[string]int{}
	for at, s := range old.steps {
		places[fmt.Sprint(s.binds, s.text)] = at + 1
	}
	last, reordered := 0, false
	for _, s := range new.steps {
		at := places[fmt.Sprint(s.binds, s.text)]
		if (at == 0 || s.node.Is(pyast.Alias) && !old.steps[at-1].node.Is(pyast.Alias)) && !c.cannotFail(new.module, s.node) {
			c.mayFail("line %d", s.node.Line)
		}
		if standard := s.node.Is(pyast.Alias) && isStandard(new.module, s.node); at != 0 && !standard {
			last, reordered = at, reordered || at < last
		}
	}
	if !reordered {
		return
	}
	if c.inert = ""; new.class == nil && c.escapes(new.module) || new.class != nil && (c.listsMembers(new.class) || c.escapes(new.class)) {
		c.edit.names = append(c.edit.names, "globals", "vars", "__dict__")
		c.differs("its definitions are in another order, and code may list them")
	}
	c.mayFail("its definitions in their new order")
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

// textOutside returns the lines of a module that are not blank, and not those of a def that is an edit.
func textOutside(m *project.Module, callables []*Edit) (text string) {
	if m == nil {
		return ""
	}
	lines := slices.Clone(m.Lines(1, len(m.Text)+1))
	for _, e := range callables {
		for _, c := range []*project.Callable{e.Pair.Old, e.Pair.New} {
			if c != nil && c.Module == m && (c.Name == e.Name || !overrides(e)) {
				clear(lines[Source(c).Line-1 : c.Node.EndLine])
			}
		}
	}
	return fmt.Sprintf("%q", slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" }))
}
