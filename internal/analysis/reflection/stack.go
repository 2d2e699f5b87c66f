package reflection

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// stackFreeModules have no function that logs, or that looks at its caller.
var stackFreeModules = pyast.Names(`builtins base64 binascii bisect cmath copy datetime decimal fractions functools
	hashlib heapq itertools json math operator os pathlib re statistics string struct textwrap time unicodedata`)

// IgnoresStack reports whether a callee is known neither to log nor to read the name of its caller. A method counts
// if one of the builtin types has its name, as with x.strip(), since a logger has none of those.
func IgnoresStack(m *project.Module, callee *pyast.Node) bool {
	if v := m.Resolve(callee); v != nil {
		return stackFreeModules[syntax.FirstPart(project.ExternalName(v))]
	}
	hasMethod := func(builtin string) bool {
		class := m.Project.StandardClass("builtins." + builtin)
		return class != nil && slices.Contains(class.Attributes, callee.Attr())
	}
	return callee.Is(pyast.Attribute) && slices.ContainsFunc([]string{"str", "bytes", "list", "dict", "set"}, hasMethod)
}
