package snippet

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"asbefore/internal/python/pytoken"
)

// Scope is the module in whose namespace snippets run. A snippet must not rebind a name that the module reads.
type Scope struct {
	Module   string
	Globals  map[string]bool   // of either version
	Visible  map[string]string // the global that means a Name in both versions
	Builtins []string          // sorted
	Prelude  *Node             // a statement with which every snippet starts, or nil
}

// names hands out the variables and imports of one snippet.
type names struct {
	scope    *Scope
	used     map[string]bool
	imported map[string]string
	imports  []string
}

func (n *names) free(name string) bool {
	_, builtin := slices.BinarySearch(n.scope.Builtins, name)
	return !builtin && !n.used[name] && !n.scope.Globals[name] && !pytoken.IsKeyword(name)
}

// fresh returns an unused variable, as like the wish as it can be.
func (n *names) fresh(wish string) string {
	if wish = strings.Trim(wish, "_*"); wish == "" || wish[0] <= '9' {
		wish = "value"
	}
	name := wish
	for i := 2; !n.free(name); i++ {
		name = wish + strconv.Itoa(i)
	}
	n.used[name] = true
	return name
}

// reference returns an expression for a Name, and imports what that needs.
func (n *names) reference(text string) string {
	module, qualname, _ := strings.Cut(text, ":")
	first, rest, nested := strings.Cut(qualname, ".")
	switch {
	case nested:
		return n.reference(module+":"+first) + "." + rest
	case n.scope.Visible[text] != "":
		return n.scope.Visible[text]
	case qualname != "" && (module == n.scope.Module || module == "builtins" && !n.scope.Globals[qualname]):
		return qualname
	case n.scope.Visible[module+":"] != "":
		return n.scope.Visible[module+":"] + "." + qualname
	case n.imported[text] != "":
		return n.imported[text]
	}
	statement, natural := "from "+module+" import "+qualname, qualname
	if qualname == "" {
		statement, natural = "import "+module, module
	}
	name := n.fresh(natural[strings.LastIndexByte(natural, '.')+1:])
	if name != natural {
		statement += " as " + name
	}
	n.imported[text] = name
	if head, tail, _ := strings.Cut(statement, " import "); qualname != "" {
		isSameModule := func(line string) bool { return strings.HasPrefix(line, head+" import ") }
		if at := slices.IndexFunc(n.imports, isSameModule); at >= 0 {
			n.imports[at] += ", " + tail
			return name
		}
	}
	n.imports = append(n.imports, statement)
	return name
}

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)

// Variable names an instance after its class.
func Variable(class string) string {
	class = class[strings.LastIndexAny(class, ".:")+1:]
	return strings.ToLower(wordStart.ReplaceAllString(class, "${1}_$2"))
}

func className(variable string) string {
	name := ""
	for word := range strings.SplitSeq(variable, "_") {
		if word != "" && word[0] < 0x80 {
			name += strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return name
}
