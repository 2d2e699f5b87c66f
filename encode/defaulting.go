package encode

import (
	"asbefore/encode/ir/pyop"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// A defaultdict or a Counter is held as a plain dict with a mark. That works while it does not escape, and while no
// operation depends on its class. Otherwise the call that made it is lowered again, as a dynamic one.

// defaulting is that mark. Its factory is a builtin class, or None for a Counter.
type defaulting struct {
	site    *pyast.Node
	factory Value
}

// dictOperations are those that treat such a dict as they do any other, or whose models know the difference.
var dictOperations = []pyop.Op{
	pyop.Item, pyop.SetItem, pyop.Contains,
	pyop.Function("len"), pyop.Function("iter"), pyop.Function("list"), pyop.Function("tuple"), pyop.Function("dict"),
	pyop.Function("sorted"), pyop.Function("max"), pyop.Function("min"), pyop.Function("sum"), pyop.Function("any"),
	pyop.Function("all"), pyop.Function("enumerate"),
	pyop.Method("get"), pyop.Method("setdefault"), pyop.Method("pop"), pyop.Method("join"),
}

// plainFactories are the classes whose call, with no argument, has a model.
var plainFactories = pyast.Names("int float str list set dict")

func (l *heap) newDefaulting(a []Value) Value {
	named, _ := a[0].(static)
	if !plainFactories[project.BuiltinName(named.of)] && a[0] != Value(None) {
		l.makeOpaque(l.site)
	}
	r := l.newDict()
	o := l.st.objects[r]
	o.defaulting = &defaulting{l.site, a[0]}
	l.st.objects[r] = o
	return r
}

// defaultingOf returns a value's mark, or nil.
func (l *heap) defaultingOf(v Value) *defaulting {
	if r, ok := l.resolve(v).(ref); ok {
		return l.st.objects[r].defaulting
	}
	return nil
}

// observeClass comes before an operation whose outcome may depend on whether a dict is a defaultdict or a Counter.
func (l *heap) observeClass(v Value) {
	if mark := l.defaultingOf(v); mark != nil {
		l.makeOpaque(mark.site)
	}
}
