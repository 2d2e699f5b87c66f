package term

import "asbefore/encode/ir/pyop"

// Write is the effect of printing a str, where that cannot fail and only the text counts. It takes the place of the
// writes that come just before it, so that the world does not show where one ended and the next began.
func Write(world, text *Term) *Term {
	type parts struct{ world, text *Term }
	done := map[*Term]parts{}
	var split func(*Term) parts
	split = func(world *Term) parts {
		found, isDone := done[world]
		switch {
		case isDone:
		case world.Op == OpIte:
			yes, no := split(world.Args[1]), split(world.Args[2])
			found = parts{Ite(world.Args[0], yes.world, no.world), Ite(world.Args[0], yes.text, no.text)}
		case world.Op == OpEffect && world.Applies(pyop.Write):
			found = parts{world.Args[0], Unbox(TagStr, world.Args[1])}
		default:
			found = parts{world, Display()}
		}
		done[world] = found
		return found
	}
	before := split(world)
	return Allocate(pyop.Write, before.world, Box(TagStr, Concat(before.text, Unbox(TagStr, text))))
}
