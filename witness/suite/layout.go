package suite

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
	"asbefore/internal/result"
)

// layout says where a project keeps its tests.
type layout struct {
	// files has each revision's, the likeliest to reach an edit first. The new one's are only those that may differ.
	files     [sides][]testFile
	unchanged []string // the rest of the new one's
	// settings is Django's settings module, and settingsFolder that of the script which names it.
	settings, settingsFolder string
	hasConftest              bool
	packages                 []string // the top-level names of the edited modules
}

// testFile is a module of tests, or a module or a document whose examples are to be made into one.
type testFile struct {
	path     string
	origin   string // the file that has the examples
	examples string // its text
	module   string // whose docstrings they are in
	score    int
}

var (
	definesTest = regexp.MustCompile(`(?m)^\s*(async +)?def test|^class \w*Test`)
	documents   = regexp.MustCompile(`(?i)(^readme|^docs?/|^tests?/).*\.(rst|md|txt|doctest)$`)
	notInAName  = regexp.MustCompile(`\W+`)
)

const (
	prompt           = ">>> "
	mostExampleFiles = 40
	mostExampleBytes = 400_000
)

func readLayout(projects [sides]*project.Project, edits []*Edit, supporting []string) *layout {
	l := &layout{}
	words := map[string]int{}
	for _, e := range edits {
		for word, weight := range wordsOf(e) {
			words[word] = max(words[word], weight)
		}
		if m := e.module(); m != nil && !slices.Contains(l.packages, syntax.FirstPart(m.Name)) {
			l.packages = append(l.packages, syntax.FirstPart(m.Name))
		}
	}
	for side, p := range projects {
		l.files[side] = append(testModules(p), exampleFiles(p, edits, words)...)
		rank(p, l.files[side], words)
		l.hasConftest = l.hasConftest || slices.ContainsFunc(p.Paths(), isConftest)
	}
	// A changed fixture or data file may change any test.
	anyMayDiffer := slices.ContainsFunc(supporting, func(file string) bool {
		isModule := func(f testFile) bool { return f.path == file }
		return projects[newSide].IsTest(file) && strings.Contains(file, "test") && path.Base(file) != "__init__.py" &&
			!slices.ContainsFunc(slices.Concat(l.files[:]...), isModule)
	})
	changedFirst := func(f testFile) int {
		if f.examples == "" && slices.Contains(supporting, f.path) || f.examples != "" && !l.hasExamples(f) {
			return 0
		}
		return 1
	}
	l.files[newSide] = slices.DeleteFunc(l.files[newSide], func(f testFile) bool {
		isSame := changedFirst(f) > 0 && (!anyMayDiffer || f.examples != "")
		if isSame {
			l.unchanged = append(l.unchanged, f.path)
		}
		return isSame
	})
	slices.SortStableFunc(l.files[newSide], func(a, b testFile) int { return changedFirst(a) - changedFirst(b) })
	l.settings, l.settingsFolder = djangoSettings(projects[oldSide])
	return l
}

var promptedLines = regexp.MustCompile(`(?m)^[ \t]*>>> .*(\n.*\S.*)*`)

// hasExamples reports whether the old revision has the same examples.
func (l *layout) hasExamples(f testFile) bool {
	return slices.ContainsFunc(l.files[oldSide], func(old testFile) bool {
		return old.path == f.path &&
			slices.Equal(promptedLines.FindAllString(old.examples, -1), promptedLines.FindAllString(f.examples, -1))
	})
}

func isConftest(file string) bool { return path.Base(file) == "conftest.py" }

func (e *Edit) module() *project.Module {
	if c := cmp.Or(e.Versions[oldSide], e.Versions[newSide]); c != nil {
		return c.Module
	}
	return cmp.Or(e.Modules[oldSide], e.Modules[newSide])
}

// wordsOf returns the words by which a test of an edit may be known, with their weights.
func wordsOf(e *Edit) map[string]int {
	words := map[string]int{strings.TrimSuffix(path.Base(e.Path), path.Ext(e.Path)): 2}
	if words["__init__"] > 0 || e.Name == result.FileEdit {
		words[path.Base(path.Dir(e.Path))] = 1
	}
	names := []string{e.Name}
	for _, reader := range e.Readers {
		names = append(names, reader[oldSide].Name)
	}
	for name := range strings.SplitSeq(strings.Join(names, "."), ".") {
		if !project.IsSpecial(name) && !strings.HasPrefix(name, "<") {
			words[name] = 3
		}
	}
	delete(words, "__init__")
	return words
}

func testModules(p *project.Project) (files []testFile) {
	for _, file := range p.Paths() {
		if p.IsTest(file) && !isConftest(file) && strings.Contains(file, "test") && path.Base(file) != "__init__.py" {
			if text, _ := p.Source(file); definesTest.MatchString(text) {
				files = append(files, testFile{path: file})
			}
		}
	}
	return files
}

// exampleFiles returns the modules and the documents that have a prompt, and that say something of an edit.
func exampleFiles(p *project.Project, edits []*Edit, words map[string]int) (files []testFile) {
	var paths []string
	for _, e := range edits {
		paths = append(paths, e.Path)
	}
	for _, word := range sortedKeys(words) {
		if words[word] > 2 && p.CountFilesWith(word) <= mostExampleFiles {
			paths = append(paths, p.FilesWith(word)...)
		}
	}
	paths = append(paths, slices.DeleteFunc(slices.Clone(p.Data()), func(file string) bool {
		return !documents.MatchString(file)
	})...)
	for at, file := range paths {
		isModule := path.Ext(file) == ".py"
		if len(files) == mostExampleFiles || slices.Index(paths, file) < at || isModule && p.IsTest(file) {
			continue
		}
		data, _ := fs.ReadFile(p.FS, file) // what cannot be read has no examples
		text := strings.ReplaceAll(string(data), "\r\n", "\n")
		if len(text) > mostExampleBytes || !strings.Contains(text, prompt) {
			continue
		}
		f := testFile{path: "test_examples_" + notInAName.ReplaceAllString(file, "_") + ".py", origin: file,
			examples: text}
		if !isModule {
			f.examples = strings.ReplaceAll(text, "```", "\n")
		} else if m := p.Module(file); m != nil && m.Err == nil {
			f.module, f.examples = m.Name, m.Text
		}
		if f.module != "" || !isModule && score(f.examples, "", words) > 2 {
			files = append(files, f)
		}
	}
	return files
}

func score(text, file string, words map[string]int) (total int) {
	for word, weight := range words {
		total += weight * min(strings.Count(text, word), 3)
		if strings.Contains(path.Base(file), strings.ToLower(strings.Trim(word, "_"))) {
			total += 4 * weight
		}
	}
	return total
}

func rank(p *project.Project, files []testFile, words map[string]int) {
	for i, f := range files {
		text := f.examples
		if text == "" {
			text, _ = p.Source(f.path)
		}
		files[i].score = score(text, f.path, words)
	}
	slices.SortStableFunc(files, func(a, b testFile) int { return b.score - a.score })
}

var (
	namesSettings = regexp.MustCompile(
		`(?:DJANGO_SETTINGS_MODULE["']?\s*[\],=:]+\s*(?:=\s*)?|--(?:settings|ds)[= ])["']?([A-Za-z_][\w.]*)`)
	// settingsScripts are in the order in which they are believed.
	settingsScripts = []string{
		"pytest.ini", "pyproject.toml", "setup.cfg", "conftest.py", "runtests.py", "run_tests.py", "tox.ini",
		"noxfile.py",
		"Makefile", "justfile", "manage.py", "*.yml", "*.yaml", "*.sh",
	}
)

// djangoSettings finds the settings module as the project's own scripts name it.
func djangoSettings(p *project.Project) (module, folder string) {
	if p.CountFilesWith("django") == 0 {
		return "", ""
	}
	files := slices.Concat(p.Paths(), p.Data())
	slices.SortStableFunc(files, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	for _, pattern := range settingsScripts {
		for _, file := range files {
			if matches, _ := path.Match(pattern, path.Base(file)); !matches || strings.Count(file, "/") > 2 {
				continue
			}
			text, _ := fs.ReadFile(p.FS, file) // what cannot be read names nothing
			for _, found := range namesSettings.FindAllStringSubmatch(string(text), -1) {
				for _, root := range append([]string{path.Dir(file), ".", "tests"}, p.Roots()...) {
					stem := path.Join(root, strings.ReplaceAll(found[1], ".", "/"))
					if slices.Contains(files, stem+".py") || slices.Contains(files, stem+"/__init__.py") {
						return found[1], root
					}
				}
			}
		}
	}
	return "", ""
}

// isPrivateWord reports whether a word is a private name of the project's own code.
func isPrivateWord(p *project.Project, word string) bool {
	return project.IsPrivate(word) && len(word) > 1 && !publicAllTheSame[word] &&
		slices.ContainsFunc(p.FilesWith(word), func(file string) bool { return !p.IsTest(file) })
}

var publicAllTheSame = pyast.Names("_asdict _replace _fields _make _meta _default_manager")
