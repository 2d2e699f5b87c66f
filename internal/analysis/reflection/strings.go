package reflection

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// This file finds the strings that name a module or a class, and that a loader may turn into the object.

type stringKey struct{ pattern string }

// hasString reports whether a literal, with quotes around it, matches a pattern that has a word in it. So the pattern
// also finds a string that is quoted within another. Only the files with a line that matches are parsed.
func hasString(p *project.Project, word, pattern string) bool {
	return project.Memo(p, stringKey{pattern}, func() bool {
		quoted := regexp.MustCompile(pattern)
		matches := func(text string) bool { return strings.Contains(text, word) && quoted.MatchString(`"`+text+`"`) }
		return slices.ContainsFunc(p.MatchingLine(word, quoted), func(file string) bool {
			return p.Module(file).MayHaveString(matches)
		})
	})
}

// StringNamesClass reports whether the project has a string such as "shop.cart.Cart" or "shop.cart:Cart".
func StringNamesClass(class *project.Class) bool {
	name := class.Node.Binds()
	return hasString(class.Module.Project, name, `["'][\w.]+[.:]`+regexp.QuoteMeta(name)+`["']`)
}

// StringIsModuleName reports whether the project has a string that is just a module's name, such as "shop.cart".
func StringIsModuleName(m *project.Module) bool {
	return hasString(m.Project, syntax.LastPart(m.Name), `["']`+regexp.QuoteMeta(m.Name)+`["']`)
}

// StringNamesModule reports whether the project has a string such as "shop.cart", "shop.cart:main", "shop.cart.Cart"
// or "plugins/cart.py". A package's bare name does not count: its distribution and its logger have it too.
func StringNamesModule(m *project.Module) bool {
	name, stem := regexp.QuoteMeta(m.Name), syntax.LastPart(m.Name)
	pattern := `["']` + name + `(:\w|\.[A-Z]\w*["'])`
	if !m.IsPackage() {
		pattern += `|["']` + name + `["']|\b` + regexp.QuoteMeta(stem) + `\.py["']`
	}
	return hasString(m.Project, stem, pattern)
}

var listsFolders = pyast.Names("iter_modules walk_packages listdir scandir glob rglob iterdir walk files contents")

// MayComputeNameOf reports whether code that imports by name may come upon a module, by listing its folder or by
// completing the name of its package.
func MayComputeNameOf(m *project.Module) bool {
	folder := path.Dir(strings.TrimSuffix(m.Path, "/__init__.py"))
	name := path.Base(folder)
	// "shop.plugins." + name, "shop.plugins.%s", f"plugins/{name}.py"
	prefix := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `[./]($|[{%"'])`)
	isPrefix := func(text string) bool { return strings.Contains(text, name) && prefix.MatchString(text) }
	return slices.ContainsFunc(ModulesWith(m.Project, ImportsByName), func(loader *project.Module) bool {
		isBeside := path.Dir(loader.Path) == folder
		isNear := isBeside || path.Dir(loader.Path) == path.Dir(folder)
		switch {
		case folder == ".":
			return true
		case loader.Err != nil:
			return isNear || slices.Contains(m.Project.FilesWith(name), loader.Path)
		case syntax.HasLastName(loader.Tree, listsFolders) && (isBeside || syntax.Mentions(loader.Tree, name)):
			return true
		}
		return loader.MayHaveString(isPrefix) || isNear && loader.Tree.Any(makesRelativeName)
	})
}

// relativeTemplate matches a format such as ".{}" or ".%s", and code for exec that makesRelativeName would accept.
var relativeTemplate = regexp.MustCompile(
	`(^|["'])\.(\{|%s|["'] *\+)|__package__|__name__(\}\.| *\+)|, *(package *= *)?__name__\)`)

// makesRelativeName recognises code that may make a module's name from that of its own package.
func makesRelativeName(n *pyast.Node) bool {
	isOwnName := func(part *pyast.Node) bool { return part.LastName() == "__name__" }
	switch n.Kind {
	case pyast.Constant:
		return relativeTemplate.MatchString(syntax.StringValue(n))
	case pyast.BinOp: // __name__ + name, "." + name
		before := n.Left()
		for before.Is(pyast.BinOp) {
			before = before.Right()
		}
		return n.Op() == pyast.Add && (isOwnName(before) || syntax.StringValue(before) == ".")
	case pyast.JoinedStr: // f".{name}", f"{__name__}.{name}"
		parts := n.Values()
		for i, part := range parts {
			text := syntax.StringValue(part)
			if i == 0 && text == "." || i > 0 && isOwnName(parts[i-1].Value()) && strings.HasPrefix(text, ".") {
				return true
			}
		}
	case pyast.Call: // import_module(name, __name__)
		isPackage := func(k *pyast.Node) bool { return k.ArgName() == "package" && isOwnName(k.Value()) }
		args := n.Args()
		return len(args) > 1 && args[len(args)-1].ID() == "__name__" || slices.ContainsFunc(n.Keywords(), isPackage)
	case pyast.Tuple: // "%s.%s" % (name, __name__)
		return len(n.Elts()) > 1 && n.Elts()[len(n.Elts())-1].ID() == "__name__"
	}
	return n.LastName() == "__package__"
}
