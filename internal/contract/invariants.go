package contract

import (
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file reads the invariants of classes, and makes clauses of them for the callables that take or give an instance.

const (
	// invariantLabel starts the text of each such clause.
	invariantLabel = "class invariant "
	receiver       = "self"
)

var invariantSign = regexp.MustCompile(
	`(?:@|proofside)[\s\p{Zs}]*invariant|inv[ \t]*[:\[]|` +
		`(?:import|from)\s.*\b(?:icontract|deal|dpcontracts|contracts)\b`)

type invariantsKey struct{}

// mayHaveInvariants reports, without parsing any module, whether some class of a project may have one.
func mayHaveInvariants(p *project.Project) bool {
	return project.Memo(p, invariantsKey{}, func() bool {
		return slices.ContainsFunc(p.Paths(), func(path string) bool {
			text, _ := p.Source(path) // a file that cannot be read claims nothing
			for line := range strings.Lines(text) {
				mayMatch := strings.Contains(line, "inv") || strings.Contains(line, "deal") ||
					strings.Contains(line, "contract")
				if mayMatch && invariantSign.MatchString(line) {
					return true
				}
			}
			return false
		})
	})
}

// classClaims are the invariants that stand on one class statement. The one variable of each is the instance.
type classClaims struct {
	invariants []*Expr
	problems   Malformed
}

// classOf returns the class above which a comment stands, or in whose body it stands before any def. Or it is nil.
func (r *reading) classOf(p places, c comment) *pyast.Node {
	if c.word != "invariant" {
		return nil
	}
	below := p.starting[c.next.At]
	if below.Is(pyast.ClassDef) && !r.isTrailing(c) && r.at(c.start).Col <= below.Col+1 &&
		!blankLine.MatchString(r.text.text[c.end:c.next.At]) {
		return below
	}
	at := r.anchorOf(p, c).statement
	if at == nil || !r.module.Parent(at).Is(pyast.ClassDef) {
		return nil
	}
	class := r.module.Parent(at)
	if slices.ContainsFunc(class.Body(), func(n *pyast.Node) bool { return project.IsDef(n) && r.start(n) < c.start }) {
		return nil
	}
	return class
}

// claimsOn reads what a class statement itself claims.
func (r *reading) claimsOn(class *project.Class) *classClaims {
	r = r.homeOf(class.Module)
	if known := r.classes[class]; known != nil {
		return known
	}
	own := &classClaims{}
	r.classes[class] = own
	add := func(src source, instance, within string) {
		s := &scope{module: r.module, what: "an invariant", specs: r.specNames, variables: []string{instance}}
		s.class = within
		if c, err := s.claim(src); own.problems.note(err) {
			c.Invariant = true
			own.invariants = append(own.invariants, c.Expr)
		}
	}
	for _, n := range slices.Backward(class.Node.Decorators()) {
		if src, instance := r.invariantIn(n, &own.problems); instance != "" {
			add(src, instance, "")
		}
	}
	for _, c := range r.docConditions(class.Node) {
		if c.word == "inv" {
			add(c.text, receiver, class.Node.Name())
		}
	}
	for _, c := range r.comments {
		if r.classOf(r.places(), c) == class.Node {
			add(c.rest, receiver, class.Node.Name())
		}
	}
	return own
}

// invariantIn returns the claim of a class's decorator, and its name for the instance. That is "" if there is none.
func (r *reading) invariantIn(n *pyast.Node, problems *Malformed) (claim source, instance string) {
	name := contractDecorator(r.module, n, 0)
	if name == "" || name == "deal.inherit" {
		return source{}, ""
	}
	pos, word, args := r.of(n).at(0), "", []*pyast.Node(nil)
	if n.Is(pyast.Call) {
		word, _ = spelling(r.module, n.Func())
		args = decorator{call: n, checked: true}.arguments()
	}
	isKnown := name == "icontract.invariant" && word == "invariant" || name == "deal.inv" && word == "inv"
	if !isKnown || len(args) == 0 {
		problems.add(pos, "this use of %s on a class is not read; write #@ invariant in its place", name)
		return source{}, ""
	}
	def := args[0]
	if named, ok := r.module.AsGlobal(def).(*project.Callable); ok {
		def = named.Node
	}
	if !def.Is(pyast.Lambda, pyast.FunctionDef) || len(def.Params()) != 1 ||
		def != args[0] && word == "inv" && def.Params()[0].Name == "_" {
		problems.add(pos, "an invariant is a lambda, or one of the project's functions, that takes only the instance")
		return source{}, ""
	}
	claim, instance = made(r.operand(args[0])+"("+receiver+")", pos), receiver
	if def == args[0] {
		claim, instance = r.of(def.FirstOfBody()), def.Params()[0].Name
	}
	if word == "inv" && (def != args[0] || !givesBool(def.FirstOfBody())) {
		claim = unlessText(claim)
	}
	return claim, instance
}

// checkClasses reports the malformed invariants of the classes that have no method to answer for them.
func (r *reading) checkClasses() {
	for _, class := range r.module.Classes() {
		if !slices.ContainsFunc(class.Node.Body(), project.IsDef) {
			r.problems = append(r.problems, r.claimsOn(class).problems...)
		}
	}
}

// invariantsOf returns the invariants of some classes as claims about a subject, those of the last class first.
func (d *draft) invariantsOf(family []*project.Class, subject string) (claims []*Expr) {
	for _, class := range slices.Backward(family) {
		own := d.claimsOn(class)
		d.problems = append(d.problems, own.problems...)
		for _, e := range own.invariants {
			subjects := map[string]string{}
			for _, name := range e.Names {
				subjects[name] = subject
			}
			if claim, err := d.moved(e, d.homeOf(class.Module), subjects); d.problems.note(err) {
				if claim.Python != e.Python {
					claim.Text = claim.Python
				}
				claims = append(claims, claim)
			}
		}
	}
	return claims
}

// invariantsIn returns the invariants of the instances in a value, by its annotation.
func (d *draft) invariantsIn(claims func(refinement) []source) (all []*Expr) {
	r := d.refinement(d.text)
	r.problems, r.doubtful = new(Malformed), new(Malformed) // those of bounds are reported with the bounds
	r.invariants = func(class *project.Class, subject string) (found []source) {
		for _, e := range d.invariantsOf(classes.WithNamedBases(class), subject) {
			found = append(found, made(e.Python, e.Pos))
		}
		return found
	}
	for _, src := range claims(r) {
		s := d.before()
		s.variables, s.later = append(s.variables, Result), nil
		if e, err := s.expression(src); d.problems.note(err) {
			all = append(all, e)
		}
	}
	return all
}

// moments says when an invariant must hold.
type moments struct{ onEntry, onReturn, onException bool }

var always = moments{true, true, true}

// holdInvariants adds them as clauses.
func (d *draft) holdInvariants(claims []*Expr, when moments) {
	for _, claim := range claims {
		e := *claim
		e.Text, e.Invariant, d.documents = invariantLabel+e.Text, true, true
		if when.onEntry {
			d.Requires = append(d.Requires, new(e))
		}
		if when.onException {
			e.Names = append(slices.Clone(e.Names), Raised)
			d.problems.note(e.parse(d.module.Project.Python))
		}
		if when.onReturn {
			d.Ensures = append(d.Ensures, &e)
		}
	}
}

// classInvariants adds those of the receiver, the other parameters and the result. They come before the other
// preconditions, which may rely on them.
func (d *draft) classInvariants() {
	if !mayHaveInvariants(d.module.Project) {
		return
	}
	def, later := d.Callable.Node, d.Requires
	d.Requires = nil
	for i, p := range def.Params() {
		if i == 0 && d.takesInstance() {
			d.receiverInvariants(p.Name)
		} else {
			d.holdInvariants(d.invariantsIn(d.annotated(p.Name, p.Annotation)), always)
			d.holdForHeirs(p)
		}
	}
	d.holdInvariants(d.invariantsIn(d.annotated("", def.Returns())), moments{onReturn: true})
	d.Requires = append(d.Requires, later...)
	if d.spellsWrapper() {
		d.Decorators = append(d.Decorators, d.Callable.Wrapper)
	}
}

// holdForHeirs adds, for a parameter of one class, the invariants of those subclasses that the callable can name.
func (d *draft) holdForHeirs(p pyast.Param) {
	if t := d.module.Annotation(p.Annotation); t.Kind == project.Instance && p.Kind.Stars() == "" {
		for _, heir := range t.Class.Subclasses() {
			if d.canName(heir) {
				d.holdInvariants(d.heirsInvariants(heir, t.Class, p.Name), always)
			}
		}
	}
}

// spellsWrapper reports whether icontract wraps the callable for its class, and checks no more than its clauses say.
func (d *draft) spellsWrapper() bool {
	if d.Callable.Wrapper == nil || d.Callable.Class.Kind == project.OpaqueClass {
		return false
	}
	name, family := d.Callable.Node.Name(), classes.WithNamedBases(d.Callable.Class)
	_, isSpecial := specialMoments[name]
	return (!isSpecial || name == "__init__") && !d.servesInvariants(family)
}

func (d *draft) takesInstance() bool {
	c := d.Callable
	return c.Class != nil && c.Binding != project.ClassMethod && c.Binding != project.StaticMethod &&
		len(c.Node.Params()) > 0 && c.Node.Params()[0].Kind <= pyast.Positional
}

// specialMoments has the methods that may meet an instance while it is not whole.
var specialMoments = map[string]moments{
	"__init__": {onReturn: true}, "__post_init__": {onReturn: true}, "__setstate__": {onReturn: true},
	"__del__": {onEntry: true}, "__repr__": {}, "__getattr__": {}, "__getattribute__": {}, "__setattr__": {},
	"__delattr__": {},
}

func (d *draft) receiverInvariants(instance string) {
	name, family := d.Callable.Node.Name(), classes.WithNamedBases(d.Callable.Class)
	when, isSpecial := specialMoments[name]
	// The invariant of deal is checked around every method, private ones too.
	byDeal := func(c *project.Class) bool { return hasDecorator(c.Module, c.Node, "deal.inv") }
	if !isSpecial && (!project.IsPrivate(name) || slices.ContainsFunc(family, byDeal)) {
		when = always
	}
	if when == (moments{}) {
		return
	}
	if !d.servesInvariants(family) {
		d.holdInvariants(d.invariantsOf(family, instance), when)
	}
	for _, heir := range d.Callable.Class.Subclasses() {
		if d.inheritedBy(heir) {
			d.holdInvariants(d.heirsInvariants(heir, d.Callable.Class, instance), when)
		}
	}
}

// inheritedBy reports whether a subclass of the callable's class takes the callable from it, and must find its own
// invariants kept.
func (d *draft) inheritedBy(heir *project.Class) bool {
	overrides := func(c *project.Class) bool { return d.namesake(c) != nil }
	return !slices.ContainsFunc(addedBy(heir, d.Callable.Class), overrides) &&
		!d.servesInvariants(classes.WithNamedBases(heir))
}

// addedBy returns a subclass and those of its ancestors that a base lacks. It is nil for any other class.
func addedBy(heir, base *project.Class) []*project.Class {
	all, family := classes.WithNamedBases(heir), classes.WithNamedBases(base)
	if !slices.Contains(all, base) {
		return nil
	}
	return slices.DeleteFunc(all, func(c *project.Class) bool { return slices.Contains(family, c) })
}

func (d *draft) canName(class *project.Class) bool {
	return d.module.Global(class.Name) == project.Value(class) &&
		!slices.Contains(d.before().variables, class.Name)
}

// heirsInvariants returns what a subclass adds to the invariants of a base.
func (d *draft) heirsInvariants(heir, base *project.Class, instance string) (claims []*Expr) {
	for _, e := range d.invariantsOf(addedBy(heir, base), instance) {
		if !d.canName(heir) {
			d.problems.add(e.Pos, "%s must keep this invariant of %s, which it cannot name; override it in that class",
				d.Callable, heir.Name)
			continue
		}
		s := d.before()
		s.later = nil
		claim, err := s.expression(made("type("+instance+") is not "+heir.Name+" or ("+e.Python+")", e.Pos))
		if d.problems.note(err) {
			claims = append(claims, claim)
		}
	}
	return claims
}

// namesake returns the method that a class itself defines under the callable's name, or nil.
func (d *draft) namesake(class *project.Class) *project.Callable {
	return class.Module.Callable(class.Name + strings.TrimPrefix(d.Callable.Name, d.Callable.Class.Name))
}

// servesInvariants reports whether the invariants of a family call the callable, perhaps through other methods.
// It cannot rely on them, then.
func (d *draft) servesInvariants(family []*project.Class) bool {
	if d.Callable.Binding > project.Getter {
		return false
	}
	named := map[string]bool{}
	var visit func(*pyast.Node) bool
	visit = func(n *pyast.Node) bool {
		if name := n.Attr(); n.Is(pyast.Attribute) && n.Value().Is(pyast.Name) && !named[name] &&
			isFirstParameter(n.Value()) {
			named[name] = true
			for _, class := range family {
				if method := class.Module.Callable(class.Name + "." + name); method != nil {
					method.Node.Walk(visit)
				}
			}
		}
		return true
	}
	for _, class := range family {
		for _, e := range d.claimsOn(class).invariants {
			e.Lambda.Walk(visit)
		}
	}
	return named[d.Callable.Node.Name()]
}

func isFirstParameter(n *pyast.Node) bool {
	owner := n.In.Owner(n.ID()).Node
	return owner.Is(pyast.Lambda, pyast.FunctionDef) && slices.Index(paramNames(owner), n.ID()) == 0
}
