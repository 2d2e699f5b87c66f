package encode

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

func (l *lowerer) attribute(owner value, name string) value {
	if slices.Contains([]string{"__cause__", "__context__", "__suppress_context__"}, name) && !l.causes {
		l.causes, l.retry = true, true
	}
	return l.cases(owner, func(owner value) value {
		if l.st.dead {
			return never
		}
		if found := l.exactAttribute(owner, name); found != nil {
			return found
		}
		l.mentionAttribute(name)
		if s, ok := owner.(scalar); ok && s.typ.kind == kInstance { // looking a name up hands the instance to no outside code
			owner = dynamic(s.term)
		}
		return l.perform("a0."+name, owner)
	})
}

// exactAttribute returns nil where reading the attribute is dynamic.
func (l *lowerer) exactAttribute(owner value, name string) value {
	t := l.typeOf(owner)
	if named, ok := owner.(static); ok && t.kind == kDynamic {
		return l.staticAttribute(named, name)
	}
	switch t.kind {
	case kNone:
		if !project.IsSpecial(name) {
			l.raiseBuiltin("AttributeError", name, term.None)
			return never
		}
	case kRecord:
		if at := fieldIndex(t.class, name); at >= 0 {
			return owner.(compound).items[at]
		}
		if name == "_replace" && t.class.Kind == project.NamedTuple && !l.opaque[l.site] {
			return compound{head{kind: kMethod, name: name, site: l.site}, []value{owner}}
		}
		return l.classAttribute(owner, t.class, name)
	case kEnum:
		return l.memberAttribute(owner.(scalar), t.class.Members, name)
	case kClassOf:
		if name == "__name__" || name == "__qualname__" {
			l.uses[AssumeAnnotations] = true
			l.mentionAttribute(name)
			return l.typed(l.read(term.Pure("a0."+name, term.ValSort, l.st.world, owner.(scalar).term)), tStr)
		}
	case kInstance:
		if name == "__class__" && l.hasPlainClass(t) {
			return l.classOf(owner.(scalar))
		}
		if found := l.classAttribute(owner, t.class, name); found != nil {
			return found
		}
		return l.field(owner.(scalar), name)
	}
	if !l.opaque[l.site] && l.hasMethod(t.kind, name) {
		return compound{head{kind: kMethod, name: name, site: l.site}, []value{owner}}
	}
	return nil
}

// hasPlainClass reports whether no hook of the project stands between an instance and its class's name.
func (l *lowerer) hasPlainClass(t *typ) bool {
	return t.kind == kInstance && !t.class.Shadows("__class__") && !l.inFamily(t.class, func(c *project.Class) bool {
		return c.Kind == project.OpaqueClass || defines(c, "__class__", "__getattribute__")
	})
}

// classOf is type(instance).
func (l *lowerer) classOf(instance scalar) value {
	return scalar{&typ{kind: kClassOf, class: instance.typ.class}, l.read(term.Pure("type(a0)", term.ValSort, l.st.world, instance.term))}
}

func (l *lowerer) staticAttribute(owner static, name string) value {
	if found, ok := l.module().Attr(owner.of, name); ok {
		if class, isClass := owner.of.(*project.Class); isClass {
			if l.noteClass(class); !project.IsDefinition(found, name) && !l.staysAsSet(class, name) {
				return nil
			}
		}
		if shifting, isVariable := found.(project.Variable); !isVariable || shifting.Stable {
			return l.known(found)
		}
	}
	return nil
}

// hasMethod asks CPython whether a builtin class has a public method.
func (l *lowerer) hasMethod(k kind, name string) bool {
	class, ok := map[kind]string{
		kInt: "int", kFloat: "float", kStr: "str", kBytes: "bytes", kTuple: "tuple", kFixed: "tuple", kList: "list",
		kByteArray: "bytearray", kDict: "dict", kSet: "set", kFrozenSet: "frozenset", kPattern: "re.Pattern", kMatch: "re.Match",
	}[k]
	type question struct{ class, name string }
	return ok && !strings.HasPrefix(name, "_") && python.Memo(l.python, question{class, name}, func() bool {
		answer, err := l.python.Eval("callable(getattr("+class+", a0, None))", pyval.Str(name))
		return err == nil && answer.Int.Sign() != 0
	})
}

func (l *lowerer) memberAttribute(owner scalar, members []*project.Member, name string) value {
	for _, member := range members {
		if _, ok := project.Attr(member, name); !ok {
			return nil
		}
	}
	own := func() value {
		found, _ := project.Attr(members[0], name)
		return l.known(found)
	}
	if len(members) == 1 {
		return own()
	}
	return l.choose(term.Eq(owner.term, l.object(members[0])), own, func() value { return l.memberAttribute(owner, members[1:], name) })
}

// classAttribute returns what an instance gets from its class, if that is the same for every subclass, and else nil.
func (l *lowerer) classAttribute(owner value, class *project.Class, name string) value {
	found, certain := class.Lookup(name)
	method, _ := found.(*project.Callable)
	if isProperty := method != nil && method.Binding == project.Getter; !certain || found == nil || !isProperty && (class.Shadows(name) || l.changesDict && class.Kind != project.NamedTuple) {
		return nil
	}
	if l.inFamily(class, func(c *project.Class) bool {
		own, certain := c.Lookup(name)
		return !certain || own == nil || !sameValue(own, found) || defines(c, "__getattribute__")
	}) {
		return nil
	}
	switch found := found.(type) {
	case *project.Callable:
		if found.Binding == project.Getter && l.inFamily(class, func(c *project.Class) bool { return defines(c, "__getattr__") }) {
			return nil // the hook answers when the property fails
		}
		return l.boundMethod(owner, found)
	case project.Const:
		isField := l.inFamily(class, func(c *project.Class) bool {
			return slices.ContainsFunc(ownAncestors(c), func(a *project.Class) bool { return a.Kind == project.Dataclass })
		})
		if !isField && (project.IsPrivate(name) || name == strings.ToUpper(name)) && l.staysAsSet(class, name) {
			return l.known(found)
		}
	}
	return nil
}

func sameValue(a, b project.Value) bool {
	x, xConst := a.(project.Const)
	y, yConst := b.(project.Const)
	callable, isCallable := a.(*project.Callable)
	return xConst && yConst && x.String() == y.String() || isCallable && project.Value(callable) == b
}

// inheritedMethod is super().name, where every subclass leads to the same method of the project. It returns nil for any other attribute.
func (l *lowerer) inheritedMethod(n *pyast.Node) value {
	call, name := n.Value(), n.Attr()
	if !call.Is(pyast.Call) || externalName(l.frame, call.Func()) != "builtins.super" || l.opaque[n] {
		return nil
	}
	class, self := l.superOperands(call)
	if class == nil || class.Kind != project.PlainClass {
		return nil
	}
	instance, ok := l.resolve(l.load(l.frame.scope, self)).(scalar)
	if !ok || instance.typ.kind != kInstance {
		return nil
	}
	method := nextMethod(instance.typ.class, class, name)
	if method == nil || l.inFamily(instance.typ.class, func(c *project.Class) bool { return nextMethod(c, class, name) != method }) {
		return nil
	}
	return l.boundMethod(instance, method)
}

// nextMethod returns the plain method that comes after a class in the order of look-up of a subclass, or nil.
func nextMethod(subclass, after *project.Class, name string) *project.Callable {
	mro, _ := subclass.MRO()
	at := slices.Index(mro, project.Value(after))
	for _, ancestor := range mro[at+1:] {
		c, own := ancestor.(*project.Class)
		if !own || at < 0 {
			return nil
		}
		found, certain := c.Lookup(name)
		method, _ := found.(*project.Callable)
		switch {
		case !certain || c.Node.Scope.Has(name) && (method == nil || method.Class != c || method.Binding != project.Method):
			return nil
		case c.Node.Scope.Has(name):
			return method
		}
	}
	return nil
}

func (l *lowerer) boundMethod(owner value, method *project.Callable) value {
	switch l.noteMeaning(method); {
	case len(method.Decorators) > 0 || l.opaque[l.site]:
	case method.Binding == project.Method:
		return compound{head{kind: kMethod, callable: method, site: l.site}, []value{owner}}
	case method.Binding == project.StaticMethod:
		return l.known(method)
	case method.Binding == project.Getter && l.checks():
		return l.callChecked(method, positional(owner))
	case method.Binding == project.Getter:
		return l.inline(method, positional(owner), false)
	}
	return nil
}

// field reads an attribute that only the instance can hold. It returns nil if a hook may run.
func (l *lowerer) field(owner scalar, name string) value {
	if project.IsSpecial(name) || !l.isOrdinary(owner.typ.class, name, "__getattr__", "__getattribute__") {
		return nil
	}
	if l.checks() && !l.st.dead && slices.ContainsFunc(l.loans, l.mayHoldNames) {
		l.fail("exception", "", "it reads the attribute "+name+", and changes a dict that may be the instance's own")
		return never
	}
	l.mentionAttribute(name)
	l.noteMeaning(nil)
	t := l.fieldType(owner.typ.class, name)
	if !project.IsPrivate(name) && !l.st.clean && l.mentioned["handed "+l.key(owner.typ.class)] { // other code may have set it
		t = tDynamic
	}
	l.receives(t)
	held, missing := term.Load("attribute "+name, "a0."+name, l.st.world, owner.term)
	if l.forContract() && l.surelyHas(owner, name) {
		l.uses[assumeFields] = true
		l.assume(term.Not(l.read(missing)))
	}
	missing, changed := l.read(missing), l.changedEntries(owner, name)
	for _, entry := range changed {
		missing = term.Ite(entry.applies, entry.missing, missing)
	}
	l.when(missing, func() { l.raiseBuiltin("AttributeError", name, owner.term) })
	if t.kind != kDynamic {
		l.uses[AssumeAnnotations] = true
	}
	held = l.read(held)
	for _, entry := range changed {
		held, t = term.Ite(entry.applies, entry.held.term, held), join(t, entry.held.typ)
	}
	return l.typed(held, t)
}

// constructs reports whether the subject gets an instance that is not finished.
func (l *lowerer) constructs() bool {
	return slices.Contains([]string{"__init__", "__new__", "__post_init__", "__setstate__"}, l.subject.Node.Name())
}

// surelyHas reports whether a finished instance has an attribute: it is a dataclass's field, or the constructor always sets it.
func (l *lowerer) surelyHas(owner scalar, name string) bool {
	class := owner.typ.class
	if l.constructs() || len(class.Subclasses()) > 0 {
		return false
	}
	if fieldIndex(class, name) >= 0 {
		return true
	}
	found, _ := class.Lookup("__init__")
	constructor, _ := found.(*project.Callable)
	if constructor == nil {
		return false
	}
	for _, stmt := range constructor.Node.Body() {
		if hasNode(stmt, pyast.Return) {
			return false
		}
		if stmt.Value() != nil && slices.ContainsFunc(slices.Concat(stmt.Targets(), stmt.List(pyast.FieldTarget)), func(target *pyast.Node) bool {
			return target.Attr() == name && project.IsReceiver(target.Value())
		}) {
			return true
		}
	}
	return false
}

func (l *lowerer) setAttribute(owner value, name string, v value) {
	l.mentionAttribute(name)
	expression := fmt.Sprintf("a0.%s = a1", name)
	s, ok := l.resolve(owner).(scalar)
	if !ok || s.typ.kind != kInstance {
		l.perform(expression, owner, v)
		return
	}
	plain := !project.IsSpecial(name) && l.isOrdinary(s.typ.class, name, "__setattr__", "__slots__") &&
		!slices.ContainsFunc(family(s.typ.class), func(c *project.Class) bool { return c.Frozen })
	if stored := l.box(v).term; plain {
		l.writesNamespace()
		l.emit(term.Store("attribute "+name, expression, l.st.world, s.term, stored), false)
	} else {
		l.performOn(expression+" # through a hook", s.term, stored)
	}
}
