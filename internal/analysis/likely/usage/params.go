package usage

import (
	"cmp"
	"maps"
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
)

const (
	mostDepth       = 4  // of a type within a type
	mostMethodsRead = 30 // for what becomes of a constructor's arguments
	mostClasses     = 6  // among the alternatives of one type
	mostConstants   = 12
	mostAttributes  = 12
)

// The weights of alternatives. Each vote for a class counts 1, up to mostVotes.
const (
	mostVotes        = 3
	weightOfShape    = 8 // the code works with nothing else: it calls the value, unpacks it, or reads its attributes
	weightOfCallee   = 6 // the value is passed for an annotated parameter
	weightOfPossible = 3
)

// Params returns a OneOf for each parameter of a function, from its name and from what the function and its callees
// do with it. A parameter's own annotation and default are not consulted.
//
//	def total(rows):  # a list or other iterable, of dicts with the key "price"
//	    return sum(row["price"] for row in rows)
func (g *Program) Params(c *project.Callable) map[string]*Type {
	return remember(&g.params, c, func() map[string]*Type {
		uses := map[string]*use{}
		for _, param := range c.Node.Params() {
			uses[param.Name] = &use{}
		}
		g.read(c, maps.Clone(uses), 0)
		if c.Node.Name() == "__init__" && uses["self"] != nil {
			g.readOtherMethods(c, uses["self"])
		}
		for name, u := range uses {
			for _, convention := range conventions {
				if convention.pattern.MatchString(name) {
					u.vote(convention.classes...)
				}
			}
		}
		types := map[string]*Type{}
		for name, u := range uses {
			types[name] = g.typeOf(u, 0)
		}
		return types
	})
}

// readOtherMethods finds the uses of what a constructor stores in its object.
func (g *Program) readOtherMethods(constructor *project.Callable, self *use) {
	methods := functions(constructor.Module, func(c *project.Callable) bool {
		return c.Class == constructor.Class && c != constructor
	})
	for _, method := range methods[:min(len(methods), mostMethodsRead)] {
		g.read(method, map[string]*use{"self": self}, mostCallDepth-1)
	}
}

// typeOf returns the type that suits a use. A nil use is that of a value with which nothing is done.
func (g *Program) typeOf(u *use, depth int) *Type {
	if depth > mostDepth {
		return of(Any)
	}
	if u == nil {
		return of(OneOf)
	}
	options := slices.Concat(g.shapes(u, depth+1), g.objects(u, depth+1), u.required[:min(len(u.required), 4)])
	if slices.ContainsFunc(u.stepsOf(attributeStep), func(s step) bool { return classAttributes[s.name] }) {
		options = append(options, anyClass)
	}
	for _, annotated := range u.annotated[:min(len(u.annotated), 2)] {
		options = append(options, annotated.weighing(weightOfCallee))
	}
	options = append(options, g.votedClasses(u, depth+1)...)
	if len(u.constants) > 0 {
		constants := u.constants[:min(len(u.constants), mostConstants)]
		options = append(options, &Type{Kind: Constant, Values: constants, Weight: 1})
	}
	return of(OneOf, options...)
}

// votedClasses returns the classes that have the most votes. Each constant votes for its own.
func (g *Program) votedClasses(u *use, depth int) (options []*Type) {
	votes := slices.Clone(u.votes)
	for _, constant := range u.constants {
		votes = append(votes, builtin(string(constant.Kind)))
	}
	var classes []ClassName
	counts := map[ClassName]int{}
	for _, class := range votes {
		if counts[class] == 0 {
			classes = append(classes, class)
		}
		counts[class]++
	}
	slices.SortStableFunc(classes, func(a, b ClassName) int { return counts[b] - counts[a] })
	for _, class := range classes[:min(len(classes), mostClasses)] {
		weight := float64(min(counts[class], mostVotes))
		if !g.hasAttributes(class, namesOf(u.stepsOf(attributeStep))) {
			weight *= 0.3
		}
		options = append(options, g.instanceOf(class, u, depth).weighing(weight))
	}
	return options
}

func namesOf(steps []step) (names []string) {
	for _, s := range steps {
		names = append(names, s.name)
	}
	return names
}

// instanceOf returns the type of a class's instances, with the items that a use suggests for a container.
func (g *Program) instanceOf(class ClassName, u *use, depth int) *Type {
	item := u.find(anyItem)
	switch class {
	case dictClass:
		ofItems := u.find(attribute("items"), called, anyItem, unpacked(1, 2))
		ofValues := u.find(attribute("values"), called, anyItem)
		return of(Dict, of(Hashable), g.typeOf(cmp.Or(ofItems, item, ofValues), depth))
	case listClass, setClass, tupleClass:
		kind := map[ClassName]Kind{listClass: List, setClass: Set, tupleClass: VarTuple}[class]
		if item == nil {
			return of(kind, of(Any))
		}
		return of(kind, g.typeOf(item, depth))
	case functionClass:
		return of(Function, of(Any))
	}
	return &Type{Kind: Instance, Class: class, Weight: 1}
}

// shapes returns the types that follow from calling a value, iterating over it, unpacking it or looking up keys.
func (g *Program) shapes(u *use, depth int) (options []*Type) {
	if result := u.find(called); result != nil {
		options = append(options, g.function(result, depth).weighing(weightOfShape))
	}
	if item := u.find(anyItem); item != nil {
		t := g.typeOf(item, depth)
		options = append(options, of(List, t).weighing(weightOfPossible), of(Iterable, t))
	}
	if item := u.find(asyncItem); item != nil {
		options = append(options, of(AsyncIterable, g.typeOf(item, depth)).weighing(weightOfShape))
	}
	if items := u.stepsOf(unpackStep); len(items) > 0 {
		tuple, size := of(Tuple), items[0].size
		for i := range size {
			tuple.Args = append(tuple.Args, g.typeOf(u.find(unpacked(i, size)), depth))
		}
		options = append(options, tuple.weighing(weightOfShape))
	}
	if keys := u.stepsOf(keyStep); len(keys) > 0 {
		record := &Type{Kind: Record, Names: namesOf(keys), Weight: weightOfShape}
		for _, key := range keys {
			record.Args = append(record.Args, g.typeOf(u.find(key), depth))
		}
		options = append(options, record)
	}
	return options
}

func (g *Program) function(result *use, depth int) *Type {
	if value := result.find(awaited); value != nil {
		return of(AsyncFunction, g.typeOf(value, depth))
	}
	return of(Function, g.typeOf(result, depth))
}

// objects returns the types that follow from a value's attributes: the familiar classes that have them all, the
// project's own, and an object that has just those.
func (g *Program) objects(u *use, depth int) (options []*Type) {
	attributes := u.stepsOf(attributeStep)
	names := slices.Concat(namesOf(attributes), u.stored)
	if len(names) == 0 {
		return nil
	}
	isAwaited := slices.ContainsFunc(attributes, func(s step) bool {
		return cmp.Or(u.find(s, called), u.find(s)).find(awaited) != nil
	})
	for _, class := range familiar {
		if !isAwaited && g.hasAttributes(class, names) {
			rank := float64(len(options) + 1)
			options = append(options, g.instanceOf(class, u, depth).weighing(weightOfShape/(rank*rank)))
		}
	}
	own := &Type{Kind: OwnObject, Names: names, Weight: weightOfPossible}
	if len(options) == 0 {
		return []*Type{own, g.object(u, depth).weighing(weightOfShape)}
	}
	options = append(options, own.weighing(0.2))
	// Database rows, XML elements and messages have keys() too, so that method alone does not mean a dict.
	onlyKeys := slices.Equal(u.steps, []step{attribute("keys")})
	if !onlyKeys && slices.ContainsFunc(names, func(name string) bool { return builtinMethods[name] }) {
		return options
	}
	return append(options, g.object(u, depth).weighing(0.7))
}

func (g *Program) object(u *use, depth int) *Type {
	object := of(Object)
	for _, s := range u.stepsOf(attributeStep) {
		if !syntax.IsIdentifier(s.name) || len(object.Names) == mostAttributes {
			continue
		}
		object.Names = append(object.Names, s.name)
		if result := u.find(s, called); result != nil {
			object.Args = append(object.Args, g.function(result, depth))
		} else {
			object.Args = append(object.Args, g.typeOf(u.find(s), depth))
		}
	}
	return object
}
