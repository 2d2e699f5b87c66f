package usage

import (
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/likely"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

func builtin(name string) ClassName { return ClassName{"builtins", name} }

var (
	boolClass, intClass, floatClass = builtin("bool"), builtin("int"), builtin("float")
	strClass, bytesClass            = builtin("str"), builtin("bytes")
	listClass, tupleClass           = builtin("list"), builtin("tuple")
	dictClass, setClass             = builtin("dict"), builtin("set")
	functionClass                   = ClassName{"types", "FunctionType"}
	fileNameClass                   = ClassName{"pathlib", "PurePath"}
	streamClasses                   = []ClassName{{"io", "BytesIO"}, {"io", "StringIO"}}
	dateClasses                     = []ClassName{{"datetime", "datetime"}, {"datetime", "date"}}

	scalarKinds = []pyval.Kind{pyval.KindBool, pyval.KindInt, pyval.KindFloat, pyval.KindStr, pyval.KindBytes}
)

// familiar are the classes that a value is first taken for, if they have its attributes. The commonest come first.
var familiar = slices.Concat(
	[]ClassName{strClass, listClass, dictClass, bytesClass, setClass, intClass, floatClass},
	streamClasses, dateClasses,
	[]ClassName{{"datetime", "timedelta"}, {"re", "Pattern"}, {"re", "Match"}, {"pathlib", "Path"}},
)

// builtinMethods are the methods that mean a real mapping or text, and not just some object that has them.
var builtinMethods = pyast.Names("keys values items strip lstrip rstrip lower upper casefold startswith endswith")

// takes gives the likely classes of the arguments of a library's function or method, by its name.
var takes = byWord(map[string][]ClassName{
	"range chr hex bin divmod pow":              {intClass},
	"abs round floor ceil sqrt log isnan isinf": {intClass, floatClass},
	"int float": {strClass, intClass, floatClass},
	"ord match search fullmatch sub split findall startswith endswith replace": {strClass},
	"open exists isfile isdir Path remove":                                     {fileNameClass},
	"unpack unpack_from b64encode bytes bytearray":                             {bytesClass},
	"len":  {strClass, listClass},
	"dict": {dictClass},
})

var (
	anyClass     = &Type{Kind: Instance, Class: builtin("type"), Weight: 2 * weightOfShape}
	anyDataclass = &Type{Kind: Dataclass, Weight: 2 * weightOfShape}
	// reflected gives the types of the first argument of a function that reads a class, or the fields of its instance.
	reflected = map[string][]*Type{
		"fields": {anyClass, anyDataclass}, "is_dataclass": {anyClass, anyDataclass},
		"asdict": {anyDataclass}, "astuple": {anyDataclass}, "replace": {anyDataclass},
		"get_type_hints": {anyClass}, "get_annotations": {anyClass}, "getmro": {anyClass}, "isclass": {anyClass},
	}
	classAttributes = pyast.Names("__annotations__ __bases__ __mro__ __subclasses__ __dataclass_fields__")
)

// iterating are the functions that iterate over their one argument, and takesItems the likely classes of its items.
var (
	iterating  = pyast.Names("list tuple set frozenset sorted reversed iter sum any all join extend min max next")
	takesItems = map[string][]ClassName{"join": {strClass}, "sum": {intClass, floatClass}}
)

// conventions give the likely classes of a parameter, by its name.
var conventions = []struct {
	pattern *regexp.Regexp
	classes []ClassName
}{
	{regexp.MustCompile(`^[nijk]$|count|size|width|height|len|index|limit|num_|offset|depth`), []ClassName{intClass}},
	{regexp.MustCompile(`^s$|name|text|string|url|word|line$|prefix|suffix|key$|sep`), []ClassName{strClass}},
	{regexp.MustCompile(`^(f|fp|fd)$|file$|fileobj|file_obj|stream`), streamClasses},
	{regexp.MustCompile(`path|filename`), []ClassName{fileNameClass}},
	{regexp.MustCompile(`^(is|has|use|allow)_`), []ClassName{boolClass}},
	{regexp.MustCompile(`(^|_)(cls|class|klass)_?$`), slices.Repeat([]ClassName{anyClass.Class}, mostVotes)},
	{regexp.MustCompile(`date|time|when`), dateClasses},
}

func byWord(groups map[string][]ClassName) map[string][]ClassName {
	all := map[string][]ClassName{}
	for words, classes := range groups {
		for word := range pyast.Names(words) {
			all[word] = classes
		}
	}
	return all
}

// TestedClasses returns the classes that a function passes to isinstance.
func TestedClasses(c *project.Callable) (classes []ClassName) {
	walkBody(outermost(c), func(n *pyast.Node) {
		if n.Is(pyast.Call) && n.Func().ID() == "isinstance" && len(n.Args()) == 2 {
			classes = append(classes, classesIn(c.Module, n.Args()[1])...)
		}
	})
	return classes
}

// classesIn returns the classes in the second argument of isinstance: int, (int, str) or int | str.
func classesIn(m *project.Module, n *pyast.Node) (classes []ClassName) {
	switch {
	case n.Is(pyast.Tuple):
		for _, item := range n.Elts() {
			classes = append(classes, classesIn(m, item)...)
		}
		return classes
	case n.Is(pyast.BinOp):
		return append(classesIn(m, n.Left()), classesIn(m, n.Right())...)
	}
	name := globalName(n)
	if name == "" {
		return nil
	}
	meaning := m.Resolve(n)
	if n.Is(pyast.Name) {
		meaning = global(m, name)
	}
	if classes = classesOf(meaning); classes != nil {
		return classes
	}
	return []ClassName{{m.Name, name}} // the source does not show its value, so it goes by the name that it has here
}

func classesOf(v project.Value) (classes []ClassName) {
	switch v := v.(type) {
	case *project.Class:
		return []ClassName{{v.Module.Name, v.Name}}
	case project.External:
		if dot := strings.LastIndexByte(v.Name, '.'); dot > 0 {
			return []ClassName{{v.Name[:dot], v.Name[dot+1:]}}
		}
	case project.Tuple:
		for _, item := range v.Items {
			classes = append(classes, classesOf(item)...)
		}
	}
	return classes
}

// globalName spells a global, or a chain of attributes on one. For any other expression it returns "".
func globalName(n *pyast.Node) string {
	if n.Is(pyast.Name) && project.IsGlobal(n.In, n.ID()) {
		return n.ID()
	}
	if n.Is(pyast.Attribute) {
		if owner := globalName(n.Value()); owner != "" {
			return owner + "." + n.Attr()
		}
	}
	return ""
}

// hasAttributes reports whether a class itself is known to have all the attributes.
func (g *Program) hasAttributes(class ClassName, names []string) bool {
	if len(names) == 0 {
		return true
	}
	has := g.attributesOf(class)
	return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(has, name) })
}

func (g *Program) attributesOf(name ClassName) (attributes []string) {
	if standard := g.project.StandardClass(name.Module + "." + name.Name); standard != nil {
		return standard.Attributes
	}
	m := g.project.Import(name.Module)
	if m == nil {
		return nil
	}
	class, _ := global(m, name.Name).(*project.Class)
	for _, ancestor := range ancestors(class) {
		if ancestor.Kind == likely.Class {
			attributes = append(attributes, ancestor.Node.Scope.Locals...)
		} else if standard := ancestor.StandardClass(); standard != nil {
			attributes = append(attributes, standard.Attributes...)
		}
	}
	if class != nil {
		attributes = append(attributes, g.attributesOf(builtin("object"))...)
	}
	return attributes
}
