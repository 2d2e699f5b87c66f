package inputs

import (
	"slices"

	"asbefore/witness/snippet"
)

// Sequel is a case that goes on after its call, with a control: a case that must not differ, if a difference in the
// sequel is to be the call's doing.
type Sequel struct{ Case, Control snippet.Case }

// OnResult returns a case like the given one that calls a public method on the result, which is of the class. The
// control only makes the call.
func (g *Generator) OnResult(c snippet.Case, class *snippet.Class) Sequel {
	switch g.IntN(3) {
	case 0:
		c = g.Mutate(c, c).WithoutConsumer()
	case 1:
		c = g.Fresh(g.chance(0.5)).WithoutConsumer()
	}
	methods := slices.DeleteFunc(slices.Clone(class.Methods), func(m *snippet.Signature) bool {
		return m.Style == snippet.Setter
	})
	if len(methods) == 0 {
		return Sequel{}
	}
	return Sequel{c.Replace([]int{snippet.ConsumerAt}, g.Using(pick(g, methods), action, c)), c}
}

// InChildTask returns a case in which a parent task writes, a child task calls the target, and the parent reads. In the
// control, one task does all that. It returns no case if chance gave a call that does not suit.
func (g *Generator) InChildTask() Sequel {
	g.begin(true)
	c := snippet.NewCase(nil, g.call(g.Target, nil, 0), true)
	others := append([]*snippet.Signature{g.Target}, g.Setters...)
	var it *node
	if g.Target.Receiver != nil {
		var class *snippet.Class
		if c, it, class = g.withNamedReceiver(c); it == nil {
			return Sequel{}
		}
		others = append(others[:1], class.Methods...)
	}
	call := c.Kids[snippet.CallAt]
	if !call.Is(snippet.Call) || call.Text != "" {
		return Sequel{}
	}
	write, read := g.like(call), g.sameKey(pick(g, others), it, c)
	if last := len(call.Kids) - 1; last > 0 {
		write = call.With([]int{last}, g.like(call.Kids[last]).In(call.Kids[last]))
	}
	if g.chance(0.3) {
		write = g.sameKey(pick(g, others), it, c)
	}
	if reader := readers[g.Target.Attribute]; reader != "" && len(call.Kids) > 1 && g.chance(0.7) {
		read = snippet.Source(reader, it, call.Kids[1])
	}
	if read.Text == snippet.Setter {
		return Sequel{}
	}
	child, parent := snippet.New(snippet.Var, "child"), snippet.New(snippet.Var, "parent")
	body := pick(g, []string{"await $\n    return $", "await $\n    return $", "return await $, $"})
	tasks := func(start *node) snippet.Case {
		return c.Replace([]int{snippet.ConsumerAt}, snippet.New(snippet.Block, "",
			snippet.Source("async def $():\n    return $", child, awaited(g.Target, action)),
			snippet.Source("async def $():\n    $\n    "+body, parent, awaited(write.Sig, write), start,
				awaited(read.Sig, read)),
			snippet.Source("$.run($())", name("asyncio:"), parent)))
	}
	return Sequel{tasks(snippet.Source("$.create_task($())", name("asyncio:"), child)),
		tasks(snippet.Source("$()", child))}
}

// readers says how to read what a special method wrote, given the object and the key.
var readers = map[string]string{
	"__setattr__": "getattr($, $, None)", "__delattr__": "getattr($, $, None)",
	"__setitem__": "$[$]", "__delitem__": "$[$]",
}

func awaited(sig *snippet.Signature, call *node) *node {
	if sig != nil && sig.Async {
		return snippet.Source("await $", call)
	}
	return call
}

// sameKey makes a call that mostly has the same first argument as the case's own.
func (g *Generator) sameKey(sig *snippet.Signature, receiver *node, c snippet.Case) *node {
	own, call := c.Kids[snippet.CallAt], g.Using(sig, receiver, c)
	if call.Is(snippet.Call) && len(own.Kids) > 1 && len(call.Kids) > 1 && g.chance(0.8) {
		return call.With([]int{1}, own.Kids[1].In(call.Kids[1]))
	}
	return call
}
