package inputs

import (
	"slices"
	"strconv"

	"asbefore/witness/snippet"
)

var (
	action = snippet.New(snippet.Action, "")
	twice  = snippet.Source("($, $)", action, action) // a second call shows caches, and results that share
)

// Consumers returns the case with each usual consumer of a result of the shape, such as list(...) for an iterator.
// It remembers the shape for later cases.
func (g *Generator) Consumers(c snippet.Case, shape snippet.Shape) []snippet.Case {
	if shape == "" || !c.Kids[snippet.ConsumerAt].Is(snippet.Action) {
		return nil
	}
	if shape == snippet.MutableShape {
		again := c.Replace([]int{snippet.ConsumerAt}, twice)
		again.FromProject = c.FromProject
		return []snippet.Case{again}
	}
	if (c.Direct || c.Kids[snippet.CallAt].Sig == g.Target) && !slices.Contains(g.shapes, shape) {
		g.shapes = append(g.shapes, shape)
	}
	var cases []snippet.Case
	for _, consumer := range g.consumersOf(shape) {
		consumed := c.Replace([]int{snippet.ConsumerAt}, consumer)
		// The arguments that we add are not the project's.
		consumed.FromProject = c.FromProject && !shape.TakesArguments()
		cases = append(cases, consumed)
	}
	return cases
}

func (g *Generator) changeConsumer(c snippet.Case) snippet.Case {
	consumer := twice
	if len(g.shapes) > 0 && g.chance(0.9) {
		consumer = pick(g, g.consumersOf(pick(g, g.shapes)))
	}
	return c.Replace([]int{snippet.ConsumerAt}, consumer)
}

func (g *Generator) consumersOf(shape snippet.Shape) []*node {
	it, run, next := snippet.New(snippet.Var, "it"), name("asyncio:run"), name("builtins:next")
	held := func(value *node) *node {
		return snippet.New(snippet.Block, "", snippet.Source("$ = $", it, action), value)
	}
	after := func(step *node) *node {
		return held(snippet.Source("([$($) for _ in range($)], $)", next, it, g.between(1, 3), step))
	}
	async := func(body string) *node {
		use := snippet.New(snippet.Var, "use")
		return snippet.New(snippet.Block, "",
			snippet.Source("async def $(it):\n    "+body, use), snippet.Source("$($($))", run, use, action))
	}
	all := apply("builtins:list", action)
	switch shape {
	case snippet.IteratorShape:
		return []*node{all, apply("builtins:next", action)}
	case snippet.GeneratorShape:
		return []*node{
			all, all, apply("builtins:next", action),
			// This ends in StopIteration, which has the returned value.
			held(snippet.Source("[$($) for _ in range(50)]", next, it)),
			after(snippet.Source("$.close()", it)),
			after(snippet.Source("$.send($)", it, g.value(intType, 2))),
			after(snippet.Source("$.throw("+pick(g, usualErrors[:3])+"())", it)),
		}
	case snippet.AwaitableShape:
		return []*node{snippet.Source("$($)", run, action)}
	case snippet.AsyncIteratorShape:
		return []*node{async("return [item async for item in it]")}
	case snippet.AsyncManagerShape:
		return []*node{
			async("async with it as entered:\n        return entered"),
			async("async with it:\n        raise ValueError"),
		}
	case snippet.CallableItemsShape, snippet.CallableValuesShape:
		items := action
		if shape == snippet.CallableValuesShape {
			items = snippet.Source("$.values()", action)
		}
		one := snippet.Source("list($)[$]", items, snippet.New(snippet.Int, strconv.Itoa(g.IntN(10))))
		return []*node{
			g.called(one), g.called(one),
			snippet.Source("[call() for call in $]", items),
			snippet.Source("[call($) for call in $]", g.value(anything, 2), items),
			snippet.Source("[call($, $) for call in $]", g.value(intType, 2), g.value(anything, 2), items),
		}
	case snippet.ManagerShape:
		return []*node{
			snippet.New(snippet.Block, "", snippet.Source("with $ as $:\n    pass", action, it), it),
			snippet.New(snippet.Block, "", snippet.Source("with $:\n    raise "+pick(g, usualErrors[:3]), action),
				none),
		}
	}
	return g.callsOf(it, held)
}

// callsOf calls a result: with a few values, twice over, or as a decorator whose own result is then called.
func (g *Generator) callsOf(it *node, held func(*node) *node) []*node {
	called := g.called
	decorated := snippet.New(snippet.Call, "", action, g.value(of(snippet.CallableType, anything), 1))
	first, second := called(action), called(action)
	both := held(snippet.New(snippet.Tuple, "", called(it), called(it)))
	return []*node{first, second, both, called(decorated)}
}

func (g *Generator) called(callee *node) *node {
	call := snippet.New(snippet.Call, "", callee)
	for range pick(g, []int{0, 1, 1, 1, 2, 3}) {
		call.Kids = append(call.Kids, g.value(anything, 1))
	}
	return call
}

// FollowUps returns cases that go on, after a call of a method, to call others on the same object. The first statement
// of each consumer is the call itself.
func (g *Generator) FollowUps(c snippet.Case, count int) (cases []snippet.Case) {
	base, it, class := g.withNamedReceiver(c)
	if it == nil || len(class.Methods) == 0 {
		return nil
	}
	for range count {
		consumer := snippet.New(snippet.Block, "", action)
		for range 2 + g.IntN(2) {
			consumer.Kids = append(consumer.Kids, g.Using(pick(g, class.Methods), it, c))
		}
		if consumer.Kids[len(consumer.Kids)-1].Text != snippet.Setter {
			cases = append(cases, base.Replace([]int{snippet.ConsumerAt}, consumer))
		}
	}
	return cases
}

// withNamedReceiver moves the object of a plain call of a method into a variable. For another call, that is nil.
func (g *Generator) withNamedReceiver(c snippet.Case) (named snippet.Case, it *node, class *snippet.Class) {
	call := c.Kids[snippet.CallAt]
	isPlainCall := c.Direct && call.Is(snippet.Call) && call.Text == ""
	if !isPlainCall || len(call.Kids[0].Kids) != 1 || !call.Kids[0].Kids[0].Is(snippet.Object) {
		return c, nil, nil
	}
	receiver := call.Kids[0].Kids[0]
	it = snippet.New(snippet.Var, receiver.Text)
	setup := append(slices.Clone(c.Kids[snippet.SetupAt].Kids), snippet.Source("$ = $", it, receiver.Kids[0]))
	for _, step := range receiver.Kids[1:] {
		setup = append(setup, withSelf(step, it))
	}
	return snippet.NewCase(setup, call.With([]int{0, 0}, it), true), it, g.Classes[receiver.Sig.Receiver.Name]
}

// withSelf puts a variable in place of the object on which a step acts.
func withSelf(step, variable *node) *node {
	if len(step.Kids) == 0 || len(step.Kids[0].Kids) != 1 {
		return step
	}
	return step.With([]int{0, 0}, variable)
}
