package encode

import (
	"fmt"
	"maps"
	"slices"

	"asbefore/history/edits"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
)

// To learn all that a callable can run, it is lowered with its callees in line. If that meets a step which could run
// any code, such as a dynamic operation, the answer is unresolved.

// The limits of that search.
const (
	mostReachBlocks  = 4000
	mostReachCallees = 8 // that are lowered on their own, being recursive or too deep
)

// reachability is what the lowerings for one call of Reach have found.
type reachability struct {
	callees    map[*edits.Pair][]*edits.Pair
	notInlined []Call // that were not lowered in line
	calling    bool   // whether the operation at hand is one of those
	// meanings holds, for each revision, what the names in each callable resolved to.
	meanings map[reference]map[*project.Project]map[string]bool
}

// reference is a name or an attribute in a callable. For a class, it is the class's key alone.
type reference struct {
	in   *edits.Pair
	name string
}

// Reach returns the callables that a pair can run. It is resolved only if every step of theirs, in both versions, is
// exact, pure or a certain call. What an encoding of the pair holds in line is left out, if one is given.
func (e *Encoder) Reach(pair *edits.Pair, options Options, covered *Encoding) (runs []*edits.Pair, resolved bool) {
	w := &reachability{
		callees: map[*edits.Pair][]*edits.Pair{}, meanings: map[reference]map[*project.Project]map[string]bool{},
	}
	contracts, use := options.Contracts, options.ContractUse()
	options = Options{
		Untyped: options.Untyped, Messages: options.Messages, Trust: options.Trust, Types: options.Types,
		Until: options.Until, MostBlocks: mostReachBlocks,
	}
	if use == Rely { // the bodies are then walked under their contracts' types
		options.Contracts = contracts
	}
	whole, err := e.lowerPair(pair, options, w)
	if err != nil {
		return nil, false
	}
	for i := 0; i < len(w.notInlined); i++ { //nolint:intrange // the list grows
		callee := w.notInlined[i].Callee
		j := e.newJob(&edits.Pair{Old: callee, New: callee}, options)
		j.options.Untyped, j.options.Types = !w.notInlined[i].Admitted, nil
		j.messages, j.reachability, j.argumentsChecked = whole.Messages, w, true
		j.signature = ownSignature(callee)
		if _, err := j.lower(callee, "o"); err != nil || i >= mostReachCallees {
			return nil, false
		}
	}
	own := []*edits.Pair{e.ledger.PairOf(pair.Old), e.ledger.PairOf(pair.New)}
	runs = w.notCovered(covered, own)
	hasRegions := covered == nil || len(covered.Old.mentions.code)+len(covered.New.mentions.code) > 0
	for name, revisions := range w.meanings {
		old, next := revisions[pair.Old.Module.Project], revisions[pair.New.Module.Project]
		if old != nil && next != nil && !maps.Equal(old, next) &&
			(hasRegions || name.in == nil || slices.Contains(runs, name.in)) {
			return nil, false // it reads a class that has changed, or a constant that has
		}
	}
	return slices.DeleteFunc(runs, func(callee *edits.Pair) bool { return slices.Contains(own, callee) }), true
}

// notCovered returns the callees that an encoding does not hold in line everywhere, and all that those call.
func (w *reachability) notCovered(covered *Encoding, own []*edits.Pair) (runs []*edits.Pair) {
	add := func(callees []*edits.Pair, wanted func(*edits.Pair) bool) {
		for _, callee := range callees {
			if !slices.Contains(runs, callee) && wanted(callee) {
				runs = append(runs, callee)
			}
		}
	}
	for _, callees := range w.callees {
		add(callees, func(callee *edits.Pair) bool {
			return covered == nil || !slices.Contains(own, callee) && (covered.Names(callee) ||
				!slices.Contains(covered.Old.Inlined, callee.Old) && !slices.Contains(covered.New.Inlined, callee.New))
		})
	}
	for i := 0; i < len(runs); i++ { //nolint:intrange // the list grows
		add(w.callees[runs[i]], func(*edits.Pair) bool { return true })
	}
	slices.SortFunc(runs, compareNames)
	return runs
}

func compareNames(a, b *edits.Pair) int {
	return slices.Compare([]string{fmt.Sprint(a.Old), fmt.Sprint(a.New)},
		[]string{fmt.Sprint(b.Old), fmt.Sprint(b.New)})
}

// unresolved ends a search by Reach, at a step that may run anything. It does nothing in other lowerings, or in a pass
// that is to be thrown away.
func (l *symbols) unresolved() {
	if l.reachability != nil && !l.reachability.calling && !l.st.dead && !l.retry {
		panic(l.refusal("a step that may run or read anything"))
	}
}

// isInert reports whether a value has no code or state of the project's in it.
func isInert(v project.Value) bool {
	switch v := v.(type) {
	case project.Const, project.External, *project.Member:
		return true
	case project.Variable:
		return v.Sentinel
	}
	return false
}

// noteCall records, for Reach, that the code at hand calls a function.
func (l *symbols) noteCall(callee *project.Callable) {
	if l.reachability == nil || l.st.dead {
		return
	}
	from, to := l.ledger.PairOf(l.projectFrame().callable), l.ledger.PairOf(callee)
	if !slices.Contains(l.reachability.callees[from], to) {
		l.reachability.callees[from] = append(l.reachability.callees[from], to)
	}
}

// noteMeaning records, for Reach, what the name or attribute at hand resolved to. Nil stands for an instance's own
// attribute.
func (l *symbols) noteMeaning(v project.Value) {
	if l.reachability == nil || l.st.dead {
		return
	}
	meaning := l.ledger.Key(v)
	switch v := v.(type) {
	case project.Table:
		meaning = v.String()
	case project.Variable:
		if !v.Sentinel {
			l.unresolved()
		}
	}
	if name := l.site.LastName(); name != "" {
		l.note(reference{l.ledger.PairOf(l.projectFrame().callable), name}, l.subject.Module.Project, meaning)
	}
}

// noteClass records, for Reach, what exact operations take from a class: its ancestors, fields, members and constants.
func (l *symbols) noteClass(class *project.Class) {
	if l.reachability == nil {
		return
	}
	meaning := fmt.Sprint(class.Kind, class.Frozen)
	mro, _ := class.MRO()
	for _, ancestor := range mro {
		meaning += " " + l.key(ancestor)
	}
	for _, field := range class.Fields {
		meaning += " " + field.Name + "=" + l.key(field.Default)
	}
	for _, member := range class.Members {
		meaning += " " + member.Name + "=" + l.key(member.Value)
	}
	// the callable may make one, for its caller to read
	if class.Kind != project.PlainClass || l.lineage(class) != nil {
		for _, c := range classes.Ancestors(class) {
			for _, name := range c.Node.Scope.Locals {
				found, _ := class.Lookup(name)
				if _, isMethod := found.(*project.Callable); !isMethod && classes.FieldIndex(class, name) < 0 {
					meaning += " " + name + "=" + l.key(found)
					if !isInert(found) {
						l.unresolved()
					}
				}
			}
		}
	}
	l.note(reference{name: l.key(class)}, class.Module.Project, meaning)
}

func (l *symbols) note(name reference, revision *project.Project, meaning string) {
	all := l.reachability.meanings
	if all[name] == nil {
		all[name] = map[*project.Project]map[string]bool{}
	}
	if all[name][revision] == nil {
		all[name][revision] = map[string]bool{}
	}
	all[name][revision][meaning] = true
}
