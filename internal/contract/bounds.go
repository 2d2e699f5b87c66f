package contract

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

const (
	boundsModule = "annotated_types"
	// mostAliases ends the search through an alias that names itself.
	mostAliases = 12
)

var (
	// boundParams gives the parameters of each bound, and boundClaims what each parameter says of a value.
	boundParams = map[string][]string{
		"Gt": {"gt"}, "Ge": {"ge"}, "Lt": {"lt"}, "Le": {"le"}, "Interval": {"gt", "ge", "lt", "le"},
		"MultipleOf": {"multiple_of"},
		"MinLen":     {"min_length"}, "MaxLen": {"max_length"}, "Len": {"min_length", "max_length"},
	}
	boundClaims = map[string]string{
		"gt": "%s > %s", "ge": "%s >= %s", "lt": "%s < %s", "le": "%s <= %s", "multiple_of": "%s %% %s == 0",
		"min_length": "len(%s) >= %s", "max_length": "len(%s) <= %s",
	}
	// remarks are the metadata, and the keywords in it, that are known to claim nothing.
	remarks = pyast.Names(`
		doc Doc DocInfo Unit deprecated title description examples alias default default_factory`)
	collections = pyast.Names(`
		list List set Set frozenset FrozenSet Sequence MutableSequence AbstractSet MutableSet Collection deque Deque`)
	mappings    = pyast.Names(`dict Dict Mapping MutableMapping`)
	classOfKind = map[project.TypeKind]string{
		project.Bool: "bool", project.Int: "int", project.Float: "float", project.Str: "str", project.Bytes: "bytes",
		project.ByteArray: "bytearray",
		project.List:      "list", project.Set: "set", project.FrozenSet: "frozenset", project.Dict: "dict",
		project.FixedTuple: "tuple", project.VarTuple: "tuple",
	}
)

var boundCall = regexp.MustCompile(`\b(?:` + strings.Join(slices.Sorted(maps.Keys(boundParams)), "|") + `)\(`)

// mayDefineBounds reports, without parsing any, whether some module may define an alias with bounds.
func mayDefineBounds(p *project.Project) bool {
	return slices.ContainsFunc(p.Paths(), func(path string) bool {
		text, _ := p.Source(path) // a file that cannot be read defines nothing
		return strings.Contains(text, boundsModule) ||
			strings.Contains(text, "Annotated") && boundCall.MatchString(text)
	})
}

// refinement turns the bounds in an annotation into claims about a subject, which is an expression.
type refinement struct {
	text
	problems *Malformed
	depth    int
	// live says that the bounds are computed where the claim is, so they need not be constants.
	live bool
	// The rest is nil where only annotated-types is read. Within holds the classes whose fields are being read, and met
	// all that were, with whether each was met again on the way.
	doubtful *Malformed
	within   *[]*project.Class
	met      map[*project.Class]bool
	// unbounded holds those that gave no claim, and need not be read again.
	unbounded map[*project.Class]bool
	// invariants, if set, gives what a class claims of an instance. Then bounds give no claims.
	invariants func(class *project.Class, subject string) []source
}

func (d *draft) refinement(t text) refinement {
	r := refinement{text: t, problems: &d.problems}
	if !d.lenient {
		r.doubtful, r.within, r.met = &d.Doubtful, new([]*project.Class), map[*project.Class]bool{}
		r.unbounded = map[*project.Class]bool{}
	}
	return r
}

// doubt records what another tool may take for a bound.
func (r refinement) doubt(n *pyast.Node) {
	if r.doubtful != nil {
		r.doubtful.add(r.of(n).at(0), "%s may be a bound, and is not read; use annotated-types, "+
			"or write a requires or ensures clause in its place", r.operand(n))
	}
}

func (r refinement) follow(n *pyast.Node) (refinement, *pyast.Node) {
	var value *pyast.Node
	r.text, value = aliased(r.module.AsGlobal(n), r.depth)
	r.depth, r.live = r.depth+1, false
	return r, value
}

func wrap(claims []source, format string, args ...any) []source {
	for i, claim := range claims {
		claims[i] = made(fmt.Sprintf(format, args...)+claim.text, claim.at(0))
	}
	return claims
}

func (r refinement) annotation(n *pyast.Node, subject string) []source {
	if quoted, ok := project.StringLiteral(n); ok {
		t, inner, err := parseType(r.module, r.of(n).literal(quoted))
		if err != nil {
			return nil // an annotation may be any string
		}
		r.text, r.live = t, false
		return r.annotation(inner, subject)
	}
	var args []*pyast.Node
	switch {
	case n.Is(pyast.BinOp):
		return r.union(members(n), subject)
	case n.Is(pyast.Subscript):
		n, args = n.Value(), n.List(pyast.FieldSlice)
		if args[0].Is(pyast.Tuple) {
			args = args[0].Elts()
		}
	case n.Is(pyast.Call):
		return r.called(n, subject)
	case !n.Is(pyast.Name, pyast.Attribute):
		return nil
	}
	r.doubtRebound(n)
	if next, value := r.follow(n); value != nil {
		return next.annotation(value, subject)
	} else if name, from := spelling(r.module, n); from == boundsModule {
		r.unsupported(n, name)
	} else if from == "pydantic" && name != "BaseModel" {
		r.doubt(n)
	} else if class := r.class(n); class != nil && len(args) == 0 {
		return r.fields(class, subject)
	} else if class != nil {
		return append(r.fields(class, subject), r.generic(class.Name, args, subject)...)
	} else if len(args) > 0 {
		return r.generic(name, args, subject)
	}
	return nil
}

// called reads a type that a call makes. A NewType has the bounds of its base, and a TypeVar those of its bound.
func (r refinement) called(n *pyast.Node, subject string) (claims []source) {
	name, from := spelling(r.module, n.Func())
	switch args := n.Args(); {
	case from != "typing" && from != "typing_extensions" || len(args) == 0:
		r.doubt(n) // such as conint(gt=0)
	case name == "NewType" && len(args) == 2:
		return r.annotation(args[1], subject)
	case name == "TypeVar" && len(args) > 1:
		return r.union(args[1:], subject)
	case name == "TypeVar":
		for _, keyword := range n.Keywords() {
			if keyword.ArgName() == "bound" {
				claims = r.annotation(keyword.Value(), subject)
			}
		}
	case name != "ParamSpec" && name != "TypeVarTuple":
		r.doubt(n)
	}
	return claims
}

func (r refinement) generic(name string, args []*pyast.Node, subject string) (claims []source) {
	tuple := name == "tuple" || name == "Tuple"
	switch {
	case name == "Annotated" && r.invariants != nil:
		return r.annotation(args[0], subject)
	case name == "Annotated":
		for _, bound := range args[1:] {
			claims = append(claims, r.bound(bound, subject)...)
		}
		if claims != nil && slices.ContainsFunc(r.module.Annotation(args[0]).Args, isNone) &&
			r.module.Annotation(args[0]).Kind == project.Union {
			wrap(claims, "%s is not None ==> ", subject)
		}
		return append(r.annotation(args[0], subject), claims...)
	case name == "Optional":
		return wrap(r.annotation(args[0], subject), "%s is not None ==> ", subject)
	case name == "Union":
		return r.union(args, subject)
	case name == "Final" || name == "Required" || name == "NotRequired" || name == "ReadOnly":
		return r.annotation(args[0], subject)
	case collections[name],
		tuple && len(args) == 2 && args[1].Is(pyast.Constant) && args[1].Literal.Kind == pyval.KindEllipsis:
		return r.each(args[0], subject)
	case mappings[name] && len(args) == 2:
		return append(r.each(args[0], subject), r.each(args[1], subject+".values()")...)
	case tuple:
		for i, arg := range args {
			claims = append(claims, r.annotation(arg, fmt.Sprintf("%s[%d]", subject, i))...)
		}
	case name == "type" || name == "Type" || name == "ClassVar": // these speak of no instance
	case name != "Literal" && name != "Callable":
		for _, arg := range args {
			for _, claim := range r.annotation(arg, subject) {
				r.problems.add(claim.at(0),
					"a bound inside %s[...] cannot be checked; write a requires or ensures clause", name)
			}
		}
	}
	return claims
}

func (r refinement) class(n *pyast.Node) *project.Class {
	if r.within == nil {
		return nil
	}
	return classes.Named(r.module, n)
}

func isNone(t project.Type) bool { return t.Kind == project.None }

func (r refinement) each(item *pyast.Node, subject string) []source {
	name := "item"
	for strings.Contains(subject, name) {
		name += "_"
	}
	return wrap(r.annotation(item, name), "forall %s in %s :: ", name, subject)
}

func members(n *pyast.Node) []*pyast.Node {
	if n.Is(pyast.BinOp) {
		return append(members(n.Left()), members(n.Right())...)
	}
	return []*pyast.Node{n}
}

// union claims each member's bounds of the values of its class.
func (r refinement) union(nodes []*pyast.Node, subject string) (claims []source) {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n *pyast.Node) bool {
		return n.Is(pyast.Constant) && n.Literal.Kind == pyval.KindNone
	})
	for _, n := range nodes {
		own := r.annotation(n, subject)
		if own == nil {
			continue
		}
		class := classOfKind[r.module.Annotation(n).Kind]
		switch {
		case len(nodes) == 1:
			claims = wrap(own, "%s is not None ==> ", subject)
		case class == "" || slices.ContainsFunc(nodes, func(other *pyast.Node) bool {
			return other != n && mayOverlap(r.module.Annotation(other), class)
		}):
			r.problems.add(own[0].at(0), "this bound is on a member of a union that its class does not tell apart; "+
				"write a requires or ensures clause")
		default:
			claims = append(claims, wrap(own, "isinstance(%s, %s) ==> ", subject, class)...)
		}
	}
	return claims
}

func mayOverlap(t project.Type, class string) bool {
	return t.Kind == project.Any || classOfKind[t.Kind] == class || t.Kind == project.Bool && class == "int" ||
		t.Kind == project.Union && slices.ContainsFunc(t.Args, func(member project.Type) bool {
			return mayOverlap(member, class)
		})
}

func (r refinement) unsupported(n *pyast.Node, name string) {
	r.problems.add(r.of(n).at(0), "%s of annotated-types is not read; write a requires or ensures clause", name)
}

// bound reads one piece of metadata.
func (r refinement) bound(n *pyast.Node, subject string) (claims []source) {
	if next, value := r.follow(n); value != nil {
		return next.bound(value, subject)
	} else if !n.Is(pyast.Call) {
		if text, _ := project.StringLiteral(n); !n.Is(pyast.Constant) || strings.ContainsAny(text, "<>=") {
			r.doubt(n)
		}
		return nil
	}
	name, from := spelling(r.module, n.Func())
	params := boundParams[name]
	switch {
	case params != nil:
	case remarks[name]:
		return nil
	case from == boundsModule:
		r.unsupported(n, name)
		return nil
	case r.doubtful != nil && (from == "pydantic" && name == "Field" || from == "msgspec" && name == "Meta"):
		return r.keywords(n, subject)
	default:
		r.doubt(n)
		return nil
	}
	args := slices.Concat(n.Args(), n.Keywords())
	for i, arg := range args {
		param := ""
		if arg.Is(pyast.Keyword) {
			param, arg = arg.ArgName(), arg.Value()
		} else if i < len(params) && name != "Interval" {
			param = params[i]
		}
		if !slices.Contains(params, param) {
			args = nil
		} else if limit := r.limit(arg); limit != "None" {
			claims = append(claims, made(fmt.Sprintf(boundClaims[param], subject, limit), r.of(n).at(0)))
		}
	}
	if len(args) == 0 {
		r.problems.add(r.of(n).at(0), "write this bound as %s(%s=...)", name, strings.Join(params, "=..., "))
	}
	return claims
}

// keywords reads the bounds of pydantic's Field and msgspec's Meta.
func (r refinement) keywords(call *pyast.Node, subject string) (claims []source) {
	for _, keyword := range call.Keywords() {
		if name := keyword.ArgName(); boundClaims[name] == "" && !remarks[name] {
			r.doubt(keyword)
		} else if boundClaims[name] != "" {
			if limit := r.limit(keyword.Value()); limit != "None" {
				claims = append(claims, made(fmt.Sprintf(boundClaims[name], subject, limit), r.of(keyword).at(0)))
			}
		}
	}
	return claims
}

// operand spells an expression so that it can stand beside any operator.
func (t text) operand(n *pyast.Node) string {
	if n.Is(pyast.Name, pyast.Constant, pyast.Attribute, pyast.Subscript, pyast.Call) {
		return oneLine(t.of(n).text)
	}
	return "(" + oneLine(t.of(n).text) + ")"
}

func (r refinement) limit(n *pyast.Node) string {
	if r.live {
		return r.operand(n)
	}
	value, ok := r.module.Constant(n)
	if !ok {
		r.problems.add(r.of(n).at(0), "a bound in an annotation must be a constant; write a requires or ensures clause")
		return "None"
	}
	return value.String()
}

// annotated returns what reads the claims in the annotation of a parameter, or of the result if that is "".
func (d *draft) annotated(param string, annotation *pyast.Node) func(refinement) []source {
	return func(r refinement) []source {
		for _, p := range d.Callable.Node.Params() {
			if p.Name == param && p.Kind == pyast.VarPositional {
				return r.each(annotation, param)
			} else if p.Name == param && p.Kind == pyast.VarKeyword {
				return r.each(annotation, param+".values()")
			}
		}
		return r.annotation(annotation, cmp.Or(param, Result))
	}
}

// bounds adds those in the annotation of a parameter, or of the result if that is "".
func (d *draft) bounds(param string, t text, annotation *pyast.Node) {
	r := d.refinement(t)
	if r.doubtful != nil { // an overlay's type takes the place of the annotation, and of the doubts about it
		r.doubtful = new(Malformed)
		d.doubts[param] = r.doubtful
	}
	claims := d.annotated(param, annotation)
	plain := claims(refinement{text: t, problems: r.problems})
	add := func(claim source) {
		if param == "" {
			d.ensure(d.after(), claim)
		} else {
			d.require(d.before(), claim)
		}
	}
	for _, claim := range plain {
		add(claim)
	}
	if d.lenient {
		return
	}
	d.aside(func() {
		for _, claim := range claims(r) {
			if slices.ContainsFunc(plain, func(known source) bool { return known.text == claim.text }) {
				continue
			}
			add(claim)
			if param != "" && len(r.met) > 0 { // an instance must keep its bounds
				d.ensure(d.after(), claim)
			}
		}
	})
}

func (d *draft) assertRefined(call *pyast.Node) {
	statement, args, pos := d.module.Parent(call), call.Args(), d.of(call).at(0)
	if !statement.Is(pyast.Expr) || call.FirstKeyword() != nil {
		d.problems.add(pos, "write assert_refined(value, BOUND) as a statement of its own")
		return
	}
	r, known := refinement{text: d.text, problems: &d.problems, live: true}, len(d.problems)
	var claims []string
	for _, bound := range args[1:] {
		own := r.bound(bound, d.operand(args[0]))
		if own == nil {
			own = r.annotation(bound, d.operand(args[0]))
		}
		if own == nil && len(d.problems) == known {
			d.problems.add(d.of(bound).at(0), "this is not a bound, such as Gt(3)")
		}
		for _, claim := range own {
			claims = append(claims, claim.text)
			if strings.Contains(claim.text, "==>") || strings.Contains(claim.text, "::") {
				claims[len(claims)-1] = "(" + claim.text + ")"
			}
		}
	}
	if len(d.problems) > known {
		return
	}
	if c, err := d.inBody("an assertion", false).claim(made(strings.Join(claims, " and "), pos)); d.problems.note(err) {
		d.Asserts[statement] = c.Expr
	}
}
