package runner

import (
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
)

var (
	buildFile = regexp.MustCompile(`(^|/)(pyproject\.toml|setup\.cfg|setup\.py|Pipfile|METADATA|PKG-INFO|` +
		`requires\.txt|[^/]*requirements[^/]*\.(txt|in)|requirements/[^/]*\.(txt|in))$`)
	// requirement finds a name, and what is asked of it, in any of those formats. It finds other settings too.
	requirement = regexp.MustCompile(`(?m)(?:^Requires-Dist:|^Name:|^|["']|_requires?\s*=)` +
		`[ \t]*([A-Za-z][\w.-]*)[ \t]*` +
		`((?:[<>!~=]=|[<>;@(\[])[^"'\n]*|=[ \t]*(?:\{.*|"[\^~<>=*\d].*)|["']|#|\r?$)`)
	pythonVersion    = regexp.MustCompile(`(?im)^\s*(?:requires-python|python_requires|python)\s*[=:].*\d`)
	separators       = regexp.MustCompile(`[-_.]+`)
	affixes          = regexp.MustCompile(`^(?:python-|py-?)|-?(?:python|py)$`)
	extensionSources = []string{".c", ".cc", ".cpp", ".pyi", ".pyx", ".rs"}
)

// declarations are what a revision's build files say.
type declarations struct {
	text     string
	required map[string]string // what is asked of each distribution, by its normalized name
}

func normalized(name string) string { return separators.ReplaceAllString(strings.ToLower(name), "-") }

func readDeclarations(p *project.Project) declarations {
	d := declarations{required: map[string]string{}}
	_ = fs.WalkDir(p.FS, ".", func(name string, _ fs.DirEntry, _ error) error {
		if buildFile.MatchString(name) {
			data, _ := fs.ReadFile(p.FS, name) // one that cannot be read declares nothing
			text := string(data)
			if base := path.Base(name); base == "METADATA" || base == "PKG-INFO" {
				text, _, _ = strings.Cut(text, "\n\n") // the README follows
			}
			d.text += text + "\n"
		}
		return nil
	})
	for _, match := range requirement.FindAllStringSubmatch(d.text, -1) {
		d.required[normalized(match[1])] += strings.Trim(match[2], "\"'# \r")
	}
	d.required["python"] = strings.Join(pythonVersion.FindAllString(d.text, -1), "")
	return d
}

// namedAfter returns the declared distributions that are named after a module, as PyJWT and google-auth are.
func (d declarations) namedAfter(module string) (names []string) {
	module = normalized(module)
	for name := range d.required {
		if name == module || affixes.ReplaceAllString(name, "") == module || strings.HasPrefix(name, module+"-") {
			names = append(names, name)
		}
	}
	return names
}

// findProvided returns the top-level names that belong to the project, with their import roots.
// It includes those that the change deleted, so that no installed copy stands in for them.
func (v *Revision) findProvided() map[string][]string {
	provided := v.project.Provided()
	if v.before == nil {
		return provided
	}
	for name := range v.before.provided() {
		if provided[name] != nil {
			continue
		}
		// A vendored module may have become a dependency.
		isDeclared := v.declarations().namedAfter(name) != nil
		if !isDeclared || v.before.declarations().namedAfter(name) != nil {
			provided[name] = []string{}
		}
	}
	return provided
}

// missing is the kind of thing that an import did not find, as boot/standins.py names it.
type missing string

const (
	missingPackage   missing = "package"   // a top-level module
	missingMetadata  missing = "metadata"  // of a distribution
	missingAttribute missing = "attribute" // of a module of the standard library
	missingGenerated missing = "generated" // a module that a build writes, such as _version
	missingExtension missing = "extension" // a compiled module, of which a checkout has only the source
	missingUpgrade   missing = "upgrade"   // another version of a distribution, or of Python
	missingUnknown   missing = "unknown"   // a module that a new dependency may provide under any name
)

// lacks reports whether it is the environment's fault, and not the change's, that a name is missing.
func (v *Revision) lacks(kind, name string) bool {
	key := [2]string{kind, name}
	answer, known := v.lacking.Load(key)
	if !known {
		answer, _ = v.lacking.LoadOrStore(key, v.environmentLacks(missing(kind), name))
	}
	return answer == true
}

// statementStart matches the place before a simple statement.
const statementStart = `(?m)(?:^|[:;])\s*`

// environmentLacks blames the environment if the name is declared as a dependency, or the old revision used it too.
func (v *Revision) environmentLacks(kind missing, name string) bool {
	if kind == missingExtension {
		return v.isUnbuiltExtension(name)
	}
	if v.before == nil {
		return kind != missingUpgrade && kind != missingUnknown
	}
	now, before := v.declarations(), v.before.declarations()
	isDeclared := now.namedAfter(name) != nil
	switch kind {
	case missingPackage:
		imports := statementStart + `(?:from\s+|import\s+(?:[\w. ]+,\s*)*)` + regexp.QuoteMeta(name) + `\b`
		return isDeclared || v.before.anySourceMatches(name, imports)
	case missingMetadata:
		quoted := `["']` + regexp.QuoteMeta(name) + `["']`
		return isDeclared || v.before.provided()[name] != nil || v.before.anySourceMatches(name, quoted)
	case missingAttribute:
		parent, attribute := splitLast(name)
		_, module := splitLast(parent)
		module = strings.TrimPrefix(module, "posix") // os.path calls itself posixpath
		owner := `\b` + regexp.QuoteMeta(module) + `(?:\.|\s+import\s+(?:\([^)]*|.*)\b)`
		return v.before.anySourceMatches(attribute, owner+regexp.QuoteMeta(attribute)+`\b`)
	case missingGenerated:
		return v.isGenerated(name)
	case missingUpgrade:
		return slices.ContainsFunc(now.namedAfter(name), func(distribution string) bool {
			return now.required[distribution] != before.required[distribution]
		})
	case missingUnknown:
		return slices.ContainsFunc(slices.Collect(maps.Keys(now.required)), func(distribution string) bool {
			_, had := before.required[distribution]
			return !had && !v.runner.installed(distribution)
		})
	}
	return false
}

// splitLast cuts a dotted name before its last part.
func splitLast(name string) (parent, last string) {
	at := strings.LastIndexByte(name, '.')
	return name[:max(at, 0)], name[at+1:]
}

func (v *Revision) isUnbuiltExtension(name string) bool {
	_, last := splitLast(name)
	hasSource := slices.ContainsFunc(v.project.Data(), func(file string) bool {
		suffix := path.Ext(file)
		return slices.Contains(extensionSources, suffix) && path.Base(file) == last+suffix
	})
	return hasSource && (v.before == nil || v.before.project.Import(name) == nil)
}

// isGenerated tells a module that a build would write from one that the change has deleted or misspelt.
func (v *Revision) isGenerated(name string) bool {
	parent, last := splitLast(name)
	file, word := last+".py", regexp.QuoteMeta(last)
	now, before := v.declarations().text, v.before.declarations().text
	newlyDeclared := regexp.MustCompile(`\b`+word+`\.py\b`).MatchString(now) && !strings.Contains(before, file)
	if newlyDeclared {
		return true
	}
	oldParent := v.before.project.Import(parent)
	existed := v.before.project.Import(name) != nil || parent != "" && oldParent != nil && bindsName(oldParent, word)
	if existed {
		return false
	}
	imports := statementStart + `(?:from|import)\s.*\b` + word + `\b`
	return strings.Contains(now, "/"+file) || v.before.anySourceMatches(last, imports)
}

// bindsName reports whether a module assigns a name, or takes it from another module.
func bindsName(m *project.Module, name string) bool {
	binding := name + `\s*[:=]|def ` + name + `\b|from\s+\S*\w\s+import\s.*\b` + name + `\b`
	return regexp.MustCompile(`(?m)^\s*(?:` + binding + `)`).MatchString(m.Text)
}

// anySourceMatches reports whether some Python file matches a pattern, all of whose matches hold the word.
func (v *Revision) anySourceMatches(word, pattern string) bool {
	matcher := regexp.MustCompile(pattern)
	return slices.ContainsFunc(v.project.Paths(), func(file string) bool {
		text, _ := v.project.Source(file)
		return strings.Contains(text, word) && matcher.MatchString(text)
	})
}

func (r *Runner) installed(distribution string) bool {
	return slices.ContainsFunc(r.env.paths.Imports, func(folder string) bool {
		found, _ := filepath.Glob(filepath.Join(folder, "*-info"))
		return slices.ContainsFunc(found, func(info string) bool {
			name, _, _ := strings.Cut(filepath.Base(info), "-")
			return normalized(name) == distribution
		})
	})
}
