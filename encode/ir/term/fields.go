package term

import "asbefore/encode/ir/pyop"

// noField is the Field of an effect that writes no attribute of any object.
const noField = "-"

// Load reads an attribute that no hook intercepts, and tells whether it is
// missing. It looks past the effects that are known to leave the attribute alone.
func Load(field string, op pyop.Op, world, object *Term) (value, missing *Term) {
	read := applying(OpPure, ValSort, op, field, nil)
	fails := applying(OpFails, BoolSort, op, field, nil)
	return read.readAt(world, object), fails.readAt(world, object)
}

// Store writes an attribute that no hook intercepts. It cannot raise.
// Where it follows the store that completed a new object, it takes that one's place.
func Store(field string, op pyop.Op, world, object, value *Term) *Term {
	const mostCases = 3
	switch {
	case world.Op == OpIte && endsInAllocation(field, world, mostCases):
		holds, fails := Subst{world.Args[0]: True}, Subst{world.Args[0]: False}
		return Ite(world.Args[0], Store(field, op, world.Args[1], holds.Apply(object), holds.Apply(value)),
			Store(field, op, world.Args[2], fails.Apply(object), fails.Apply(value)))
	case endsInAllocation(field, world, 0) && world.Args[1] == object:
		world = world.Args[0]
	}
	return intern(applying(OpEffect, WorldSort, op, field, []*Term{world, object, value}))
}

// endsInAllocation reports whether a world may be that after a store to an object that had only just been allocated.
func endsInAllocation(field string, world *Term, depth int) bool {
	if world.Op == OpIte {
		return depth > 0 &&
			(endsInAllocation(field, world.Args[1], depth-1) || endsInAllocation(field, world.Args[2], depth-1))
	}
	isStore := world.Op == OpEffect && world.Field == field
	return isStore && world.Args[0].Field == noField && world.Args[1] == Result(world.Args[0])
}

// Allocate is an effect that only makes a new object.
func Allocate(op pyop.Op, world *Term, args ...*Term) *Term {
	return intern(applying(OpEffect, WorldSort, op, noField, append([]*Term{world}, args...)))
}

// OnlyAllocates reports whether an effect was made by Allocate.
func (t *Term) OnlyAllocates() bool { return t.Field == noField }

// readAt returns t's read in the given world.
func (t *Term) readAt(world, object *Term) *Term {
	done := map[*Term]*Term{}
	var at func(*Term) *Term
	at = func(world *Term) *Term {
		if done[world] != nil {
			return done[world]
		}
		skipsHooks := world.Op == OpEffect && world.Field != ""
		switch {
		case world.Op == OpIte:
			done[world] = Ite(world.Args[0], at(world.Args[1]), at(world.Args[2]))
		case skipsHooks && world.Field != t.Field:
			done[world] = at(world.Args[0])
		case skipsHooks && t.Op == OpFails:
			done[world] = And(Not(Eq(object, world.Args[1])), at(world.Args[0]))
		case skipsHooks:
			done[world] = Ite(Eq(object, world.Args[1]), world.Args[2], at(world.Args[0]))
		default:
			read := *t
			read.Args = []*Term{world, object}
			done[world] = intern(read)
		}
		return done[world]
	}
	return at(world)
}
