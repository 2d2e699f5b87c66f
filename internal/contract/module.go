package contract

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// reading is the contracts of one module while they are read.
type reading struct {
	lenient bool
	text
	specs      []*Spec
	specNames  []string
	sidecars   map[string]Sidecar
	drafts     map[*project.Callable]*draft
	problems   Malformed
	structures []*Structure
	shared     []*Sharing
	// comments are the clauses in comments, spec functions aside.
	comments []comment
	places   func() places
	classes  map[*project.Class]*classClaims
	homes    map[*project.Module]*reading // of the clauses that other modules hold
}

// draft is a contract while it is read.
type draft struct {
	*Contract
	*reading
	raises  []string
	intents []Intent
	// doubts are about the annotation of each parameter, and for "" that of the result.
	doubts map[string]*Malformed
	// spelt are the decorators that were read as clauses.
	spelt []*pyast.Node
	// equation is where its last equation line stands, if it has one.
	equation Pos
	// snapshots are icontract's, by name.
	snapshots map[string]source
	// bases are the methods that it overrides, and bounded is the number of its preconditions that are bounds.
	bases   []*draft
	bounded int
	// documents means that it may raise what its docstring says, as in CrossHair.
	documents bool
}

func (r *reading) draft(c *project.Callable) *draft {
	if r.drafts[c] == nil {
		r.drafts[c] = &draft{reading: r, doubts: map[string]*Malformed{}, Contract: &Contract{
			Callable: c, Types: map[string]project.Type{}, Loops: map[*pyast.Node]*Loop{},
			Asserts: map[*pyast.Node]*Expr{}, Erased: map[*pyast.Node]bool{},
			Accesses: map[*pyast.Node]*Expr{},
			Before:   map[*pyast.Node][]Proof{}, After: map[*pyast.Node][]Proof{},
		}, snapshots: map[string]source{}}
	}
	return r.drafts[c]
}

func (r *reading) draftOf(def *pyast.Node) *draft {
	c, _ := r.module.Defined(def).(*project.Callable)
	return r.draft(c)
}

const inOld = "old(...)"

func paramNames(def *pyast.Node) (names []string) {
	for _, p := range def.Params() {
		names = append(names, p.Name)
	}
	return names
}

// onEntry is the scope of a clause that sees the parameters alone.
func (d *draft) onEntry(what string) *scope {
	def := d.Callable.Node
	s := &scope{module: d.module, what: what, specs: d.specNames, variables: paramNames(def), later: def.Scope.Locals}
	for outer := def.In; outer != nil; outer = outer.Parent {
		if outer.Kind == pyast.ClassScope && s.class == "" {
			s.class = outer.Node.Name()
		} else if outer.Kind == pyast.FunctionScope {
			s.variables = append(s.variables, outer.Locals...)
		}
	}
	return s
}

func (d *draft) before() *scope { return d.onEntry("a precondition") }

func (d *draft) after() *scope {
	s := d.onEntry("a postcondition")
	s.entry, s.atExit = d.onEntry(inOld), true
	return s
}

// inBody is the scope of a clause at a statement.
func (d *draft) inBody(what string, inLoop bool) *scope {
	s := d.onEntry(what)
	s.variables, s.entry, s.inLoop = append(s.variables, s.later...), d.onEntry(inOld), inLoop
	return s
}

func (d *draft) require(s *scope, src source) {
	if c, err := s.claim(src); d.problems.note(err) {
		d.Requires = append(d.Requires, c.Expr)
	}
}

func (d *draft) ensure(s *scope, src source) {
	if c, err := s.claim(src); d.problems.note(err) {
		d.addEnsures(c)
	}
}

func (d *draft) addEnsures(c clause) {
	d.Ensures, d.raises = append(d.Ensures, c.Expr), append(d.raises, c.raises...)
}

// measure reads a decreases clause into its place, which holds only one.
func (r *reading) measure(place **Expr, s *scope, src source) {
	e, err := s.expression(src)
	if !r.problems.note(err) {
		return
	}
	if *place != nil {
		r.problems.add(e.Pos, "there is already a decreases clause at %s; write one tuple, as in decreases a, b",
			(*place).Pos)
	}
	*place = e
}

func (d *draft) decreases(src source) { d.measure(&d.Decreases, d.onEntry("a measure"), src) }

func (d *draft) loop(n *pyast.Node) *Loop {
	if d.Loops[n] == nil {
		d.Loops[n] = &Loop{}
	}
	return d.Loops[n]
}

func (d *draft) invariant(loop *pyast.Node, src source) {
	if c, err := d.inBody("an invariant", true).claim(src); d.problems.note(err) {
		d.loop(loop).Invariants = append(d.loop(loop).Invariants, c.Expr)
	}
}

func (d *draft) loopDecreases(loop *pyast.Node, src source) {
	d.measure(&d.loop(loop).Decreases, d.inBody("a measure", true), src)
}

// anchor is a point in a block: before a statement, or after the last.
type anchor struct {
	statement *pyast.Node
	after     bool
}

// block returns the statements among which one stands.
func (r *reading) block(statement *pyast.Node) []*pyast.Node {
	for _, field := range r.module.Parent(statement).Fields {
		if slices.Contains(field.Nodes, statement) {
			return field.Nodes
		}
	}
	return nil
}

func (r *reading) following(statement *pyast.Node) anchor {
	block := r.block(statement)
	if next := slices.Index(block, statement) + 1; next < len(block) {
		return anchor{statement: block[next]}
	}
	return anchor{statement, true}
}

func isLoop(n *pyast.Node) bool { return n.Is(pyast.For, pyast.AsyncFor, pyast.While) }

// loopOf returns the loop in whose own body a statement stands, or nil.
func (r *reading) loopOf(statement *pyast.Node) *pyast.Node {
	if loop := r.module.Parent(statement); isLoop(loop) && slices.Contains(loop.Body(), statement) {
		return loop
	}
	return nil
}

func (d *draft) proof(at anchor, src source) {
	src = src.trim()
	items, err := src.items()
	if !d.problems.note(err) {
		return
	}
	if len(items) != 2 || !items[0].IsIdentifier() || items[1].Text != "(" {
		d.problems.add(src.at(0), "a proof is one call of a sidecar's lemma, as in Lemma(a, b)")
		return
	}
	inLoop := false
	for n := at.statement; n != d.Callable.Node; n = d.module.Parent(n) {
		inLoop = inLoop || d.loopOf(n) != nil
	}
	call := items[1]
	args := src.slice(call.At, call.closer.End())
	if last := len(call.inner) - 1; last >= 0 && call.inner[last].Text != "," {
		args = src.slice(call.At, call.closer.At).join(made(",)", src.at(call.closer.At)))
	}
	e, err := d.inBody("a proof", inLoop).expression(args)
	if !d.problems.note(err) {
		return
	}
	e.Text, e.Pos = oneLine(src.text), src.at(0)
	uses := d.Before
	if at.after {
		uses = d.After
	}
	uses[at.statement] = append(uses[at.statement], Proof{items[0].Text, e})
}

// finish fills in what follows from the clauses.
func (d *draft) finish() {
	d.apart(d.checkSteps)
	d.Specs, d.Sidecars, d.Abstract = d.specs, d.sidecars, isAbstract(d.Callable)
	d.Shared = d.shared
	d.assumeInts()
	for _, doubts := range d.doubts {
		d.Doubtful = append(d.Doubtful, *doubts...)
	}
	if d.equation != (Pos{}) && len(d.Ensures) == 0 && !d.lenient {
		d.Unread.add(d.equation, "an equation is not verified; write an ensures clause, "+
			"or draft one with `asbefore propose` and run `asbefore accept`")
	}
	first := slices.IndexFunc(d.Ensures, func(e *Expr) bool { return slices.Contains(e.Names, Raised) })
	if len(d.raises) == 0 || first < 0 {
		return
	}
	classes := strings.Join(slices.Compact(slices.Sorted(slices.Values(d.raises))), ", ")
	d.Declared = &Expr{Pos: d.Ensures[first].Pos, Names: []string{Raised}, Text: "raised(" + classes + ")"}
	switch {
	case slices.Contains(d.raises, ""):
		d.Declared.Text, d.Declared.Python = "raised()", "("+Raised+" is not None)"
	case strings.Contains(classes, ","):
		d.Declared.Python = "isinstance(" + Raised + ", (" + classes + "))"
	default:
		d.Declared.Python = "isinstance(" + Raised + ", " + classes + ")"
	}
	d.problems.note(d.Declared.parse(d.module.Project.Python))
}

// aside makes what goes wrong in a step the callable's own trouble, and no fault of its module.
func (d *draft) aside(step func()) {
	known := len(d.problems)
	step()
	d.Unread, d.problems = append(d.Unread, d.problems[known:]...), d.problems[:known]
}

// apart is aside, except in a comparison, where a comment that is malformed ends the run.
func (d *draft) apart(step func()) {
	if d.lenient {
		step()
	} else {
		d.aside(step)
	}
}

// around reads what is claimed of the callable outside its signature and its comments.
func (d *draft) around() {
	d.docClauses()
	d.refuseOtherDecorators()
	if d.lenient {
		d.documentedRaises()
		return
	}
	d.inherit()
	d.refuseInvariants(d.text, d.module.Tree)
	d.refuseInnerBounds()
	d.doubtDocstring()
	d.doubtOverloads()
	if d.Callable.Class != nil {
		d.fromClass()
	}
	d.classInvariants()
	d.documentedRaises()
}

// inCode reads the clauses that are written as Python.
func (d *draft) inCode() {
	def := d.Callable.Node
	for _, p := range def.Params() {
		d.bounds(p.Name, d.text, p.Annotation)
	}
	d.bounds("", d.text, def.Returns())
	if d.bounded = len(d.Requires); !d.lenient {
		d.bases = d.overridden()
	}
	d.decorators()
	d.naginiClauses()
	if !strings.Contains(d.text.text, "assert_refined") {
		return
	}
	def.Walk(func(n *pyast.Node) bool {
		if n.Is(pyast.Call) && n.In.Function() == def.Scope && len(n.Args()) > 1 {
			if name, _ := spelling(d.module, n.Func()); name == "assert_refined" {
				d.assertRefined(n)
			}
		}
		return true
	})
}
