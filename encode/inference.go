package encode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
)

// This file connects the type inference to one lowering: it answers the inference's premises, and records them.

func (l *symbols) infer() types.Inference { return types.Inference{Premises: typePremises{l}} }

// typePremises implements types.Premises.
type typePremises struct{ l *symbols }

func (p typePremises) Class(class *project.Class) *project.Class {
	own := p.l.counterpart(class, p.l.subject)
	p.l.noteClass(cmp.Or(own, class))
	return own
}

func (p typePremises) Default(v project.Value)     { p.l.mention(v) }
func (p typePremises) InstanceDictMayChange() bool { return p.l.changesDict.get() }
func (p typePremises) UsersKeepToAnnotations()     { p.l.assumed.assumptions[AssumeDeclared] = true }

func (p typePremises) UsersLeave(class *project.Class, name string) bool {
	return p.l.usersLeave(class, name)
}

// Kept asks about the old revision, whose calls are the domain of a comparison.
func (p typePremises) Kept(param types.Parameter) bool {
	old, of, className := p.l.pair.Old, param.Of, ""
	switch constructor := param.Of.(type) {
	case *project.Class:
		of, className = cmp.Or(p.l.counterpart(constructor, old), constructor), constructor.Name
	case *project.Callable:
		if constructor.Module.Project != old.Module.Project {
			return true
		}
		className = strings.TrimSuffix(constructor.Name, ".__init__")
	}
	condition := fmt.Sprintf("the project passes %s only %s for %s", className, param.Declared, param.Name)
	return p.l.annotationHolds(of, param.Name, Concession{Text: condition})
}

// counterpart returns the version of a class in the revision of a callable, or nil.
func (j *job) counterpart(class *project.Class, beside *project.Callable) *project.Class {
	own := beside.Module.Project
	if class.Module.Project == own {
		return class
	}
	likely := []*project.Module{beside.Module, own.Module(class.Module.Path)}
	for _, module := range slices.Concat(likely, own.Defining(class.Node.Name())) {
		if module == nil || module.Err != nil {
			continue
		}
		for _, candidate := range module.Classes() {
			if j.key(candidate) == j.key(class) {
				return candidate
			}
		}
	}
	return nil
}

// fieldRead is a read of an attribute of a class's instances.
type fieldRead struct {
	class *project.Class
	name  string
	when  types.Moment
}

// fieldType returns what is certain of an attribute of a class's instances, in both versions.
func (l *symbols) fieldType(class *project.Class, name string) *types.Type {
	if l.options.Untyped {
		return types.UnknownType
	}
	read := fieldRead{class, name, types.Moment(l.st.world == EntryWorld || l.checks())}
	t := l.fieldTypes.Get(read, func() *types.Type { return l.commonFieldType(read) })
	t.Has(func(part *types.Type) bool {
		if part.Class != nil {
			l.noteClass(part.Class)
		}
		return false
	})
	return t
}

// commonFieldType is the type that both revisions give an attribute, or else unknown.
func (l *symbols) commonFieldType(read fieldRead) (common *types.Type) {
	for _, version := range versions(l.pair) {
		own := l.counterpart(read.class, version)
		if own == nil {
			return types.UnknownType
		}
		if l.takesDeclaredTypes() {
			return l.infer().Attribute(own, read.name)
		}
		t := l.infer().Field(own, read.name, read.when)
		if common != nil && !common.Equal(t) {
			return types.UnknownType
		}
		common = t
	}
	return common
}

// globalType returns the type that a global has when a call starts, in the proof of a contract.
func (l *symbols) globalType(f Field) *types.Type {
	return l.fieldTypes.Get(fieldRead{name: f.Module.Path + ":" + f.Name}, func() *types.Type {
		return l.infer().Global(f.Module, f.Name)
	})
}

// key names something of the project in a way that both revisions share.
func (j *job) key(v project.Value) string {
	switch v := v.(type) {
	case project.Table:
		return j.ledger.Key(v.Variable)
	case project.External:
		if mro := j.python.Classes[project.BuiltinName(v)]; mro != nil { // IOError is OSError
			return "builtins." + mro[0]
		}
	case *project.Class:
		return j.classKeys.Get(v, func() string { return j.ledger.Key(v) })
	}
	return j.ledger.Key(v)
}
