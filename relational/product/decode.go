package product

import (
	"encoding/json"
	"fmt"
	"regexp"

	"asbefore/encode/ir"
	"asbefore/encode/ir/library"
	"asbefore/encode/ir/term"
)

var (
	identifier = regexp.MustCompile(`^[A-Za-z]\w*$`)
	// generatedName is a kind and a hash, or one of the two folds that contracts use. Nothing else that a printer
	// declares is named so.
	generatedName = regexp.MustCompile(`^([A-Z][a-z]+_[0-9a-f]{12,}|SumOf|Flattened)$`)
)

// Decode reads what Encode wrote. The text may be a stranger's, so every name that a printer would write is checked.
// That the machines are those of any program is for the caller to establish.
func Decode(text []byte) (p *Product, err error) {
	d := decoder{functions: map[string]*term.Function{}}
	if err := json.Unmarshal(text, &d.saved); err != nil {
		return nil, err
	}
	defer func() {
		if cause := recover(); cause != nil { // an index out of range, or a failed demand
			p, err = nil, fmt.Errorf("%v", cause)
		}
	}()
	d.readTerms()
	p = &Product{Old: d.machine(d.Machines[0]), New: d.machine(d.Machines[1]), Sidecars: d.Sidecars,
		Rounding: d.Rounding}
	for range d.Nodes {
		p.Nodes = append(p.Nodes, &Node{})
	}
	for i, n := range d.Nodes {
		*p.Nodes[i] = d.node(n, p)
	}
	return p, p.Check()
}

type decoder struct {
	saved
	made      []*term.Term
	functions map[string]*term.Function
}

func demand(holds bool, format string, args ...any) {
	if !holds {
		panic(fmt.Sprintf(format, args...))
	}
}

// readTerms reads the functions too. A call needs its function's parameters, which are variables, so those are read
// first.
func (d *decoder) readTerms() {
	for _, entry := range library.Entries() {
		d.functions[entry.Name] = entry.Func
	}
	d.made = make([]*term.Term, len(d.Terms))
	for _, f := range d.Functions {
		_, taken := d.functions[f.Name]
		isValid := generatedName.MatchString(f.Name) || f.Sidecar && identifier.MatchString(f.Name)
		demand(!taken && isValid, "a function may not be named %q", f.Name)
		demand(!f.Sidecar || f.Body == 0, "%s is a sidecar's, but has a body", f.Name)
		for _, place := range f.Params {
			d.readTerm(place - 1)
		}
		d.functions[f.Name] = &term.Function{
			Name: f.Name, Params: d.terms(f.Params), Sort: f.Sort, Generated: !f.Sidecar, Sidecar: f.Sidecar,
		}
	}
	for i := range d.Terms {
		d.readTerm(i)
	}
	for _, f := range d.Functions {
		d.functions[f.Name].Body, d.functions[f.Name].Decreases = d.optional(f.Body), d.optional(f.Decreases)
	}
}

func (d *decoder) readTerm(i int) {
	var t savedTerm
	err := json.Unmarshal(d.Terms[i], &t)
	fields := term.Term{
		Op: t.Op, Sort: t.Sort, Tag: t.Tag, Name: t.Name, Field: t.Field,
		Int: t.Int, Coefs: t.Coefs, Args: d.terms(t.Args),
	}
	if t.Op == term.OpCall {
		fields.Func = d.functions[t.Name]
	}
	if err == nil {
		d.made[i], err = term.Restore(fields)
	}
	demand(err == nil, "term %d: %v", i+1, err)
}

func (d *decoder) optional(place int) *term.Term {
	if place == 0 {
		return nil
	}
	return d.term(place)
}

func (d *decoder) term(place int) *term.Term {
	demand(d.made[place-1] != nil, "term %d is used before it is given", place)
	return d.made[place-1]
}

func (d *decoder) terms(places []int) (all []*term.Term) {
	for _, place := range places {
		all = append(all, d.term(place))
	}
	return all
}

func (d *decoder) machine(from savedMachine) *ir.Machine {
	m := &ir.Machine{Func: &ir.Func{Name: from.Name, Inputs: d.terms(from.Inputs)}}
	for _, name := range from.Defined {
		demand(d.functions[name] != nil, "there is no function %q", name)
		m.Func.Defined = append(m.Func.Defined, d.functions[name])
	}
	for i, point := range from.Points {
		m.Points = append(m.Points, &ir.Point{
			Index: i, Pos: point.Pos, Vars: d.terms(point.Vars),
			Assumed: d.optional(point.Assumed), Next: d.optional(point.Next),
		})
	}
	for i, point := range from.Points {
		if point.Outer > 0 {
			m.Points[i].Outer = m.Points[:i:i][point.Outer]
		}
		for _, edge := range point.Edges {
			m.Points[i].Edges = append(m.Points[i].Edges, ir.Edge{To: m.Points[edge.To], Args: d.terms(edge.Args)})
		}
	}
	return m
}

func (d *decoder) node(from savedNode, p *Product) Node {
	n := Node{
		Old:        p.Old.Points[from.Points[0]],
		New:        p.New.Points[from.Points[1]],
		Kept:       d.terms(from.Kept),
		Invariant:  d.terms(from.Invariant),
		Measure:    d.terms(from.Measure),
		Move:       decodeMove(from.Move, p),
		Hints:      d.terms(from.Hints),
		Unfolded:   d.terms(from.Unfolded),
		Arithmetic: d.terms(from.Arithmetic),
	}
	for _, name := range from.Lemmas {
		demand(library.Named(name) != nil, "the library has no lemma %q", name)
		n.Lemmas = append(n.Lemmas, library.Named(name))
	}
	for _, use := range from.Uses {
		demand(identifier.MatchString(use.Lemma), "a lemma may not be named %q", use.Lemma)
		n.Uses = append(n.Uses, Use{Lemma: use.Lemma, When: d.term(use.When), Args: d.terms(use.Args)})
	}
	for _, rewrite := range from.Rewrites {
		n.Rewrites = append(n.Rewrites, Rewrite{Operation: d.term(rewrite[0]), Args: d.terms(rewrite[1:])})
	}
	return n
}

func decodeMove(from *savedMove, p *Product) *Move {
	if from == nil {
		return nil
	}
	move := &Move{Old: from.Old, New: from.New}
	for _, way := range from.Branches {
		branch := &Branch{Old: p.Old.Points[way.Points[0]], New: p.New.Points[way.Points[1]]}
		branch.Move = decodeMove(way.Move, p)
		if way.Node != nil {
			branch.Node = p.Nodes[*way.Node]
		}
		move.Branches = append(move.Branches, branch)
	}
	return move
}
