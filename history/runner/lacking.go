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
	buildFile = regexp.MustCompile(`(^|/)(pyproject\.toml|setup\.cfg|setup\.py|Pipfile|METADATA|PKG-INFO|requires\.txt|` +
		`[^/]*requirements[^/]*\.(txt|in)|requirements/[^/]*\.(txt|in))$`)
	// requirement finds a name, and what is asked of it, in any of those formats. It finds other settings too.
	requirement = regexp.MustCompile(`(?m)(?:^Requires-Dist:|^Name:|^|["']|_requires?\s*=)[ \t]*([A-Za-z][\w.-]*)[ \t]*` +
		`((?:[<>!~=]=|[<>;@(\[])[^"'\n]*|=[ \t]*(?:\{.*|"[\^~<>=*\d].*)|["']|#|\r?$)`)
	pythonVersion = regexp.MustCompile(`(?im)^\s*(?:requires-python|python_requires|python)\s*[=:].*\d`)
	separators    = regexp.MustCompile(`[-_.]+`)
	affixes       = regexp.MustCompile(`^(?:python-|py-?)|-?(?:python|py)$`)
	extensions    = []string{".c", ".cc", ".cpp", ".pyi", ".pyx", ".rs"}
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

// of returns the declared distributions that are named after a module, as PyJWT and google-auth are.
func (d declarations) of(module string) (names []string) {
	module = normalized(module)
	for name := range d.required {
		if name == module || affixes.ReplaceAllString(name, "") == module || strings.HasPrefix(name, module+"-") {
			names = append(names, name)
		}
	}
	return names
}

// findProvided adds the names that the change deleted, so that no installed copy stands in for them.
func (v *Revision) findProvided() map[string][]string {
	provided := v.project.Provided()
	if v.before == nil {
		return provided
	}
	for name := range v.before.provided() {
		// A vendored module may have become a dependency.
		if provided[name] == nil && (v.declarations().of(name) == nil || v.before.declarations().of(name) != nil) {
			provided[name] = []string{}
		}
	}
	return provided
}

// lacks reports whether it is the environment's fault, and not the change's, that a name is missing.
func (v *Revision) lacks(kind, name string) bool {
	key := [2]string{kind, name}
	answer, known := v.lacking.Load(key)
	if !known {
		answer, _ = v.lacking.LoadOrStore(key, v.excuses(kind, name))
	}
	return answer == true
}

func (v *Revision) excuses(kind, name string) bool {
	at := strings.LastIndexByte(name, '.')
	parent, last := name[:max(at, 0)], regexp.QuoteMeta(name[at+1:])
	if kind == "extension" { // a compiled module, of which a checkout has only the source
		return slices.ContainsFunc(v.project.Data(), func(file string) bool {
			return slices.Contains(extensions, path.Ext(file)) && strings.TrimSuffix(path.Base(file), path.Ext(file)) == name[at+1:]
		}) && (v.before == nil || v.before.project.Import(name) == nil)
	}
	if v.before == nil {
		return kind != "upgrade" && kind != "unknown"
	}
	now, before := v.declarations(), v.before.declarations()
	const imports = `(?m)(?:^|[:;])\s*`
	switch kind {
	case "package":
		return now.of(name) != nil || v.before.says(name, imports+`(?:from\s+|import\s+(?:[\w. ]+,\s*)*)`+regexp.QuoteMeta(name)+`\b`)
	case "metadata":
		return now.of(name) != nil || v.before.provided()[name] != nil || v.before.says(name, `["']`+regexp.QuoteMeta(name)+`["']`)
	case "attribute": // of the standard library
		module := regexp.QuoteMeta(strings.TrimPrefix(parent[strings.LastIndexByte(parent, '.')+1:], "posix"))
		return v.before.says(name[at+1:], `\b`+module+`(?:\.|\s+import\s+(?:\([^)]*|.*)\b)`+last+`\b`)
	case "generated":
		if regexp.MustCompile(`\b`+last+`\.py\b`).MatchString(now.text) && !strings.Contains(before.text, name[at+1:]+".py") {
			return true
		}
		if old := v.before.project.Import(parent); v.before.project.Import(name) != nil || parent != "" && old != nil && binds(old, last) {
			return false
		}
		return strings.Contains(now.text, "/"+name[at+1:]+".py") || v.before.says(name[at+1:], imports+`(?:from|import)\s.*\b`+last+`\b`)
	case "upgrade": // the change asks for another version than it did
		return slices.ContainsFunc(now.of(name), func(name string) bool { return now.required[name] != before.required[name] })
	case "unknown": // the change adds a dependency that is not installed, whose modules may have any name
		return slices.ContainsFunc(slices.Collect(maps.Keys(now.required)), func(name string) bool {
			_, had := before.required[name]
			return !had && !v.runner.installed(name)
		})
	}
	return false
}

// binds reports whether a module assigns a name, or takes it from another module.
func binds(m *project.Module, name string) bool {
	return regexp.MustCompile(`(?m)^\s*(?:` + name + `\s*[:=]|def ` + name + `\b|from\s+\S*\w\s+import\s.*\b` + name + `\b)`).MatchString(m.Text)
}

// says reports whether some Python file matches a pattern, all of whose matches hold the word.
func (v *Revision) says(word, pattern string) bool {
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
