package project

import (
	"slices"
	"strings"

	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// stdlibKind says what a name in the standard library is. The values are those of probe.describe.
type stdlibKind string

const (
	stdlibUnknown   stdlibKind = ""
	stdlibMissing   stdlibKind = "missing"
	stdlibModule    stdlibKind = "module"
	stdlibSubmodule stdlibKind = "submodule" // a module that importing its package does not load
	stdlibClass     stdlibKind = "class"     // one with an unusual metaclass has another kind
	stdlibData      stdlibKind = "data"
)

// outside is what the interpreter says of a name in the standard library.
type outside struct {
	kind  stdlibKind
	bases []string // a class's method resolution order
	names []string // a class's attributes, or what a star takes from a module
}

type outsideKey string

func (p *Project) outside(name string) outside {
	if !p.Python.IsStdlib(name) {
		return outside{}
	}
	return python.Memo(p.Python, outsideKey(name), func() outside {
		reply, err := p.Python.Eval("probe.describe(a0)", pyval.Str(name))
		if err != nil {
			return outside{}
		}
		return outside{stdlibKind(reply.Items[0].Text), texts(reply.Items[1]), texts(reply.Items[2])}
	})
}

// StandardClass is a class of the standard library.
type StandardClass struct {
	Ancestors  []string // itself first, each under the name that it gives itself
	Attributes []string
}

// StandardClass returns the standard library's class of that dotted name, or nil.
func (p *Project) StandardClass(name string) *StandardClass {
	if found := p.outside(name); len(found.bases) > 0 {
		return &StandardClass{found.bases, found.names}
	}
	return nil
}

func texts(list pyval.Value) []string {
	words := make([]string, len(list.Items))
	for i, item := range list.Items {
		words[i] = string(item.Text)
	}
	return words
}

var (
	// constantModules hold only data that never changes.
	constantModules = pyast.Names("string math cmath errno stat token")
	constantNames   = pyast.Names(`sys.maxsize sys.maxunicode sys.platform sys.byteorder sys.hexversion os.name os.sep
		os.linesep os.pathsep os.curdir os.pardir os.extsep os.devnull os.path.sep os.SEEK_SET os.SEEK_CUR os.SEEK_END
		io.SEEK_SET io.SEEK_CUR io.SEEK_END typing.TYPE_CHECKING decimal.ROUND_HALF_EVEN decimal.ROUND_HALF_UP
		decimal.ROUND_HALF_DOWN decimal.ROUND_UP decimal.ROUND_DOWN decimal.ROUND_CEILING decimal.ROUND_FLOOR`)
	// fixedObjects are neither functions nor classes, yet nobody rebinds them.
	fixedObjects = pyast.Names(`os.environ sys.version_info sys.modules sys.implementation sys.float_info
		builtins.NotImplemented builtins.Ellipsis datetime.timezone.utc`)
	// reboundFunctions are there to be replaced.
	reboundFunctions = pyast.Names(`sys.excepthook sys.displayhook sys.breakpointhook sys.unraisablehook
		threading.excepthook warnings.showwarning warnings.formatwarning`)
	// immutableModules hold nothing but functions, classes and constants.
	immutableModules = pyast.Names(`math cmath operator itertools functools collections re string contextlib typing
		os.path base64 binascii struct json bisect heapq copy textwrap unicodedata dataclasses enum`)
)

// externalAttr is the part of outsideAttr that needs no interpreter.
func externalAttr(owner External, name string) (Value, bool) {
	if !immutableModules[owner.Name] && owner.Name+"."+name != "os.path" && owner.Name+"."+name != "warnings.warn" {
		return nil, false
	}
	return External{owner.Name + "." + name}, true
}

// outsideAttr returns an attribute of something in the standard library if it never changes, or else nil.
func (p *Project) outsideAttr(owner External, name string) Value {
	full := owner.Name + "." + name
	if owner.Name == "sys.version_info" && slices.Contains([]string{"major", "minor", "micro"}, name) {
		return p.constant(full)
	}
	if owner.Name == "typing_extensions" && p.outside("typing."+name).kind != stdlibMissing && typingMarkers[name] {
		return p.outsideAttr(External{"typing"}, name)
	}
	found := p.outside(full)
	if full == "datetime.UTC" && found.kind == stdlibData {
		return p.outsideAttr(External{"datetime.timezone"}, "utc")
	}
	exists := found.kind != stdlibUnknown && found.kind != stdlibMissing
	isSpecialData := strings.HasPrefix(name, "__") && found.kind == stdlibData
	if !exists || isSpecialData || reboundFunctions[full] {
		return nil
	}
	module := object{owner.Name[strings.LastIndexByte(owner.Name, '.')+1:], true}
	patches := len(p.patches(module, name))
	if full == "sys.version_info" && !p.hasString(name) { // a computed name is then one of sys's streams or hooks
		patches -= len(p.patches(module, ""))
	}
	if patches > 0 {
		return nil
	}
	switch {
	case found.kind == stdlibClass && owner.Name == "builtins":
		return External{found.bases[0]} // IOError is OSError
	case found.kind != stdlibData || fixedObjects[full] || owner.Name == "typing" && !constantNames[full]:
		return External{full}
	case constantModules[owner.Name] || constantNames[full]:
		return p.constant("probe.find(" + pyval.Str(full).String() + ")[1]")
	case name == strings.ToUpper(name):
		return External{full}
	}
	return nil
}

// typingMarkers are the names of typing_extensions that act like those of typing.
var typingMarkers = pyast.Names(`TYPE_CHECKING cast final override overload Final ClassVar Literal Annotated TypeAlias
	Self Any Optional Union`)

func (p *Project) constant(expression string) Value {
	if value := p.compute(expression); value != nil && value.Immutable() {
		return Const{*value}
	}
	return nil
}

// builtin returns what a name means where no global hides it, or nil.
func (p *Project) builtin(name string) Value {
	isSpecial := strings.HasPrefix(name, "__") && name != "__import__" // as __doc__ is, which each module has
	if !p.Python.IsBuiltin(name) || isSpecial || len(p.patches(builtins, name)) > 0 {
		return nil
	}
	if bases := p.Python.Classes[name]; len(bases) > 0 {
		name = bases[0]
	}
	return External{"builtins." + name}
}
