package encode

import (
	"slices"

	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// A move to pathlib is never quite the same, so it is proved under a condition. A method of a path is then lowered as
// the older call:
//
//	Path(name).is_file()  # os.path.isfile(name)

const pathsAlike = `pathlib acts as os and open do on these paths (it drops a final slash, takes "" for ".", ` +
	`and its tests may raise)`

// pathFunctions gives the function that takes a path, and then the arguments of the method.
var pathFunctions = map[string]string{
	"exists": "os.path.exists", "is_file": "os.path.isfile", "is_dir": "os.path.isdir", "is_symlink": "os.path.islink",
	"unlink": "os.unlink", "rmdir": "os.rmdir", "stat": "os.stat", "chmod": "os.chmod", "open": "builtins.open",
}

// fileModes gives the mode in which a method opens the file, to read or write it whole.
var fileModes = map[string]string{"read_text": "r", "read_bytes": "rb", "write_text": "w", "write_bytes": "wb"}

// isPathMethod reports whether a call may be taken for one of those methods.
func (l *lowerer) isPathMethod(call *pyast.Node) bool {
	method := call.Func().Attr()
	if !l.options.Conventions.Paths[call] || pathFunctions[method]+fileModes[method] == "" ||
		externalName(l.frame, call.Func()) != "" || slices.ContainsFunc(call.Args(), syntax.IsStarred) {
		return false
	}
	given, named := len(call.Args()), call.Keywords()
	switch method {
	case "open": // the arguments are those of the builtin
	case "chmod", "write_bytes":
		if given != 1 || len(named) > 0 {
			return false
		}
	case "write_text", "read_text":
		isOther := func(keyword *pyast.Node) bool { return !textOptions[keyword.ArgName()] }
		if given != map[string]int{"write_text": 1}[method] || slices.ContainsFunc(named, isOther) {
			return false
		}
	default:
		if given+len(named) > 0 {
			return false
		}
	}
	receiver := call.Func().Value()
	return l.keepsTo(true, pathsAlike) && (l.wrappedPath(receiver) != nil ||
		l.trusts(TrustConventions, Concession{Text: l.sourceOf(receiver) + " is a Path", OfValue: true}))
}

var textOptions = pyast.Names("encoding errors")

// wrappedPath returns the name in Path(name), or nil.
func (l *lowerer) wrappedPath(n *pyast.Node) *pyast.Node {
	isPath := n.Is(pyast.Call) && externalName(l.frame, n.Func()) == "pathlib.Path"
	if isPath && hasPlainArguments(n) && len(n.Args()) == 1 {
		return n.Args()[0]
	}
	return nil
}

func (l *lowerer) pathMethod(call *pyast.Node) Value {
	method, source := call.Func().Attr(), call.Func().Value()
	if name := l.wrappedPath(source); name != nil {
		source = name
	}
	path := positional(l.expr(source))
	args := l.arguments(call)
	if function := pathFunctions[method]; function != "" {
		if method == "unlink" && l.surplus(func(n *pyast.Node) bool { return n.LastName() == "remove" }) < 0 {
			function = "os.remove"
		}
		return l.call(l.known(project.External{Name: function}), slices.Concat(path, args))
	}
	data, options := args[:len(call.Args())], args[len(call.Args()):]
	options = slices.Concat(path, positional(literal(fileModes[method])), options)
	file, result := l.call(l.known(project.External{Name: "builtins.open"}), options), Value(Never)
	transfer := map[int]string{0: "read", 1: "write"}[len(data)]
	l.finally(func() { result = l.call(l.attribute(file, transfer), data) },
		func(*term.Term, *label) { l.call(l.attribute(file, "close"), nil) })
	return result
}
