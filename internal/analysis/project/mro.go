package project

import "slices"

// Linearize merges the method resolution orders of a class's bases, by Python's C3 algorithm.
//
// The bases are not consistent if Python would refuse them, as it does class C(object, int). The order is then only
// a best effort: wherever no class may go next, the head of the first chain does.
func Linearize[T comparable](chains [][]T) (order []T, consistent bool) {
	chains = slices.Clone(chains)
	mayGoNext := func(chain []T) bool {
		return !slices.ContainsFunc(chains, func(other []T) bool { return slices.Contains(other[1:], chain[0]) })
	}
	consistent = true
	for {
		chains = slices.DeleteFunc(chains, func(chain []T) bool { return len(chain) == 0 })
		if len(chains) == 0 {
			return order, consistent
		}
		at := slices.IndexFunc(chains, mayGoNext)
		if at < 0 {
			at, consistent = 0, false
		}
		next := chains[at][0]
		order = append(order, next)
		for i, chain := range chains {
			chains[i] = slices.DeleteFunc(slices.Clone(chain), func(class T) bool { return class == next })
		}
	}
}

// MRO returns the class and its ancestors, each a *Class or an External, in the order of look-up.
func (c *Class) MRO() (order []Value, certain bool) { return c.order, c.order != nil }

// linearize returns the class's MRO, or nil if that is not certain.
func (c *Class) linearize() []Value {
	var chains [][]Value
	var heads []Value
	for _, base := range c.Bases {
		chain := c.Module.Project.mroOf(base)
		if chain == nil {
			return nil
		}
		chains, heads = append(chains, chain), append(heads, chain[0])
	}
	ancestors, consistent := Linearize(append(chains, heads, []Value{External{"builtins.object"}}))
	if !consistent {
		return nil
	}
	return append([]Value{c}, ancestors...)
}

// mroOf returns the MRO of a class of the project or of the standard library, and nil for anything else.
func (p *Project) mroOf(base Value) (chain []Value) {
	if class, ok := base.(*Class); ok {
		return class.order
	}
	name := ExternalName(base)
	if name == "typing.NamedTuple" {
		name = "builtins.tuple"
	}
	for _, ancestor := range p.outside(name).bases {
		chain = append(chain, External{ancestor})
	}
	return chain
}
