package encode

import (
	"slices"
	"strings"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

func (l *lowerer) attribute(owner Value, name string) Value {
	if slices.Contains([]string{"__cause__", "__context__", "__suppress_context__"}, name) && l.causes.set() {
		l.retry = true
	}
	return l.cases(owner, func(owner Value) Value {
		if l.st.dead {
			return Never
		}
		if l.isPrivateState(owner, name) {
			return l.privateAttribute(name)
		}
		if found := l.exactAttribute(owner, name); found != nil {
			return found
		}
		l.mentionAttribute(name)
		// Looking a name up does not let the instance escape to outside code.
		if s, ok := owner.(Scalar); ok && s.Type.Kind == types.Instance {
			owner = dynamic(s.Term)
		}
		return l.perform(pyop.Attribute(name), owner)
	})
}

// exactAttribute returns nil where reading the attribute is dynamic.
func (l *lowerer) exactAttribute(owner Value, name string) Value {
	t := l.typeOf(owner)
	if named, ok := owner.(static); ok && t.Kind == types.Unknown {
		return l.staticAttribute(named, name)
	}
	switch t.Kind {
	case types.None:
		if !project.IsSpecial(name) {
			l.raiseBuiltin("AttributeError", name, term.None)
			return Never
		}
	case types.Record:
		if at := classes.FieldIndex(t.Class, name); at >= 0 {
			return owner.(compound).items[at]
		}
		if name == "_replace" && t.Class.Kind == project.NamedTuple && !l.opaque[l.site] {
			return compound{head{kind: types.Method, name: name, site: l.site}, []Value{owner}}
		}
		return l.classAttribute(owner, t.Class, name)
	case types.Enum:
		return l.memberAttribute(owner.(Scalar), t.Class.Members, name)
	case types.ClassOf:
		if name == "__name__" || name == "__qualname__" {
			l.reliesOn(AssumeAnnotations)
			l.mentionAttribute(name)
			read := term.Pure(pyop.Attribute(name), term.ValSort, l.st.world, owner.(Scalar).Term)
			return l.withType(l.read(read), types.StrType)
		}
	case types.Instance:
		if name == "__class__" && hasPlainClass(t) {
			return l.classOf(owner.(Scalar))
		}
		if found := l.classAttribute(owner, t.Class, name); found != nil {
			return found
		}
		return l.field(owner.(Scalar), name)
	}
	if !l.opaque[l.site] && l.hasMethod(t.Kind, name) {
		return compound{head{kind: types.Method, name: name, site: l.site}, []Value{owner}}
	}
	return nil
}

// classOf is type(instance).
func (l *lowerer) classOf(instance Scalar) Value {
	class := l.read(term.Pure(pyop.Function("type").Of(1), term.ValSort, l.st.world, instance.Term))
	return Scalar{&types.Type{Kind: types.ClassOf, Class: instance.Type.Class}, class}
}

func (l *lowerer) staticAttribute(owner static, name string) Value {
	if found, ok := l.module().Attr(owner.of, name); ok {
		if class, isClass := owner.of.(*project.Class); isClass {
			l.noteClass(class)
			if !project.IsDefinition(found, name) && !l.usersLeave(class, name) {
				return nil
			}
		}
		if variable, isVariable := found.(project.Variable); !isVariable || variable.Stable {
			return l.known(found)
		}
	}
	return nil
}

func (l *lowerer) memberAttribute(owner Scalar, members []*project.Member, name string) Value {
	for _, member := range members {
		if _, ok := project.Attr(member, name); !ok {
			return nil
		}
	}
	own := func() Value {
		found, _ := project.Attr(members[0], name)
		return l.known(found)
	}
	if len(members) == 1 {
		return own()
	}
	others := func() Value { return l.memberAttribute(owner, members[1:], name) }
	return l.choose(term.Eq(owner.Term, l.object(members[0])), own, others)
}

// classAttribute returns what an instance gets from its class, if that is the same for every subclass, and else nil.
func (l *lowerer) classAttribute(owner Value, class *project.Class, name string) Value {
	found, certain := class.Lookup(name)
	if !certain || found == nil {
		return nil
	}
	method, _ := found.(*project.Callable)
	isProperty := method != nil && method.Binding == project.Getter
	if !isProperty && (class.Shadows(name) || class.Kind != project.NamedTuple && l.changesDict.get()) {
		return nil // the instance's own dict may have the name
	}
	if !classes.Inherits(class, name, found) {
		return nil
	}
	if isProperty && classes.MayBe(class, func(c *project.Class) bool { return classes.Defines(c, "__getattr__") }) {
		return nil // the hook answers when the property fails
	}
	if method != nil {
		return l.boundMethod(owner, method)
	}
	looksConstant := project.IsPrivate(name) || name == strings.ToUpper(name)
	if looksConstant && !classes.MayBeDataclass(class) && l.usersLeave(class, name) {
		return l.known(found)
	}
	return nil
}

// inheritedMethod is super().name, where every subclass leads to the same method of the project. It returns nil for any
// other attribute.
func (l *lowerer) inheritedMethod(n *pyast.Node) Value {
	call, name := n.Value(), n.Attr()
	if !call.Is(pyast.Call) || externalName(l.frame, call.Func()) != "builtins.super" || l.opaque[n] {
		return nil
	}
	class, self := l.superOperands(call)
	if class == nil || class.Kind != project.PlainClass {
		return nil
	}
	instance, ok := l.resolve(l.load(l.frame.scope, self)).(Scalar)
	if !ok || instance.Type.Kind != types.Instance {
		return nil
	}
	method := classes.NextMethod(instance.Type.Class, class, name)
	leadsElsewhere := func(c *project.Class) bool { return classes.NextMethod(c, class, name) != method }
	if method == nil || classes.MayBe(instance.Type.Class, leadsElsewhere) {
		return nil
	}
	return l.boundMethod(instance, method)
}

func (l *lowerer) boundMethod(owner Value, method *project.Callable) Value {
	l.noteMeaning(method)
	switch {
	case len(method.Decorators) > 0 && !l.checks() || l.opaque[l.site]:
	case method.Binding == project.Method:
		return compound{head{kind: types.Method, callable: method, site: l.site}, []Value{owner}}
	case method.Binding == project.StaticMethod:
		return l.known(method)
	case method.Binding == project.Getter && l.checks():
		return l.checker.Call(method, positional(owner))
	case method.Binding == project.Getter:
		return l.inline(method, positional(owner), false)
	}
	return nil
}

// field reads an attribute that only the instance can hold. It returns nil if a hook may run.
func (l *lowerer) field(owner Scalar, name string) Value {
	class := owner.Type.Class
	fallback, holds := classes.InstanceHolds(class, name, "__getattr__", "__getattribute__")
	if !holds {
		return nil
	}
	at := Place{Field{Class: class, Name: name}, owner.Term}
	isSet := l.surelyHas(at)
	if fallback != nil && isSet == "" && !project.IsPrivate(name) { // users may change the class's value
		return nil
	}
	l.mentionAttribute(name)
	l.noteMeaning(nil)
	otherwise := func() Value {
		if fallback != nil {
			return l.known(*fallback)
		}
		l.raiseBuiltin("AttributeError", name, owner.Term)
		return Never
	}
	if l.checks() {
		l.reliesOn(AssumeAnnotations)
		if isSet != "" {
			l.reliesOn(isSet)
			otherwise = nil
		}
		return l.readPlace(at, otherwise)
	}
	t := l.fieldType(class, name)
	hasEscaped := !l.st.clean && l.mentioned[event{instanceEscaped, l.key(class)}]
	mayBeWritten := !l.st.clean && l.takesNamespace && l.changesDict.get()
	mayBeSet := hasEscaped && !project.IsPrivate(name) || mayBeWritten // by other code
	if mayBeSet && !l.takesDeclaredTypes() || l.mistyped[name] {
		t = types.UnknownType
	}
	l.noteAttribute(name, nil, t)
	l.noteInput(t)
	held, missing := term.Load("attribute "+name, pyop.Attribute(name), l.st.world, owner.Term)
	if isSet != "" {
		l.reliesOn(isSet)
		missing = term.False
	}
	missing, changed := l.read(missing), l.changedEntries(owner, name)
	for _, entry := range changed {
		missing = term.Ite(entry.applies, entry.missing, missing)
	}
	if t.Kind != types.Unknown {
		l.reliesOn(AssumeAnnotations)
	}
	own := func() Value {
		held = l.read(held)
		for _, entry := range changed {
			held, t = term.Ite(entry.applies, entry.held.Term, held), types.Join(t, entry.held.Type)
		}
		return l.withType(held, t)
	}
	if fallback != nil {
		return l.choose(missing, otherwise, own)
	}
	l.when(missing, func() { otherwise() })
	return own()
}

// surelyHas returns the assumption under which an instance has an attribute whenever the callable sees it, or "".
func (l *lowerer) surelyHas(at Place) string {
	class, name := at.Class, at.Name
	isSet := func(own *project.Class, version *project.Callable) bool { return classes.AlwaysHas(own, name, version) }
	mayBeUnfinished := classes.IsInitializer(l.subject) && classes.Overlap(class, l.subject.Class) &&
		(l.subject.Node.Name() != "__post_init__" || classes.FieldIndex(class, name) < 0)
	switch {
	case class == nil, l.constructing > 0 && (!l.checks() || !l.isKnownOnEntry(at.Owner)):
	case (l.forContract() || l.takesDeclaredTypes()) && !mayBeUnfinished && classes.FamilySets(class, name):
		return assumeFields
	case l.infersFields() && l.inBothRevisions(class, isSet):
		return AssumeConstructed
	}
	return ""
}

func (l *lowerer) setAttribute(owner Value, name string, v Value) {
	if l.isPrivateState(l.resolve(owner), name) {
		if _, isHeld := l.resolve(v).(ref); !isHeld || l.ownedType(name) == nil {
			v = l.box(v)
		}
		l.st.vars[l.private.slotOf(name)] = v
		return
	}
	l.mentionAttribute(name)
	op := pyop.SetAttribute(name)
	s, ok := l.resolve(owner).(Scalar)
	if !ok || s.Type.Kind != types.Instance {
		l.perform(op, owner, v)
		return
	}
	plain := classes.StoresPlainly(s.Type.Class, name)
	if plain && l.checks() {
		l.writePlace(Place{Field{Class: s.Type.Class, Name: name}, s.Term}, v)
		return
	}
	if l.checks() && setterOf(s.Type.Class, name) != nil {
		l.callProject(setterOf(s.Type.Class, name), s, positional(v))
		return
	}
	boxed := l.box(v)
	if stored := boxed.Term; plain {
		l.noteAttribute(name, boxed.Type, nil)
		l.beforeNamespaceWrite()
		l.emit(term.Store("attribute "+name, op, l.st.world, s.Term, stored), false)
	} else {
		l.performOn(op.In("through a hook"), s.Term, stored)
	}
}

// hasPlainClass reports whether a value is an instance for which __class__ and type() agree.
func hasPlainClass(t *types.Type) bool {
	return t.Kind == types.Instance && classes.ShowsItsClass(t.Class)
}
